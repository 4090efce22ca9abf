//! What the leader does: keep the certificate, the webhook configurations and every status.
//!
//! It works from the caches alone and holds nothing that its successor cannot find again.

mod certificates;
mod conditions;
pub(crate) mod election;
mod exceptions;
mod proposals;
mod registrar;
mod rollout;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, stream};
use k8s_openapi::api::coordination::v1::Lease;
use kube::ResourceExt;
use kube::api::{DeleteParams, Preconditions};
use tokio::time::timeout;
use wasmit_api::{WasmPolicy, WasmPolicyException};

use self::certificates::CertificateKeeper;
use self::conditions::StatusUpdate;
use self::proposals::Proposals;
use self::registrar::Registrar;
use crate::exceptions::Exceptions;
use crate::failure::{FailureLog, api_status};
use crate::installation::{Installation, next_turn};
use crate::report::Peers;

/// A request on a dead connection must not stop the leader for good.
const TURN_TIMEOUT: Duration = Duration::from_secs(30);
const PARALLEL_WRITES: usize = 8;

/// A replica that is merely slow keeps its Lease.
const LEASES_UNTIL_FORGOTTEN: u32 = 4;

struct Leader {
    installation: Arc<Installation>,
    certificates: CertificateKeeper,
    registrar: Registrar,
    proposals: Proposals,
    exceptions: Exceptions,
    /// Whether no policy was at fault in the last turn.
    was_sound: Option<bool>,
}

impl Leader {
    fn new(installation: Arc<Installation>) -> Self {
        Self {
            installation,
            certificates: CertificateKeeper::default(),
            registrar: Registrar::default(),
            proposals: Proposals::default(),
            exceptions: Exceptions::default(),
            was_sound: None,
        }
    }

    /// Runs until it is dropped.
    async fn run(mut self) {
        let mut changes = self.installation.changes.subscribe();
        let mut log = FailureLog::default();
        loop {
            let result = async { timeout(TURN_TIMEOUT, self.take_turn()).await? }.await;
            log.record("do the leader's work", &result);
            next_turn(&mut changes).await;
        }
    }

    /// A step that fails does not keep the others from being done.
    async fn take_turn(&mut self) -> Result<()> {
        let installation = &*self.installation;
        let peers = Peers::observe(installation);
        let policies = installation.watches.policies();

        let trusted = self.registrar.ca_bundle();
        let certificates = self
            .certificates
            .maintain(installation, &peers, trusted)
            .await;
        if let Some(ca_bundle) = self.certificates.ca_bundle() {
            (self
                .registrar
                .register(installation, &policies, &peers, ca_bundle))
            .await;
        }
        if peers.is_empty() {
            // Nothing is known of the policies, so their last status is the best there is.
            return certificates;
        }

        // First, since `wasmit suspend` waits for these.
        self.exceptions.refresh(&installation.watches.exceptions);
        let updates = (self.exceptions.iter()).map(|it| exceptions::judge(it, &policies));
        let exceptions = write_all::<WasmPolicyException>(installation, updates.collect()).await;

        self.proposals.keep_only(&policies);
        let suspensions = self.exceptions.suspensions();
        let updates: Vec<_> = (policies.iter())
            .map(|policy| {
                let proposal = self.proposals.propose(installation, policy);
                let suspension = (suspensions.iter()).find(|it| it.names(policy.object.name()));
                rollout::advance(
                    policy,
                    proposal,
                    suspension.copied(),
                    &peers,
                    &self.registrar,
                )
            })
            .collect();
        let is_sound = !updates.iter().any(StatusUpdate::is_at_fault);
        if self.was_sound.replace(is_sound) != Some(is_sound) {
            installation.state.record_load("policies", is_sound);
        }
        let statuses = write_all::<WasmPolicy>(installation, updates).await;

        let leases = forget_silent_replicas(installation).await;
        certificates.and(statuses).and(exceptions).and(leases)
    }
}

/// A replica that no longer leads has no say on how the policies are.
impl Drop for Leader {
    fn drop(&mut self) {
        for source in ["policies", "registration"] {
            self.installation.state.mark_source(source, true);
        }
    }
}

async fn write_all<K: kube::Resource<DynamicType = ()>>(
    installation: &Installation,
    updates: Vec<StatusUpdate>,
) -> Result<()> {
    let writes = stream::iter(updates).map(|update| update.write::<K>(installation));
    let results: Vec<_> = writes.buffer_unordered(PARALLEL_WRITES).collect().await;
    results.into_iter().try_for_each(unless_outdated)
}

async fn forget_silent_replicas(installation: &Installation) -> Result<()> {
    let config = &installation.config;
    let api = installation.api::<Lease>(Some(&config.namespace));
    for lease in installation.watches.leases.list(None) {
        if lease.received.elapsed() > config.lease_duration * LEASES_UNTIL_FORGOTTEN {
            let unchanged = DeleteParams::default().preconditions(Preconditions {
                resource_version: lease.resource_version(),
                uid: None,
            });
            let deleted = api.delete(lease.name(), &unchanged).await;
            unless_outdated(deleted.map(drop).map_err(Into::into))?;
        }
    }
    Ok(())
}

/// A write from a cache that was behind is no failure: the newer object is on its way, and brings
/// another turn.
fn unless_outdated(result: Result<()>) -> Result<()> {
    result.or_else(|error| match is_outdated(&error) {
        true => Ok(()),
        false => Err(error),
    })
}

fn is_outdated(error: &anyhow::Error) -> bool {
    api_status(error).is_some_and(|status| matches!(status.code, 404 | 409))
}
