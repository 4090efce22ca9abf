//! `wasmit serve`: the webhook, fed from files or from a cluster.

mod cluster;
mod logging;
mod sources;

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::FutureExt;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tracing::{info, warn};
use wasmit_document::Quantity;
use wasmit_modules::{Loader, LoaderOptions};
use wasmit_server::reload::Reloader;
use wasmit_server::{Config, MemoryBudget, Server, State, TlsFiles, local_certificate};

use self::sources::{ContextFiles, PolicyFiles};
use crate::flags::{address, duration};
use crate::{allocator, kubeconfig, registries};

const EXAMPLES: &str = "\
Examples:
  wasmit serve -p policies/ --listen 127.0.0.1:8443 --metrics-listen 127.0.0.1:8080
  wasmit serve -p /etc/wasmit --tls-cert /tls/tls.crt --tls-key /tls/tls.key --log-format json
  wasmit serve --cluster --url https://host.docker.internal:8443";

/// Run the admission webhook, from files or from a cluster's resources
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_group("kubeconfig-options", |group| group.conflicts_with("policies")))]
pub struct Args {
    /// A file or folder of WasmPolicy and WasmPolicyException manifests; repeatable
    #[arg(short, long, value_name = "PATH", required_unless_present = "cluster")]
    policies: Vec<PathBuf>,

    /// A file or folder of Namespaces and objects that policies read; repeatable
    #[arg(long, value_name = "PATH")]
    context: Vec<PathBuf>,

    /// Note in an annotation on each object which policies changed it
    #[arg(long)]
    annotate: bool,

    /// Where /mutate and /validate are served, over TLS
    #[arg(long, value_name = "ADDRESS", default_value = "0.0.0.0:8443", value_parser = address)]
    listen: SocketAddr,

    /// Where /metrics, /healthz and /readyz are served, without TLS
    #[arg(long, value_name = "ADDRESS", default_value = "0.0.0.0:8080", value_parser = address)]
    metrics_listen: SocketAddr,

    /// The certificate chain, as PEM [default: one that wasmit makes]
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's private key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Accept only clients with a certificate signed by one of these CAs
    #[arg(long, value_name = "FILE")]
    tls_client_ca: Option<PathBuf>,

    /// The memory for reviews, guests and connections [default: the container's limit, or 4Gi]
    #[arg(long, value_name = "QUANTITY", value_parser = memory)]
    memory_budget: Option<MemoryBudget>,

    /// How many threads answer reviews [default: one for each available core]
    #[arg(long, value_name = "COUNT")]
    threads: Option<NonZero<usize>>,

    /// How long to go on accepting connections after SIGTERM
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = duration)]
    shutdown_delay: Duration,

    #[command(flatten)]
    logging: logging::Args,

    #[command(flatten)]
    registries: registries::Args,

    #[command(flatten)]
    cluster: cluster::Args,

    #[command(flatten)]
    kubeconfig: kubeconfig::Args,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    args.logging.start();
    raise_descriptor_limit();
    tokio::spawn(allocator::keep_returning_freed_memory());
    let mut shutdown = shutdown_signal(args.shutdown_delay)?.boxed();
    let config = args.config()?;
    let mut options = LoaderOptions {
        large_pool: true,
        memory_budget: Some(config.memory.for_guests()),
        ..Default::default()
    };
    options.compile_limits.container = MemoryBudget::container_limit();
    let loader = Loader::with_registries(options, args.registries.settings())?;
    let state = Arc::new(State::default());
    let server = Server::bind(config, state.clone()).await?;
    if args.cluster.is_chosen() {
        return cluster::serve(&args, server, state, loader, shutdown).await;
    }

    let certificate = Reloader::start(args.tls_files()?, &state).await?;
    let context = Reloader::start(ContextFiles(args.context), &state).await?;
    let policies = tokio::select! {
        loaded = Reloader::start(PolicyFiles { paths: args.policies, loader }, &state) => loaded?,
        _ = &mut shutdown => return Ok(ExitCode::SUCCESS),
    };
    allocator::return_freed_memory();

    // A task of its own, so that reading files never holds up new connections.
    tokio::select! {
        served = tokio::spawn(server.serve(shutdown)) => served??,
        () = certificate.follow() => {}
        () = context.follow() => {}
        () = policies.follow() => {}
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn config(&self) -> Result<Config> {
        Ok(Config {
            listen: self.listen,
            metrics_listen: self.metrics_listen,
            threads: self.threads.map_or_else(available_parallelism, Ok)?,
            memory: self.memory_budget.unwrap_or_else(MemoryBudget::from_cgroup),
            annotate: self.annotate,
        })
    }

    fn tls_files(&self) -> Result<TlsFiles> {
        let client_ca = self.tls_client_ca.clone();
        if let Some((certificate, key)) = self.tls_cert.clone().zip(self.tls_key.clone()) {
            return Ok(TlsFiles {
                certificate,
                key,
                client_ca,
            });
        }
        const CURE: &str = "give one with --tls-cert and --tls-key";
        let folder = dirs::data_local_dir()
            .with_context(|| format!("there is no home folder to keep a certificate in; {CURE}"))?
            .join("wasmit/tls");
        let files = local_certificate(&folder).with_context(|| {
            format!("cannot make a certificate in {}; {CURE}", folder.display())
        })?;
        let certificate = files.certificate.display();
        info!(%certificate, "using a self-signed certificate for localhost; it is also the caBundle");
        Ok(TlsFiles { client_ca, ..files })
    }
}

/// Resolves to how long to go on accepting. After Ctrl-C there is no Service to wait for.
fn shutdown_signal(delay: Duration) -> Result<impl Future<Output = Duration>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => delay,
            _ = interrupt.recv() => Duration::ZERO,
        }
    })
}

/// The usual soft limit of 1,024 is below the server's own cap on connections.
fn raise_descriptor_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    if let Err(error) = setrlimit(
        Resource::Nofile,
        Rlimit {
            current: maximum,
            maximum,
        },
    ) {
        warn!(%error, "cannot raise the limit on open files");
    }
}

fn memory(text: &str) -> Result<MemoryBudget, &'static str> {
    Quantity::parse(text)
        .map(|quantity| MemoryBudget {
            bytes: quantity.to_f64() as usize,
        })
        .filter(|budget| budget.bytes >= 64 << 20)
        .ok_or("expected a quantity of at least 64Mi, such as 512Mi")
}
