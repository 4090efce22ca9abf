//! Pushing, pulling and `oci://` modules, against a real registry, `crane` and `cosign`.

mod artifacts;
mod credentials;
mod network;
mod outages;
mod signatures;

use std::fs;
use std::net::SocketAddr;
use std::process::Command;

use serde_json::Value;
use wasmit_testkit::{Registry, repository};

use crate::support::{Output, Project};

/// Two small modules. The first changes [`DEPLOYMENT`], and the second leaves it alone.
const RECREATE: &str = "host-port-recreate";
pub const OTHER: &str = "pod-security";
const DEPLOYMENT: &str = "policies/host-port-recreate/deployment.yaml";

/// A user who is logged in to a registry and trusts its certificate, with an empty cache.
pub struct User {
    pub registry: Registry,
    pub project: Project,
}

impl User {
    pub async fn new() -> Self {
        Self::of(Registry::start().await)
    }

    fn of(registry: Registry) -> Self {
        let project = Project::new(&[]);
        Self { registry, project }
    }

    fn host(&self) -> SocketAddr {
        self.registry.address
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.project.command(arguments);
        command
            .env_clear()
            .env("DOCKER_CONFIG", self.registry.path(""))
            .env("WASMIT_REGISTRY_CA", self.registry.path("tls.crt"))
            .env("WASMIT_CACHE_DIR", self.project.path("cache"));
        command
    }

    fn run(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// Pushes a built-in module to `REPOSITORY:TAG`, and returns the reference with its digest.
    pub fn push(&self, module: &str, name: &str) -> String {
        let mut command = self.command(&format!("push builtin:{module} {}/{name}", self.host()));
        // Shared between tests, so that each module is compiled once.
        command.env("WASMIT_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        Output::of(&mut command).exits(0).stdout.trim().to_owned()
    }

    /// Pulls, and checks that the file is this built-in module.
    #[track_caller]
    fn pulls(&self, module: &str, arguments: &str) -> Output {
        let output = self
            .run(&format!("pull -o pulled.wasm {arguments}"))
            .exits(0);
        let pulled = fs::read(self.project.path("pulled.wasm")).unwrap();
        assert!(pulled == builtin(module), "the module is not {module}");
        output
    }

    #[track_caller]
    fn cannot_pull(&self, arguments: &str, cause: &str) {
        assert_refused(
            self.run(&format!("pull -o refused.wasm {arguments}")),
            cause,
        );
        assert!(!self.project.path("refused.wasm").exists());
    }

    /// Runs a policy with this module on [`DEPLOYMENT`].
    fn admit(&self, reference: &str, flags: &str) -> Output {
        self.write_policy(reference);
        let mut command = self.command(&format!("run -p policy.yaml {flags}"));
        Output::of(command.arg(repository().join(DEPLOYMENT)))
    }

    fn write_policy(&self, reference: &str) {
        let header = "apiVersion: wasmit.dev/v1alpha1\nkind: WasmPolicy\nmetadata: {name: pulled}";
        let policy = format!("{header}\nspec:\n  module: oci://{reference}\n");
        self.project.write("policy.yaml", policy);
    }

    fn manifest(&self, reference: &str) -> Value {
        serde_json::from_slice(&self.registry.crane(&["manifest", reference])).unwrap()
    }

    fn empty_cache(&self) {
        fs::remove_dir_all(self.project.path("cache")).unwrap();
    }
}

fn builtin(name: &str) -> Vec<u8> {
    fs::read(repository().join(format!("host/modules/builtin/{name}.wasm"))).unwrap()
}

pub fn digest_of(reference: &str) -> &str {
    reference.split_once('@').unwrap().1
}

#[track_caller]
fn assert_refused(output: Output, cause: &str) {
    let output = output.exits(2);
    assert!(output.stderr.contains(cause), "no {cause:?} in {output}");
    assert_no_credentials(&output.to_string());
}

#[track_caller]
pub fn assert_no_credentials(text: &str) {
    for secret in [Registry::PASSWORD, &Registry::encoded_credentials()] {
        assert!(!text.contains(secret), "credentials show in {text}");
    }
}
