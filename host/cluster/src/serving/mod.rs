//! What every replica does: serve the active revisions, load the pending ones, and report both.

mod certificate;
mod context;
mod revisions;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tracing::{error, info, warn};
use wasmit_admission::{PolicySet, printable};
use wasmit_api::Revision;

use self::certificate::ServedCertificate;
use self::context::CachedContext;
use self::revisions::{Revisions, Runnable};
use crate::exceptions::Exceptions;
use crate::installation::{Installation, next_turn};
use crate::load::Progress;
use crate::problem::Problem;
use crate::registration::registered_policies;
use crate::report::{Peers, Report};
use crate::stand_in::stand_in;
use crate::watches::{Cache, StoredPolicy, Target};

/// How long a starting replica stays unready for a module that neither loads nor fails: long while
/// another replica serves, and briefly while all the other policies are waiting too.
const PATIENCE_IN_COMPANY: Duration = Duration::from_secs(180);
const PATIENCE_ALONE: Duration = Duration::from_secs(10);

/// A review that began with the old set of policies may get the new context.
const READS_OVERLAP: Duration = Duration::from_secs(5);

pub(crate) struct Serving {
    installation: Arc<Installation>,
    revisions: Revisions,
    exceptions: Exceptions,
    certificate: ServedCertificate,
    /// By the policy's uid. None until the first set is published.
    in_force: Option<BTreeMap<String, InForce>>,
    /// The context's caches, and when a policy in force last had each.
    reads: HashMap<Target, (Arc<Cache>, Instant)>,
    started: Instant,
    is_ready: bool,
}

#[derive(Clone)]
struct InForce {
    revision: String,
    runnable: Runnable,
    /// Why a stand-in runs in its place.
    unavailable: Option<String>,
    /// When the policy was last seen in the cluster.
    seen: Instant,
}

impl Serving {
    pub fn new(installation: Arc<Installation>) -> Self {
        Self {
            installation,
            revisions: Revisions::default(),
            exceptions: Exceptions::default(),
            certificate: ServedCertificate::default(),
            in_force: None,
            reads: HashMap::new(),
            started: Instant::now(),
            is_ready: false,
        }
    }

    pub async fn run(mut self, reports: watch::Sender<Report>) {
        let mut changes = self.installation.changes.subscribe();
        loop {
            let report = self.reconcile();
            if *reports.borrow() != report {
                reports.send_replace(report);
            }
            next_turn(&mut changes).await;
        }
    }

    fn reconcile(&mut self) -> Report {
        let installation = self.installation.clone();
        let stored = installation.watches.policies();
        let mut report = Report::default();
        let mut in_force = BTreeMap::new();
        let mut is_loading = false;
        for StoredPolicy { object, status } in &stored {
            if let Some(pending) = &status.pending
                && let Progress::Done(_) = self.prepare(object.name(), pending, &mut report)
            {
                report.loaded.insert(pending.id.clone());
            }
            let Some(active) = &status.active else {
                continue;
            };
            let progress = self.prepare(object.name(), active, &mut report);
            is_loading |= matches!(progress, Progress::Loading);
            let previous = (self.in_force.as_ref()).and_then(|all| all.get(object.uid()));
            if let Some(chosen) = choose(object.name(), active, progress, previous) {
                report.serving.insert(chosen.revision.clone());
                in_force.insert(object.uid().to_owned(), chosen);
            }
        }
        let revisions = (stored.iter())
            .flat_map(|policy| policy.status.active.iter().chain(&policy.status.pending));
        (self.revisions).keep_only(&revisions.map(|revision| revision.id.as_str()).collect());
        self.keep_departing(&mut in_force);

        self.publish_context(&in_force);
        let has_new_exceptions = self.exceptions.refresh(&installation.watches.exceptions);
        if has_new_exceptions || !self.is_published(&in_force) {
            self.publish(&in_force);
        }
        self.in_force = Some(in_force);

        let has_certificate = self.certificate.refresh(&installation);
        self.is_ready = self.is_ready || (has_certificate && (!is_loading || self.is_overdue()));
        installation.state.set_ready(self.is_ready);
        Report {
            ready: self.is_ready,
            certificate: self.certificate.fingerprint(),
            ..report
        }
    }

    fn is_overdue(&self) -> bool {
        let patience = match Peers::observe(&self.installation).is_empty() {
            true => PATIENCE_ALONE,
            false => PATIENCE_IN_COMPANY,
        };
        self.started.elapsed() > patience
    }

    fn prepare(
        &mut self,
        name: &str,
        revision: &Revision,
        report: &mut Report,
    ) -> Progress<Runnable> {
        let progress = self.revisions.prepare(&self.installation, name, revision);
        if let Progress::Failed(problem) = &progress {
            report.problems.insert(revision.id.clone(), problem.clone());
        }
        progress
    }

    /// A deleted policy stays until the webhook has narrowed. No finalizer holds it, so with no
    /// leader to do that, it goes once an election is overdue.
    fn keep_departing(&self, in_force: &mut BTreeMap<String, InForce>) {
        let Installation {
            watches, config, ..
        } = &*self.installation;
        let registered = registered_policies(watches);
        let names: HashSet<_> = (in_force.values())
            .map(|it| it.runnable.policy.name.clone())
            .collect();
        let departing = self.in_force.iter().flatten().filter(|(uid, it)| {
            !names.contains(&it.runnable.policy.name)
                && registered.contains(*uid)
                && it.seen.elapsed() < config.lease_duration
        });
        in_force.extend(departing.map(|(uid, it)| (uid.clone(), it.clone())));
    }

    fn is_published(&self, in_force: &BTreeMap<String, InForce>) -> bool {
        let version = |it: &InForce| (it.revision.clone(), it.unavailable.clone());
        (self.in_force.as_ref()).is_some_and(|known| {
            known
                .values()
                .map(version)
                .eq(in_force.values().map(version))
        })
    }

    fn publish(&self, in_force: &BTreeMap<String, InForce>) {
        let policies = in_force
            .values()
            .map(|it| it.runnable.policy.clone())
            .collect();
        let set = PolicySet::new(policies, self.exceptions.valid());
        let (policies, exceptions) = (set.policies().len(), set.exceptions().len());
        info!(policies, exceptions, "loaded");
        self.installation.state.set_policies(set);
    }

    fn publish_context(&mut self, in_force: &BTreeMap<String, InForce>) {
        let now = Instant::now();
        let used = in_force.values().flat_map(|it| &it.runnable.reads);
        (self.reads).extend(used.map(|cache| (cache.target().clone(), (cache.clone(), now))));
        self.reads
            .retain(|_, (_, last_used)| now - *last_used < READS_OVERLAP);
        self.installation.state.set_context(Arc::new(CachedContext {
            installation: self.installation.clone(),
            reads: self
                .reads
                .values()
                .map(|(cache, _)| cache.clone())
                .collect(),
        }));
    }
}

/// What to run for a policy. While its active revision loads here, the one before it carries on.
fn choose(
    name: &str,
    active: &Revision,
    progress: Progress<Runnable>,
    previous: Option<&InForce>,
) -> Option<InForce> {
    let seen = Instant::now();
    let (runnable, unavailable) = match (progress, previous) {
        (Progress::Done(runnable), _) => (runnable, None),
        (Progress::Loading, Some(previous)) => {
            return Some(InForce {
                seen,
                ..previous.clone()
            });
        }
        (Progress::Loading, None) => failing(name, active, "it is still loading".to_owned())?,
        (Progress::Failed(Problem { message, .. }), _) => {
            if previous.is_none_or(|it| it.unavailable.as_ref() != Some(&message)) {
                warn!(policy = name, cause = %printable(&message), "unavailable, so its failurePolicy applies");
            }
            failing(name, active, message)?
        }
    };
    Some(InForce {
        revision: active.id.clone(),
        runnable,
        unavailable,
        seen,
    })
}

fn failing(name: &str, revision: &Revision, cause: String) -> Option<(Runnable, Option<String>)> {
    let policy = stand_in(name, revision, &cause)
        .inspect_err(|error| error!(policy = name, %error, "the stored revision is not valid"))
        .ok()?;
    let runnable = Runnable {
        policy: Arc::new(policy),
        reads: Vec::new(),
    };
    Some((runnable, Some(cause)))
}
