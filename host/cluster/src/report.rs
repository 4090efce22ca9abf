//! How replicas tell the leader where they stand: each renews a Lease that carries its report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::config::NAME;
use crate::failure::FailureLog;
use crate::installation::Installation;
use crate::problem::{Problem, cut};

pub(crate) const REPLICA_LABEL: &str = "wasmit.dev/replica";
const REPORT_ANNOTATION: &str = "wasmit.dev/report";

/// A quarter of what an object's annotations may hold, which leaves room for escapes and ids.
const MESSAGE_BUDGET_BYTES: usize = 64 << 10;

/// Revisions are named by their ids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    /// Whether the Service may be sending it reviews.
    pub ready: bool,
    /// Pending revisions that it could serve at once.
    pub loaded: BTreeSet<String>,
    /// Revisions in force there, if only by their `failurePolicy`.
    pub serving: BTreeSet<String>,
    pub problems: BTreeMap<String, Problem>,
    /// The fingerprint of the certificate that it serves, if that is wasmit's own.
    pub certificate: Option<String>,
}

/// The reports of the ready replicas, by identity.
#[derive(Default)]
pub(crate) struct Peers(pub BTreeMap<String, Report>);

impl Peers {
    /// Empty if this replica's own renewals do not show, since its view is then out of date.
    pub fn observe(installation: &Installation) -> Self {
        let config = &installation.config;
        let leases = installation.watches.leases.list(None);
        let live = (leases.iter()).filter(|lease| lease.received.elapsed() < config.lease_duration);
        let mut reports: BTreeMap<String, Report> = live
            .filter_map(|lease| {
                let report = serde_json::from_str(lease.annotation(REPORT_ANNOTATION)?).ok()?;
                Some((lease.part(&["spec", "holderIdentity"])?, report))
            })
            .collect();
        let is_current = reports.contains_key(&config.identity);
        reports.retain(|_, report| is_current && report.ready);
        Self(reports)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// False if there is no ready replica.
    pub fn all(&self, holds: impl Fn(&Report) -> bool) -> bool {
        !self.is_empty() && self.0.values().all(holds)
    }

    /// What some replica has against a revision.
    pub fn problem_with(&self, id: &str) -> Option<Problem> {
        self.0.iter().find_map(|(identity, report)| {
            let Problem { reason, message } = report.problems.get(id)?;
            Some(Problem::new(*reason, format!("{message} (on {identity})")))
        })
    }
}

pub(crate) fn lease_name(identity: &str) -> String {
    format!("{NAME}-replica-{identity}")
}

/// Renews this replica's Lease, at once whenever its report changes.
pub(crate) async fn keep_reporting(
    installation: Arc<Installation>,
    mut reports: watch::Receiver<Report>,
) {
    let config = &installation.config;
    let mut log = FailureLog::default();
    loop {
        let report = reports.borrow_and_update().clone();
        let renewal = timeout(config.lease_duration, renew(&installation, report));
        let result = async { renewal.await? }.await;
        log.record("renew this replica's Lease", &result);
        let _ = timeout(config.renewal_period(), reports.changed()).await;
    }
}

async fn renew(installation: &Installation, mut report: Report) -> Result<()> {
    let config = &installation.config;
    let share = MESSAGE_BUDGET_BYTES / report.problems.len().max(1);
    for problem in report.problems.values_mut() {
        problem.message = cut(std::mem::take(&mut problem.message), share);
    }
    let lease = json!({
        "metadata": {
            "name": lease_name(&config.identity),
            "namespace": config.namespace,
            "labels": {REPLICA_LABEL: ""},
            "annotations": {REPORT_ANNOTATION: serde_json::to_string(&report)?},
        },
        "spec": {
            "holderIdentity": config.identity,
            "leaseDurationSeconds": config.lease_duration.as_secs(),
            "renewTime": MicroTime(k8s_openapi::jiff::Timestamp::now()),
        },
    });
    installation.apply::<Lease>(lease).await.map(drop)
}
