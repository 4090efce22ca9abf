//! Debian's `docker-registry`, and the programs that talk to it.

use std::ffi::OsStr;
use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tempfile::TempDir;
use tokio::net::TcpStream;

use crate::{Identity, Process, free_address, tool};

/// [`Registry::PASSWORD`] under bcrypt at its lowest cost, since every request checks it.
const PASSWORD_HASH: &str = "$2b$04$pmuJc1ijfN9oH0MHZpdpFuuY06mfAi3PKSIJ1Uz.ZyPPdaS6QKIsC";

/// It wants a password. Its folder holds `tls.crt`, and a Docker `config.json` that has the password.
pub struct Registry {
    pub address: SocketAddr,
    pub identity: Identity,
    process: Process,
}

impl Registry {
    pub const USER: &str = "publisher";
    pub const PASSWORD: &str = "correct-horse";

    pub async fn start() -> Self {
        Self::spawn(true).await
    }

    pub async fn start_without_tls() -> Self {
        Self::spawn(false).await
    }

    /// The user and password as Docker's config and HTTP encode them.
    pub fn encoded_credentials() -> String {
        BASE64_STANDARD.encode(format!("{}:{}", Self::USER, Self::PASSWORD))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.process.folder().join(name)
    }

    /// Makes `config.json` hold the password for this registry and for these other hosts.
    pub fn log_in_as(&self, hosts: &[String]) {
        let mut config = json!({});
        for host in hosts.iter().chain([&self.address.to_string()]) {
            config["auths"][host] = json!({"auth": Self::encoded_credentials()});
        }
        fs::write(self.path("config.json"), config.to_string()).expect("write Docker's config");
    }

    /// The file in which the registry keeps a manifest or a blob.
    pub fn stored(&self, digest: &str) -> PathBuf {
        let hex = digest.trim_start_matches("sha256:");
        self.path(&format!(
            "docker/registry/v2/blobs/sha256/{}/{hex}/data",
            &hex[..2]
        ))
    }

    /// The output of `crane`, which has to succeed.
    pub fn crane(&self, arguments: &[&str]) -> Vec<u8> {
        self.run("crane", arguments)
    }

    /// Makes `NAME.key`, and returns the path of `NAME.pub`.
    pub fn generate_key(&self, name: &str) -> PathBuf {
        self.cosign(&["generate-key-pair", "--output-key-prefix", name]);
        self.path(&format!("{name}.pub"))
    }

    /// Signs as cosign 3 does by default, but with a signing config that lists no services.
    pub fn sign(&self, key: &str, reference: &str) {
        self.sign_with(
            "sign",
            key,
            &["--signing-config=no-services.json", reference],
        );
    }

    /// Signs as cosign 2 does, under the `.sig` tag.
    pub fn sign_in_older_format(&self, key: &str, reference: &str) {
        let format = ["--new-bundle-format=false", "--use-signing-config=false"];
        let arguments = [&format[..], &["--tlog-upload=false", reference]].concat();
        self.sign_with("sign", key, &arguments);
    }

    /// Attaches a signed statement that is no signature.
    pub fn attest(&self, key: &str, reference: &str) {
        let report = [
            "--type=https://example.com/scan",
            "--predicate=no-roots.json",
        ];
        let arguments = [
            &report[..],
            &["--signing-config=no-services.json", reference],
        ]
        .concat();
        self.sign_with("attest", key, &arguments);
    }

    pub fn cosign(&self, arguments: &[&str]) {
        self.run("cosign", arguments);
    }

    /// A trusted root of its own keeps cosign from fetching Sigstore's.
    fn sign_with(&self, verb: &str, key: &str, arguments: &[&str]) {
        let key = format!("--key={key}.key");
        self.cosign(
            &[
                &[verb, "--yes", &key, "--trusted-root=no-roots.json"],
                arguments,
            ]
            .concat(),
        );
    }

    fn run(&self, program: &str, arguments: &[impl AsRef<OsStr>]) -> Vec<u8> {
        // Go sends all but loopback to the proxy. This registry is none, so nothing can leave.
        let dead_end = format!("http://{}", self.address);
        let output = Command::new(tool(program))
            .args(arguments)
            .current_dir(self.process.folder())
            .env_clear()
            .envs(["HOME", "DOCKER_CONFIG"].map(|name| (name, self.process.folder())))
            .envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, &dead_end)))
            .env("SSL_CERT_FILE", self.path("tls.crt"))
            .env("COSIGN_PASSWORD", "")
            .output()
            .unwrap_or_else(|error| panic!("cannot start {program}: {error}"));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{program} failed: {errors}");
        assert!(
            !errors.contains("TUF"),
            "{program} tried to leave loopback: {errors}"
        );
        output.stdout
    }

    async fn spawn(has_tls: bool) -> Self {
        let folder = TempDir::new().expect("make a folder");
        let (address, identity) = (free_address(), Identity::generate());
        let (certificate, key) = identity.write(folder.path());
        let mut config = json!({
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": folder.path()}},
            "auth": {"htpasswd": {"realm": "tests", "path": "htpasswd"}},
            "http": {"addr": address},
        });
        if has_tls {
            config["http"]["tls"] = json!({"certificate": certificate, "key": key});
        }
        let sigstore = |kind| json!({"mediaType": format!("application/vnd.dev.sigstore.{kind}")});
        for (name, content) in [
            ("registry.yaml", config.to_string()),
            ("htpasswd", format!("{}:{PASSWORD_HASH}\n", Self::USER)),
            (
                "no-services.json",
                sigstore("signingconfig.v0.2+json").to_string(),
            ),
            (
                "no-roots.json",
                sigstore("trustedroot+json;version=0.1").to_string(),
            ),
        ] {
            fs::write(folder.path().join(name), content).expect("write the registry's files");
        }
        let mut command = Command::new(tool("docker-registry"));
        command
            .args(["serve", "registry.yaml"])
            .current_dir(&folder)
            .env_clear();
        let mut process = Process::spawn(&mut command, folder);
        let is_listening = async || TcpStream::connect(address).await.is_ok();
        process.wait_until_ready(is_listening).await;
        let registry = Self {
            address,
            identity,
            process,
        };
        registry.log_in_as(&[]);
        registry
    }
}
