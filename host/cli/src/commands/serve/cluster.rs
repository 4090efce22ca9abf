//! `wasmit serve --cluster`: one replica of the webhook, fed from the API server.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures::future::{self, BoxFuture};
use wasmit_cluster::{Certificates, Config, Endpoint, Replica};
use wasmit_modules::Loader;
use wasmit_server::reload::Reloader;
use wasmit_server::{Server, State};

#[derive(clap::Args)]
#[group(id = "cluster-options", conflicts_with_all = ["policies", "context"])]
#[command(next_help_heading = "In a cluster")]
pub struct Args {
    /// Serve the cluster's WasmPolicies, and register the webhook there
    #[arg(long)]
    cluster: bool,

    /// Where the API server reaches this process [default: through the Service named wasmit]
    #[arg(long, value_parser = url)]
    url: Option<Endpoint>,

    /// The Service's port
    #[arg(long, value_name = "PORT", default_value = "443")]
    service_port: u16,

    /// The namespace of wasmit's Service, Leases and certificate. No policy reaches it
    #[arg(long, value_name = "NAME", default_value = "wasmit", value_parser = name)]
    namespace: String,

    /// Another namespace that no policy reaches; repeatable
    #[arg(long, value_name = "NAME", value_parser = name)]
    exclude_namespace: Vec<String>,

    /// Let policies reach kube-system
    #[arg(long)]
    allow_kube_system: bool,

    /// This replica's name [default: a random one]
    #[arg(long, value_name = "NAME", value_parser = name)]
    identity: Option<String>,

    /// The ClusterRole that owns the webhook configurations [default: they go with the last replica]
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,

    /// The CAs with which the API server checks --tls-cert [default: that certificate itself]
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    ca_bundle: Option<PathBuf>,

    /// How long the API server waits for a reply
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = seconds(1..=30))]
    webhook_timeout: Duration,

    /// How long a replica that has fallen silent is waited for
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = seconds(3..=600))]
    lease_duration: Duration,

    /// While leading, audit existing objects this long after the last audit [default: never]
    #[arg(long, value_name = "DURATION", value_parser = seconds(1..=30 * 86400))]
    audit_interval: Option<Duration>,
}

impl Args {
    pub fn is_chosen(&self) -> bool {
        self.cluster
    }
}

pub async fn serve(
    args: &super::Args,
    server: Server,
    state: Arc<State>,
    loader: Loader,
    mut shutdown: BoxFuture<'static, Duration>,
) -> Result<ExitCode> {
    let config = config(args)?;
    let certificate = match args.tls_cert {
        Some(_) => Some(Reloader::start(args.tls_files()?, &state).await?),
        None => None,
    };
    let following_certificate = async {
        match certificate {
            Some(certificate) => certificate.follow().await,
            None => future::pending().await,
        }
    };
    let client = args.kubeconfig.connect().await?;
    let mut replica = tokio::select! {
        joined = Replica::join(client, config, loader, state.clone()) => joined?,
        _ = &mut shutdown => return Ok(ExitCode::SUCCESS),
    };
    tokio::select! {
        served = tokio::spawn(server.serve(shutdown)) => served??,
        failure = replica.failure() => return Err(failure),
        () = following_certificate => {}
    }
    replica.leave().await;
    Ok(ExitCode::SUCCESS)
}

fn config(args: &super::Args) -> Result<Config> {
    let cluster = &args.cluster;
    ensure!(
        cluster.url.is_some() || cluster.owner.is_some(),
        "--cluster needs --url to run outside the cluster, or --owner as the chart gives it"
    );
    let system = (!cluster.allow_kube_system).then(|| "kube-system".to_owned());
    let excluded = cluster.exclude_namespace.iter().chain([&cluster.namespace]);
    Ok(Config {
        namespace: cluster.namespace.clone(),
        identity: (cluster.identity.clone())
            .unwrap_or_else(|| format!("{:08x}", fastrand::u32(..))),
        endpoint: cluster.url.clone().unwrap_or(Endpoint::Service {
            port: cluster.service_port,
        }),
        certificates: match cluster.ca_bundle.clone().or(args.tls_cert.clone()) {
            Some(ca_bundle) => Certificates::Provided { ca_bundle },
            None => Certificates::Managed {
                client_ca: args.tls_client_ca.clone(),
            },
        },
        owner: cluster.owner.clone(),
        excluded_namespaces: excluded.cloned().chain(system).collect(),
        webhook_timeout: cluster.webhook_timeout,
        lease_duration: cluster.lease_duration,
        audit_interval: cluster.audit_interval,
    })
}

fn url(text: &str) -> Result<Endpoint, &'static str> {
    Endpoint::from_url(text).ok_or("expected a URL such as https://host.docker.internal:8443")
}

/// It ends up in selectors and in the names of objects.
fn name(text: &str) -> Result<String, &'static str> {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    let is_valid = (1..=63).contains(&text.len()) && text.bytes().all(is_allowed);
    (is_valid && text.trim_matches('-') == text)
        .then(|| text.to_owned())
        .ok_or("expected up to 63 lower-case letters, digits and inner hyphens")
}

fn seconds(range: RangeInclusive<u64>) -> impl Fn(&str) -> Result<Duration, String> + Clone {
    move |text| {
        (super::duration(text).ok())
            .filter(|it| it.subsec_nanos() == 0 && range.contains(&it.as_secs()))
            .ok_or_else(|| format!("expected from {}s to {}s", range.start(), range.end()))
    }
}
