//! The faults that one request shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use wasmit_admission::{Conflict, Decider, Event, FailureKind, Outcome, Phase, RunResult};
use wasmit_document::Value;

use super::{Fault, Kind, Scenario, Severity, blocking, fit, order, unknown};
use crate::{Admission, Client, Simulator, Submission};

pub(super) struct Examiner {
    pub simulator: Simulator,
    pub client: Client,
    /// Those that were made up for the objects' Namespace.
    pub namespace_labels: BTreeMap<String, String>,
}

impl Examiner {
    /// None if the object cannot get into this scenario.
    pub async fn admit(&self, scenario: Scenario, object: &Value) -> Result<Option<Admission>> {
        let mut stored = Some(object.clone());
        if scenario == Scenario::Update {
            let created = self
                .simulator
                .admit(&Submission::create(object.clone(), self.client.clone()))
                .await?;
            stored = created.admitted.clone().filter(|_| created.is_allowed());
        }
        match stored.and_then(|object| scenario.submission(&object, &self.client)) {
            Some(submission) => self.simulator.admit(&submission).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn faults(&self, scenario: Scenario, admission: &Admission) -> Vec<Fault> {
        let mut faults: Vec<_> = admission.outcomes().flat_map(failures).collect();
        faults.extend(self.not_idempotent(admission).await);
        faults.extend(admission.mutation.conflicts.iter().map(conflict));
        // Each of those would make the order matter too, and has been reported as what it is.
        if faults.iter().all(|fault| fault.severity != Severity::Error) {
            faults.extend(order::dependence(&self.simulator, admission).await);
        }
        faults.extend(unknown::dropped(admission));
        faults.extend(fit::faults(admission));
        faults.extend(blocking::faults(
            scenario,
            admission,
            &self.simulator.policies,
        ));
        faults
    }

    async fn not_idempotent(&self, admission: &Admission) -> Vec<Fault> {
        const CURE: &str = "look before adding, or use merge or set-if-unset, so that a second run changes nothing";
        let mut faults = Vec::new();
        if admission.is_changed() {
            let request = Arc::new(
                admission
                    .request
                    .with_object(admission.mutation.object.clone()),
            );
            for change in self.simulator.phase(Phase::Mutate, &request).await.changes {
                let value = request.show(change.value.as_ref());
                let message = format!(
                    "on the admitted object it changes {} again, to {value}",
                    change.field
                );
                faults.push(Fault::error(
                    Kind::NotIdempotent,
                    &change.policy,
                    message,
                    CURE,
                ));
            }
        }
        for policy in &admission.mutation.not_idempotent {
            faults.push(Fault::error(
                Kind::NotIdempotent,
                policy,
                "it changes its own output".to_owned(),
                CURE,
            ));
        }
        faults
    }
}

/// A failure counts under `Ignore` too, unless a later run on the settled object succeeded.
fn failures(outcome: &Outcome) -> Vec<Fault> {
    let denials = outcome
        .denials
        .iter()
        .filter_map(|it| Some((&it.policy, it.failure?, &it.message)));
    let mut failed: Vec<_> = denials.collect();
    let mut seen = Vec::new();
    for event in outcome.trace.iter().rev() {
        let Event::Ran(run) = event else { continue };
        if let (RunResult::Failed(failure), false) = (&run.result, seen.contains(&&run.policy)) {
            failed.push((&run.policy, failure.kind, &failure.message));
        }
        seen.push(&run.policy);
    }
    let faults = failed.into_iter().map(|(policy, kind, message)| {
        let cure = match kind {
            FailureKind::Error | FailureKind::Trap | FailureKind::Condition => {
                "handle an object that lacks optional fields, or narrow the match"
            }
            FailureKind::Unsettled => "break the loop in which policies feed each other's input",
            FailureKind::MissingContext => "supply the Namespace in the context",
            _ => "make it do less work, or raise its limits",
        };
        Fault::error(
            Kind::Fails,
            policy,
            format!("{}: {message}", kind.as_str()),
            cure,
        )
    });
    faults.collect()
}

fn conflict(conflict: &Conflict) -> Fault {
    let Conflict {
        field,
        winner,
        loser,
        winning_value,
        losing_value,
        decided_by,
    } = conflict;
    let (reason, cure) = match decided_by {
        Decider::Name => (
            "only by the order of their names",
            "give the one that should win a higher priority",
        ),
        Decider::Priority => (
            "by priority",
            "narrow the loser's match, or stop it writing this field",
        ),
        Decider::Reading => (
            "since it builds on the value",
            "have the loser write the final value",
        ),
    };
    let message = format!(
        "both write {field}: {winner} ({winning_value}) beats {loser} ({losing_value}) {reason}"
    );
    let mut fault = Fault::error(Kind::Conflict, winner, message, cure)
        .warning_if(*decided_by != Decider::Name);
    fault.policies.insert(loser.clone());
    fault
}
