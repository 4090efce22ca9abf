//! Policies that stand in the way of harmless updates and of deletion.

use wasmit_admission::{Denial, PolicySet};
use wasmit_api::Operation;
use wasmit_document::Field;

use super::{Fault, Kind, Scenario};
use crate::Admission;

pub(super) fn faults(
    scenario: Scenario,
    admission: &Admission,
    policies: &PolicySet,
) -> Vec<Fault> {
    // A failure is reported as such.
    let denials = admission
        .denials()
        .filter(|denial| denial.failure.is_none());
    let mut faults: Vec<_> = denials
        .filter_map(|denial| denied(scenario, denial, policies))
        .collect();
    for change in &admission.mutation.changes {
        let is_within = |keys: &[&str]| change.field.is_within(&Field::from_keys(keys));
        let is_immutable = immutable_fields(&admission.request.kind)
            .iter()
            .any(|key| is_within(&["spec", key]));
        if scenario != Scenario::Create && is_immutable {
            let message = format!(
                "it changes {} on UPDATE, which the API server refuses",
                change.field
            );
            faults.push(Fault::error(
                Kind::BlocksUpdate,
                &change.policy,
                message,
                "match CREATE only",
            ));
        } else if scenario == Scenario::RemoveFinalizer && is_within(&["metadata", "finalizers"]) {
            let message = "it adds a finalizer to an object that is being deleted".to_owned();
            let cure = "match CREATE only, or leave objects with a deletionTimestamp alone";
            faults.push(Fault::error(
                Kind::BlocksDeletion,
                &change.policy,
                message,
                cure,
            ));
        }
    }
    faults
}

fn denied(scenario: Scenario, denial: &Denial, policies: &PolicySet) -> Option<Fault> {
    const ON_CHANGE: &str = "match CREATE only, or deny only what differs from the old object";
    let (kind, what, cure, is_warning) = match scenario {
        Scenario::Create | Scenario::Debug => return None,
        Scenario::Update => (
            Kind::BlocksUpdate,
            "an update of an object that it admitted",
            ON_CHANGE,
            false,
        ),
        Scenario::UpdateOlder => (
            Kind::BlocksUpdate,
            "an unrelated update of an older object",
            ON_CHANGE,
            true,
        ),
        Scenario::RemoveFinalizer => (
            Kind::BlocksDeletion,
            "removing a finalizer, so the object can never go",
            "match CREATE only, or add the match condition !has(object.metadata.deletionTimestamp)",
            false,
        ),
        Scenario::Delete => (
            Kind::BlocksDeletion,
            "DELETE",
            "leave DELETE out of its operations, unless it is meant to guard the object",
            !judges_creation(denial, policies),
        ),
    };
    let message = format!("it denies {what}: {}", denial.message);
    Some(Fault::error(kind, &denial.policy, message, cure).warning_if(is_warning))
}

/// A policy that denies DELETE and leaves CREATE alone was most likely written to do so.
fn judges_creation(denial: &Denial, policies: &PolicySet) -> bool {
    let named = policies
        .policies()
        .iter()
        .filter(|policy| policy.name == denial.policy);
    let mut operations = named
        .flat_map(|policy| &policy.resolved_match().rules)
        .flat_map(|rule| &rule.operations);
    operations.any(|operation| matches!(operation, Operation::Create | Operation::All))
}

/// Keys of `spec`. Selectors, a Pod's spec and the like are absent: the chain drops edits to them.
fn immutable_fields(kind: &str) -> &'static [&'static str] {
    match kind {
        "Job" => &["completionMode", "podFailurePolicy"],
        "PersistentVolumeClaim" => &["accessModes", "selector", "volumeMode", "dataSource"],
        _ => &[],
    }
}
