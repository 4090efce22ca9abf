//! A replica's life: join, serve, leave.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration,
};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::ClusterRole;
use kube::api::{DeleteParams, ObjectMeta, PostParams};
use kube::{Api, Client};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::{info, warn};
use wasmit_api::WasmPolicy;
use wasmit_modules::Loader;
use wasmit_server::State;

use crate::Config;
use crate::config::NAME;
use crate::failure::{api_status, describe};
use crate::installation::{Installation, next_turn};
use crate::leader::election;
use crate::report::{Peers, keep_reporting, lease_name};
use crate::serving::Serving;
use crate::watches::Target;

/// An API server that does not answer must not keep a process from ending.
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(3);

/// Feeds a server's [`State`] from a cluster, until it leaves or is dropped.
pub struct Replica {
    installation: Arc<Installation>,
    duties: JoinSet<()>,
}

impl Replica {
    /// Returns once it has read the cluster, however long that takes. It turns ready by itself.
    pub async fn join(
        client: Client,
        config: Config,
        loader: Loader,
        state: Arc<State>,
    ) -> Result<Self> {
        state.set_ready(false);
        if config.owner.is_none() {
            prepare_to_run_alone(&client, &config.namespace).await?;
        }
        let installation = Arc::new(Installation::new(client, config, loader, state));
        let mut changes = installation.changes.subscribe();
        while !installation.watches.are_synced() {
            next_turn(&mut changes).await;
        }
        info!(identity = installation.config.identity, "joined");

        let (sender, reports) = watch::channel(Default::default());
        let mut duties = JoinSet::new();
        duties.spawn(Serving::new(installation.clone()).run(sender));
        duties.spawn(keep_reporting(installation.clone(), reports));
        duties.spawn(election::keep_standing(installation.clone()));
        Ok(Self {
            installation,
            duties,
        })
    }

    /// Resolves only if a bug has stopped the replica from following the cluster.
    pub async fn failure(&mut self) -> anyhow::Error {
        let ended = self.duties.join_next().await;
        anyhow::anyhow!("stopped following the cluster: {ended:?}")
    }

    /// Tells the others not to wait for this replica. Call it once no more reviews can come.
    pub async fn leave(mut self) {
        self.duties.shutdown().await;
        let farewell = timeout(FAREWELL_TIMEOUT, self.withdraw());
        if let Err(error) = async { farewell.await? }.await {
            warn!(cause = describe(&error), "cannot leave in good order");
        }
    }

    async fn withdraw(&self) -> Result<()> {
        let installation = &self.installation;
        let Config {
            namespace,
            identity,
            owner,
            ..
        } = &installation.config;
        let parameters = DeleteParams::default();
        let is_last = (Peers::observe(installation).0.keys()).all(|peer| peer == identity);
        if owner.is_none() && is_last {
            let mutating = installation.api::<MutatingWebhookConfiguration>(None);
            let validating = installation.api::<ValidatingWebhookConfiguration>(None);
            let (first, second) = tokio::join!(
                mutating.delete(NAME, &parameters),
                validating.delete(NAME, &parameters)
            );
            unless_gone(first).and(unless_gone(second))?;
            info!("unregistered the webhook");
        }
        let leases = installation.api::<Lease>(Some(namespace));
        unless_gone(leases.delete(&lease_name(identity), &parameters).await)?;
        election::step_down(installation).await
    }
}

fn unless_gone<T>(deleted: kube::Result<T>) -> kube::Result<()> {
    match deleted {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
        other => other.map(drop),
    }
}

/// Does for a process on a laptop what the chart does for pods, or says what is missing.
async fn prepare_to_run_alone(client: &Client, namespace: &str) -> Result<()> {
    let policies = Target::all::<WasmPolicy>();
    // The first watch after a CRD is installed gets "too many requests". The caches try again.
    if let Err(error) = policies.open(client).await
        && api_status(&error).is_none_or(|status| status.code != 429)
    {
        if let Some(kube::Error::Discovery(_)) = error.downcast_ref() {
            bail!("the cluster lacks wasmit's CRDs: run `wasmit crds | kubectl apply -f -`");
        }
        bail!("cannot watch {policies}: {}", describe(&error));
    }
    // Not its webhooks, which are absent until a pod has started and after an emergency.
    let roles = Api::<ClusterRole>::all(client.clone());
    if roles.get_metadata_opt(NAME).await?.is_some() {
        bail!("wasmit is already installed in this cluster, with the ClusterRole {NAME}");
    }
    let namespaces = Api::<Namespace>::all(client.clone());
    let own = Namespace {
        metadata: ObjectMeta {
            name: Some(namespace.to_owned()),
            ..ObjectMeta::default()
        },
        ..Namespace::default()
    };
    match namespaces.create(&PostParams::default(), &own).await {
        Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(()),
        created => {
            (created.map(drop)).with_context(|| format!("cannot create the namespace {namespace}"))
        }
    }
}
