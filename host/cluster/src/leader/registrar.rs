//! Keeps the two webhook configurations in step with the revisions that every replica serves.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration,
};
use kube::ResourceExt;
use serde_json::Value;
use wasmit_api::{Phase, Revision};

use super::is_outdated;
use crate::failure::{FailureLog, describe};
use crate::installation::Installation;
use crate::problem::{Problem, Reason};
use crate::registration::{Reachability, configuration, registered_policies};
use crate::report::Peers;
use crate::watches::StoredPolicy;

/// How soon another's edit is undone. Some platforms edit every webhook, and must not be raced.
const REPAIR_PAUSE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Registrar {
    wanted: Option<Wanted>,
    written: HashMap<Phase, Written>,
    is_in_place: bool,
    /// The ids of the revisions in the last attempt, or why it failed.
    registered: Option<Result<HashSet<String>, String>>,
    log: FailureLog,
}

struct Wanted {
    /// By the policy's uid.
    revisions: BTreeMap<String, Revision>,
    ca_bundle: String,
    configurations: [Value; 2],
    reachability: Reachability,
}

struct Written {
    configuration: Value,
    version: Option<String>,
    at: Instant,
}

impl Registrar {
    pub async fn register(
        &mut self,
        installation: &Installation,
        policies: &[StoredPolicy],
        peers: &Peers,
        ca_bundle: &str,
    ) {
        let revisions = self.served_revisions(installation, policies, peers);
        let is_same = |it: &Wanted| it.ca_bundle == ca_bundle && it.revisions == revisions;
        let wanted = self
            .wanted
            .take()
            .filter(is_same)
            .unwrap_or_else(|| Wanted {
                configurations: Phase::ALL
                    .map(|phase| configuration(&installation.config, phase, &revisions, ca_bundle)),
                reachability: Reachability::new(&installation.config, policies),
                ca_bundle: ca_bundle.to_owned(),
                revisions,
            });
        let wanted = self.wanted.insert(wanted);
        self.is_in_place = false;

        let mut result = Ok(());
        for (phase, configuration) in Phase::ALL.into_iter().zip(&wanted.configurations) {
            result = result.and(write(installation, &mut self.written, phase, configuration).await);
        }
        if result.as_ref().is_err_and(is_outdated) {
            return;
        }
        if self.log.record("register the webhook", &result) {
            (installation.state).record_load("registration", result.is_ok());
        }
        self.is_in_place = result.is_ok();
        let ids = wanted
            .revisions
            .values()
            .map(|revision| revision.id.clone());
        self.registered = Some(
            result
                .map(|()| ids.collect())
                .map_err(|error| describe(&error)),
        );
    }

    /// The bundle that both configurations hold.
    pub fn ca_bundle(&self) -> Option<&str> {
        let wanted = self.wanted.as_ref().filter(|_| self.is_in_place)?;
        Some(&wanted.ca_bundle)
    }

    pub fn check_registered(&self, id: &str) -> Result<(), Problem> {
        match &self.registered {
            Some(Ok(ids)) if ids.contains(id) => Ok(()),
            Some(Err(cause)) => Err(Problem::new(
                Reason::NotRegistered,
                format!("cannot register the webhook: {cause}"),
            )),
            _ => Err(Problem::new(Reason::Progressing, "registering the webhook")),
        }
    }

    pub fn check_reachable(&self, name: &str, revision: &Revision) -> Result<(), Problem> {
        (self.wanted.as_ref()).map_or(Ok(()), |wanted| wanted.reachability.check(name, revision))
    }

    /// Each policy's active revision once every ready replica serves it. Until then a policy keeps
    /// the coverage that it has, which a new leader takes to be the active revision's.
    fn served_revisions(
        &self,
        installation: &Installation,
        policies: &[StoredPolicy],
        peers: &Peers,
    ) -> BTreeMap<String, Revision> {
        let inherited = registered_policies(&installation.watches);
        let served = |StoredPolicy { object, status }: &StoredPolicy| {
            let (uid, active) = (object.uid(), status.active.as_ref()?);
            let revision = match &self.wanted {
                _ if peers.all(|report| report.serving.contains(&active.id)) => active,
                Some(wanted) => wanted.revisions.get(uid)?,
                None => inherited.contains(uid).then_some(active)?,
            };
            Some((uid.to_owned(), revision.clone()))
        };
        policies.iter().filter_map(served).collect()
    }
}

async fn write(
    installation: &Installation,
    written: &mut HashMap<Phase, Written>,
    phase: Phase,
    configuration: &Value,
) -> Result<()> {
    let stored = installation.watches.webhook_configuration(phase);
    let version = stored.and_then(|stored| stored.resource_version());
    if let Some(last) = written.get(&phase)
        && last.configuration == *configuration
        && (last.version == version || last.at.elapsed() < REPAIR_PAUSE)
    {
        return Ok(());
    }
    let mut object = configuration.clone();
    object["metadata"]["resourceVersion"] = version.into();
    let stored = match phase {
        Phase::Mutate => {
            installation
                .apply::<MutatingWebhookConfiguration>(object)
                .await?
        }
        Phase::Validate => {
            installation
                .apply::<ValidatingWebhookConfiguration>(object)
                .await?
        }
    };
    let last = Written {
        configuration: configuration.clone(),
        version: stored.resource_version(),
        at: Instant::now(),
    };
    written.insert(phase, last);
    Ok(())
}
