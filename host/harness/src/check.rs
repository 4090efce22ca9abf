//! Looks for the faults that no test was written for, by putting objects through the life that
//! they would have in a cluster: created, updated, debugged, finalized and deleted.

mod blocking;
mod examine;
mod finding;
mod fit;
mod objects;
mod order;
mod scenario;
mod shrink;
mod targets;
mod unknown;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use wasmit_admission::{Name, Policy, PolicySet};
use wasmit_api::Mode;
use wasmit_document::Value;

use self::examine::Examiner;
pub use self::finding::{Fault, Finding, Kind, Severity};
pub use self::scenario::Scenario;
use crate::diff::hide_secret;
use crate::workload::pod_of;
use crate::{Batch, Entry, Simulator};

#[derive(Default)]
pub struct Report {
    /// One for each kind of fault in each group of policies, with errors first.
    pub findings: Vec<Finding>,
    pub requests: usize,
    /// The policies that never ran, and so were not checked.
    pub unchecked: BTreeSet<Name>,
}

/// Checks the policies on the batch's objects, or on generated ones if it has none. Policies in
/// `warn` and `audit` mode are checked as they would be once enforced.
pub async fn check(batch: &mut Batch) -> Result<Report> {
    let simulator = Simulator {
        policies: Arc::new(enforced(&batch.simulator.policies)),
        ..batch.simulator.clone()
    };
    let names = simulator
        .policies
        .policies()
        .iter()
        .map(|policy| policy.name.clone());
    let mut report = Report {
        unchecked: names.collect(),
        ..Report::default()
    };
    if batch.is_empty() {
        for (examiner, objects) in targets::generate(&simulator, &batch.client) {
            for object in objects {
                report.examine(&examiner, &object).await?;
            }
        }
    }
    for entry in batch.entries()? {
        let Entry {
            location,
            submission,
        } = entry?;
        let examined = async {
            let prediction = simulator.predict(&submission).await?;
            prediction.ensure_context()?;
            let admission = &prediction.object;
            let pod = admission
                .admitted
                .as_ref()
                .and_then(|workload| pod_of(&admission.request, workload));
            let pod = pod.map(|pod| (pod.object, pod.client));
            for (object, client) in [(admission.submitted.clone(), submission.client.clone())]
                .into_iter()
                .chain(pod)
            {
                let Some(object) = object else { continue };
                let examiner = Examiner {
                    simulator: simulator.clone(),
                    client,
                    namespace_labels: BTreeMap::new(),
                };
                report.examine(&examiner, &object).await?;
                report.examine(&examiner, &unknown::add_to(&object)).await?;
            }
            anyhow::Ok(())
        };
        examined.await.context(location)?;
    }
    report
        .findings
        .sort_by_key(|finding| finding.fault.severity);
    Ok(report)
}

fn enforced(set: &PolicySet) -> PolicySet {
    let enforce = |policy: &Arc<Policy>| {
        let mut policy = Policy::clone(policy);
        policy.mode = Mode::Enforce;
        Arc::new(policy)
    };
    PolicySet::new(
        set.policies().iter().map(enforce).collect(),
        set.exceptions().to_vec(),
    )
}

impl Report {
    pub fn is_passed(&self) -> bool {
        self.findings
            .iter()
            .all(|finding| finding.fault.severity != Severity::Error)
    }

    async fn examine(&mut self, examiner: &Examiner, object: &Value) -> Result<()> {
        for scenario in Scenario::ALL {
            let Some(admission) = examiner.admit(scenario, object).await? else {
                continue;
            };
            self.requests += 1;
            self.unchecked
                .retain(|policy| admission.runs().all(|run| run.policy != *policy));
            for fault in examiner.faults(scenario, &admission).await {
                if self.findings.iter().any(|known| known.fault.covers(&fault)) {
                    continue;
                }
                self.findings.retain(|known| !fault.covers(&known.fault));
                let (fault, input) = shrink::shrink(examiner, scenario, fault, object).await;
                self.findings.push(Finding {
                    fault,
                    scenario,
                    input: hide_secret(&input, &input, ""),
                    namespace_labels: examiner.namespace_labels.clone(),
                });
            }
        }
        Ok(())
    }
}
