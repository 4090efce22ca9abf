//! Covers the policies of one phase with webhooks, such that a request gets exactly one call.
//!
//! Any call runs the whole chain, so webhooks differ only in what happens when wasmit is down. Each
//! leaves out, by a match condition, what one with a stronger claim takes.

use std::collections::BTreeSet;

use wasmit_api::{FailurePolicy, Phase, Revision, Rule};

use super::atom::{Atoms, overlaps, to_rules};
use super::cel::{self, Versions};
use super::cells::cells;
use super::lockout::guard;
use super::region::{Region, essential, to_cel};
use crate::labels::Requirement;

/// Half of what the API server parses.
const MAX_EXPRESSION_BYTES: usize = 50_000;

pub(super) struct Entry {
    pub failure_policy: FailurePolicy,
    pub rules: Vec<Rule>,
    pub namespace_labels: BTreeSet<Requirement>,
    pub object_labels: BTreeSet<Requirement>,
    /// Names and CEL.
    pub conditions: Vec<(&'static str, String)>,
}

pub(super) fn plan(phase: Phase, revisions: &[&Revision]) -> Vec<Entry> {
    let object_labels =
        |revision: &Revision| Requirement::all_of(&revision.matching.object_selector);
    let shared_labels = (revisions.iter().map(|revision| object_labels(revision)))
        .reduce(|shared, own| &shared & &own)
        .unwrap_or_default();
    let conditions = |revision: &Revision| {
        let (matching, labels) = (&revision.matching, object_labels(revision));
        let (included, excluded) = (&matching.namespaces, &matching.exclude_namespaces);
        let conditions = [
            (!included.is_empty()).then(|| cel::namespace_in(included)),
            (!excluded.is_empty()).then(|| cel::not(&cel::namespace_in(excluded))),
            // One mutator may add the label that another selects, and move a request between two
            // webhooks. Only a label that all of them need is safe to go by.
            (phase == Phase::Validate && labels != shared_labels).then(|| cel::labelled(&labels)),
        ];
        conditions.into_iter().flatten().collect()
    };
    let entries_with = |conditions: &dyn Fn(&Revision) -> BTreeSet<String>| {
        let regions = (revisions.iter()).flat_map(|it| Region::all_of(it, conditions(it)));
        cover(essential(regions), &shared_labels)
    };
    let entries = entries_with(&conditions);
    let mut expressions = entries.iter().flat_map(|entry| &entry.conditions);
    match expressions.all(|(_, text)| text.len() <= MAX_EXPRESSION_BYTES) {
        true => entries,
        false => entries_with(&|_| BTreeSet::new()),
    }
}

fn cover(regions: Vec<Region>, object_labels: &BTreeSet<Requirement>) -> Vec<Entry> {
    // The API server reads a Namespace's labels anew for each webhook. What fails closed in every
    // namespace stays out of the cells, so that a label that changes in between cannot skip it.
    let (everywhere, rest): (Vec<_>, Vec<_>) = (regions.into_iter())
        .partition(|region| region.fails_closed && region.namespace_labels.is_empty());
    let mut entries = Vec::new();
    let mut add = |members: &[Region], stronger: &[Region], namespace_labels: &BTreeSet<_>| {
        let Some(first) = members.first() else {
            return;
        };
        let atoms: Atoms = members.iter().flat_map(|it| it.atoms.clone()).collect();
        let conditions = [
            ("not-exempt", guard(&atoms)),
            ("some-policy-may-match", inclusion(members)),
            ("no-other-webhook-takes-it", exclusion(&atoms, stronger)),
        ];
        entries.push(Entry {
            failure_policy: match first.fails_closed {
                true => FailurePolicy::Fail,
                false => FailurePolicy::Ignore,
            },
            rules: to_rules(&atoms),
            namespace_labels: namespace_labels.clone(),
            object_labels: object_labels.clone(),
            conditions: (conditions.into_iter())
                .filter_map(|(name, expression)| Some((name, expression?)))
                .collect(),
        });
    };
    add(&everywhere, &[], &BTreeSet::new());
    for cell in cells(rest) {
        let (closed, open): (Vec<_>, Vec<_>) =
            cell.regions.into_iter().partition(|it| it.fails_closed);
        add(&closed, &everywhere, &cell.namespace_labels);
        add(
            &open,
            &[&everywhere[..], &closed].concat(),
            &cell.namespace_labels,
        );
    }
    entries
}

/// None where the rules say it all, which spares the API server from evaluating anything.
fn inclusion(members: &[Region]) -> Option<String> {
    let shared = &members[0].conditions;
    if members.iter().all(|member| member.conditions == *shared) {
        return (!shared.is_empty()).then(|| cel::all(shared.clone()));
    }
    Some(to_cel(members, Versions::All))
}

fn exclusion(atoms: &Atoms, stronger: &[Region]) -> Option<String> {
    let rivals: Vec<_> = (stronger.iter())
        .filter(|region| region.atoms.iter().any(|atom| overlaps(atoms, atom)))
        .collect();
    (!rivals.is_empty()).then(|| cel::not(&to_cel(rivals, Versions::Exact)))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// A policy for pod creates, with more fields in its spec and its match.
    fn policy(mut spec: Value, mut matching: Value) -> Revision {
        spec["module"] = "builtin:patch".into();
        matching["rules"] = json!([{
            "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"],
        }]);
        let revision = json!({
            "id": "", "generation": 1, "digest": "", "phases": [], "match": matching, "spec": spec,
        });
        serde_json::from_value(revision).unwrap()
    }

    fn planned(policies: impl IntoIterator<Item = Revision>) -> Vec<Entry> {
        plan(Phase::Mutate, &Vec::from_iter(&Vec::from_iter(policies)))
    }

    #[test]
    fn policies_within_one_that_fails_closed_need_one_webhook_and_no_cel() {
        let entries = planned([
            policy(json!({}), json!({})),
            policy(json!({"mode": "audit"}), json!({"namespaces": ["team-*"]})),
            policy(
                json!({}),
                json!({"namespaceSelector": {"matchLabels": {"a": "b"}}}),
            ),
        ]);
        assert_eq!(entries.len(), 1);
        assert!(entries[0].conditions.is_empty() && entries[0].namespace_labels.is_empty());
    }

    #[test]
    fn nodes_stay_out_of_the_rules_that_fail_closed() {
        let mut both = policy(json!({}), json!({}));
        both.matching.rules[0].resources.push("nodes".to_owned());
        let entries = planned([both]);
        let found = (entries.iter()).map(|it| json!([it.failure_policy, it.rules[0].resources]));
        assert_eq!(
            Value::from_iter(found),
            json!([["Fail", ["pods"]], ["Ignore", ["nodes"]]])
        );
        assert!(entries.iter().all(|entry| entry.conditions.is_empty()));
    }

    #[test]
    fn many_selectors_make_few_webhooks() {
        let selecting = |index: usize| json!({"matchLabels": {format!("team-{index}"): "yes"}});
        let policies =
            (0..200).map(|it| policy(json!({}), json!({"namespaceSelector": selecting(it)})));
        assert_eq!(planned(policies).len(), 8);
    }

    #[test]
    fn conditions_that_the_api_server_would_refuse_give_way_to_the_rules() {
        let names: Vec<_> = (0..10_000).map(|index| format!("team-{index}")).collect();
        let entries = planned([policy(json!({}), json!({"namespaces": names}))]);
        assert!(entries[0].conditions.is_empty() && entries[0].rules.len() == 1);
    }
}
