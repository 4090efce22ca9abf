//! The options of every command that pulls or pushes modules.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use wasmit_modules::{Loader, LoaderOptions, StartError};
use wasmit_registry::{CertificateBundle, Prefix, PublicKey, Settings};

use crate::flags::duration;
use crate::terminal;

const HEADING: &str = "Registries";

#[derive(clap::Args)]
#[group(id = "registries")]
pub struct Args {
    /// Modules under PREFIX need a cosign signature by the public key in FILE; repeatable
    #[arg(long, value_name = "PREFIX=FILE", value_parser = trusted_keys, help_heading = HEADING)]
    #[arg(env = "WASMIT_TRUSTED_KEY", value_delimiter = ',')]
    trusted_key: Vec<(Prefix, Vec<PublicKey>)>,

    /// Pull only modules under this HOST or HOST/PATH; repeatable
    #[arg(long, value_name = "PREFIX", help_heading = HEADING)]
    #[arg(env = "WASMIT_ALLOWED_REGISTRY", value_delimiter = ',')]
    allowed_registry: Vec<Prefix>,

    /// Credentials, in the form of a pull secret; repeatable [default: Docker's config.json]
    #[arg(long, value_name = "FILE", value_parser = readable, help_heading = HEADING)]
    #[arg(env = "WASMIT_REGISTRY_CONFIG", value_delimiter = ',')]
    registry_config: Vec<PathBuf>,

    /// Certificate authorities to trust along with the system's, as PEM; repeatable
    #[arg(long, value_name = "FILE", value_parser = certificates, help_heading = HEADING)]
    #[arg(env = "WASMIT_REGISTRY_CA", value_delimiter = ',')]
    registry_ca: Vec<CertificateBundle>,

    /// Pull modules under PREFIX from MIRROR instead; repeatable
    #[arg(long, value_name = "PREFIX=MIRROR", value_parser = mirror, help_heading = HEADING)]
    #[arg(env = "WASMIT_REGISTRY_MIRROR", value_delimiter = ',')]
    registry_mirror: Vec<(Prefix, Prefix)>,

    /// A host that may be reached without TLS, as loopback may; repeatable
    #[arg(long, value_name = "HOST[:PORT]", value_parser = host, help_heading = HEADING)]
    #[arg(env = "WASMIT_PLAIN_HTTP", value_delimiter = ',')]
    plain_http: Vec<Prefix>,

    /// The longest that one push or pull may take
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = HEADING)]
    #[arg(env = "WASMIT_REGISTRY_TIMEOUT", default_value = "60s")]
    registry_timeout: Duration,
}

impl Args {
    /// A loader for a command that warns on the terminal.
    pub fn loader(&self, options: LoaderOptions) -> Result<Loader, StartError> {
        let warn = |message: &str| drop(terminal::warn(message));
        Loader::with_registries(
            options,
            Settings {
                warn,
                ..self.settings()
            },
        )
    }

    pub fn settings(&self) -> Settings {
        let trusted_keys = self
            .trusted_key
            .iter()
            .flat_map(|(prefix, keys)| keys.iter().map(|key| (prefix.clone(), key.clone())));
        Settings {
            allowed: self.allowed_registry.clone(),
            trusted_keys: trusted_keys.collect(),
            mirrors: self.registry_mirror.clone(),
            credential_files: match self.registry_config.as_slice() {
                [] => docker_config().into_iter().collect(),
                files => files.to_vec(),
            },
            certificate_authorities: self.registry_ca.clone(),
            plain_http: self.plain_http.clone(),
            timeout: self.registry_timeout,
            ..Settings::default()
        }
    }
}

fn docker_config() -> Option<PathBuf> {
    let folder = match env::var_os("DOCKER_CONFIG").filter(|folder| !folder.is_empty()) {
        Some(folder) => folder.into(),
        None => env::home_dir()?.join(".docker"),
    };
    Some(folder.join("config.json"))
}

fn trusted_keys(text: &str) -> Result<(Prefix, Vec<PublicKey>), String> {
    let (prefix, file) = text
        .split_once('=')
        .ok_or("expected PREFIX=FILE, such as ghcr.io/acme=cosign.pub")?;
    Ok((prefix.parse()?, PublicKey::from_pem(&read(file)?)?))
}

fn certificates(file: &str) -> Result<CertificateBundle, String> {
    Ok(CertificateBundle::from_pem(&read(file)?)?)
}

fn readable(file: &str) -> Result<PathBuf, String> {
    read(file).map(|_| file.into())
}

fn read(file: &str) -> Result<Vec<u8>, String> {
    fs::read(file).map_err(|error| format!("cannot read {file}: {error}"))
}

fn mirror(text: &str) -> Result<(Prefix, Prefix), String> {
    let (from, to) = text
        .split_once('=')
        .filter(|_| !text.contains('*'))
        .ok_or("expected PREFIX=MIRROR, such as ghcr.io=mirror.example.com/ghcr")?;
    Ok((from.parse()?, to.parse()?))
}

fn host(text: &str) -> Result<Prefix, &'static str> {
    let host = text.parse().ok().filter(Prefix::is_host);
    host.ok_or("expected HOST or HOST:PORT, such as registry.internal:5000")
}
