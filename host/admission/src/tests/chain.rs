//! Rules 1 to 6 and 9, each on the smallest case that shows it.

use serde_json::json;

use super::catalog::*;
use super::support::*;
use crate::{Decider, Edit, FailureKind, Outcome};

const TEAM: &str = "metadata.labels.team";

fn team(outcome: &Outcome) -> Json {
    object(outcome)["metadata"]["labels"]["team"].clone()
}

fn authors(outcome: &Outcome) -> Vec<String> {
    outcome
        .changes
        .iter()
        .map(|change| format!("{} {}", change.policy, change.field))
        .collect()
}

#[test]
fn policies_on_different_fields_run_once_in_order_of_priority_and_name() {
    let plans = [
        container_default("a", "securityContext.runAsUser", json!(1)).priority(1),
        container_default("c", "securityContext.privileged", json!(false)),
        registry_rewrite("b"),
    ];
    assert_eq!(runs(&mutate(&plans, &pod())), ["b", "c", "a"]);
}

#[test]
fn a_late_sidecar_gets_the_defaults_and_the_rewrite_and_each_field_has_its_author() {
    let sidecar = sidecar_if_absent("z-sidecar", "spec.containers", "proxy", Some(0));
    let outcome = mutate(
        &[
            container_default("user", "user", json!(1)),
            registry_rewrite("mirror"),
            sidecar,
        ],
        &pod(),
    );
    assert_eq!(
        object(&outcome)["spec"]["containers"][0],
        json!({"name": "proxy", "image": "mirror/proxy", "user": 1})
    );
    assert_eq!(
        authors(&outcome),
        [
            "mirror spec.containers[name=proxy].image",
            "mirror spec.containers[name=app].image",
            "user spec.containers[name=proxy].user",
            "user spec.containers[name=app].user",
            "z-sidecar spec.containers[name=proxy]",
        ]
    );
    assert!(outcome.warnings.is_empty());
}

#[test]
fn edits_stand_when_the_policy_stops_matching() {
    let unlabelled = json!({"objectSelector": {"matchExpressions": [{"key": "team", "operator": "DoesNotExist"}]}});
    assert_eq!(
        team(&mutate(
            &[forcing("a", TEAM, json!("red")).matching(unlabelled)],
            &pod()
        )),
        "red"
    );
}

#[test]
fn a_conflict_names_both_policies_the_field_both_values_and_the_cure() {
    let (red, blue) = (
        forcing("red", TEAM, json!("red")),
        forcing("blue", TEAM, json!("blue")),
    );
    let outcome = mutate(&[red.clone(), blue.clone()], &pod());
    assert!(outcome.is_allowed());
    assert_eq!(
        texts(&outcome.warnings),
        [
            r#"blue: lost metadata.labels.team ("blue") to red ("red"), which wins only by name order. Give the one that should win a higher priority"#
        ]
    );
    let outcome = mutate(&[red, blue.priority(1)], &pod());
    assert_eq!(
        (team(&outcome), outcome.conflicts[0].decided_by),
        (json!("blue"), Decider::Priority)
    );
}

#[test]
fn a_conflict_over_the_value_that_the_request_already_has_is_still_reported() {
    let labelled = merged(pod(), json!({"metadata": {"labels": {"team": "red"}}}));
    let outcome = mutate(
        &[
            forcing("a", TEAM, json!("blue")),
            forcing("b", TEAM, json!("red")),
        ],
        &labelled,
    );
    assert!(outcome.patch.is_empty());
    assert_eq!(outcome.conflicts.len(), 1);
}

#[test]
fn a_declared_image_yields_to_a_rewrite_in_either_order_but_not_to_a_lower_one() {
    for (name, priority, image) in [
        ("a", 0, "mirror/logger"),
        ("z", 0, "mirror/logger"),
        ("z", 1, "logger"),
    ] {
        let outcome = mutate(
            &[
                declared_sidecar(name).priority(priority),
                registry_rewrite("m"),
            ],
            &pod(),
        );
        assert_eq!(object(&outcome)["spec"]["containers"][1]["image"], image);
        assert_eq!(outcome.conflicts.len(), 1);
    }
}

#[test]
fn a_contested_item_is_one_conflict_and_a_lost_field_leaves_no_empty_parent() {
    let outcome = mutate(
        &[
            declared_sidecar("a"),
            remover("b", r#"spec.containers.{"name":"logger"}"#),
        ],
        &pod(),
    );
    assert!(outcome.patch.is_empty());
    assert_eq!(
        texts(
            &outcome
                .conflicts
                .iter()
                .map(|lost| &lost.field)
                .collect::<Vec<_>>()
        ),
        ["spec.containers[name=logger]"]
    );

    assert!(
        mutate(
            &[defaulting("a", TEAM, json!("red")), remover("b", TEAM)],
            &pod()
        )
        .patch
        .is_empty()
    );
    assert_eq!(
        team(&mutate(
            &[remover("a", TEAM), defaulting("b", TEAM, json!("red"))],
            &pod()
        )),
        "red"
    );
}

#[test]
fn two_policies_that_each_move_their_item_first_are_a_conflict() {
    let first = |name: &'static str| {
        mutator(name, move |guest| {
            guest.edit(
                &at(&format!(r#"spec.initContainers.{{"name":"{name}"}}"#)),
                Edit::Remove,
            )?;
            guest.get(&at("spec.initContainers.0.name"));
            guest.edit(
                &at("spec.initContainers"),
                Edit::Insert(0, &json!({"name": name}).to_string()),
            )?;
            guest.get(&at("spec.initContainers.0.name"));
            ALLOW
        })
    };
    let outcome = mutate(&[first("a"), first("b")], &pod());
    assert_eq!(
        object(&outcome)["spec"]["initContainers"],
        json!([{"name": "b"}, {"name": "a"}])
    );
    assert_eq!(outcome.conflicts.len(), 1);
}

#[test]
fn a_policy_that_puts_its_item_first_without_looking_still_gets_its_way() {
    let blindly_first = mutator("a", |guest| {
        guest.edit(&at(r#"spec.initContainers.{"name":"a"}"#), Edit::Remove)?;
        guest.edit(
            &at("spec.initContainers"),
            Edit::Insert(0, r#"{"name":"a"}"#),
        )
    });
    let outcome = mutate(
        &[
            blindly_first,
            sidecar_if_absent("b", "spec.initContainers", "b", Some(0)),
        ],
        &pod(),
    );
    assert_eq!(object(&outcome)["spec"]["initContainers"][0]["name"], "a");
    assert!(outcome.warnings.is_empty());
}

#[test]
fn nothing_built_on_a_losing_default_survives() {
    let copy = mutator("copy", |guest| {
        let team = guest.get(&at(TEAM));
        team.as_str().map_or(ALLOW, |team| {
            guest.set(&at(&format!("metadata.annotations.{team}")), json!("seen"))
        })
    });
    let plans = [
        defaulting("a-low", TEAM, json!("low")),
        copy,
        defaulting("high", TEAM, json!("high")).priority(1),
    ];
    let outcome = mutate(&plans, &pod());
    assert_eq!(
        object(&outcome)["metadata"],
        json!({"name": "web", "labels": {"team": "high"}, "annotations": {"high": "seen"}})
    );
    assert!(outcome.warnings.is_empty());
}

#[test]
fn a_default_for_a_whole_map_is_not_blocked_by_a_lower_one_inside_it() {
    let plans = [
        defaulting("low", "spec.context.user", json!(1)),
        defaulting("high", "spec.context", json!({"group": 2})).priority(1),
    ];
    assert_eq!(
        object(&mutate(&plans, &pod()))["spec"]["context"],
        json!({"group": 2, "user": 1})
    );
}

#[test]
fn a_blind_appender_is_named_and_a_checksum_is_not() {
    let outcome = mutate(
        &[
            checksum("a-sum"),
            blind_sidecar("blind"),
            registry_rewrite("mirror"),
        ],
        &pod(),
    );
    assert_eq!(
        object(&outcome)["spec"]["containers"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(texts(&outcome.not_idempotent), ["blind"]);
    assert!(texts(&outcome.warnings)[0].starts_with("blind: is not idempotent"));
}

#[test]
fn only_the_verdict_on_the_settled_object_counts() {
    let denied = mutate(
        &[deny_without_owner("a"), forcing("b", TEAM, json!("red"))],
        &pod(),
    );
    assert_eq!(texts(&denied.denials), ["a: no owner"]);
    assert!(denied.patch.is_empty() && denied.changes.is_empty());

    let needs_team = mutator("a", |guest| {
        if guest.get(&at(TEAM)).is_null() {
            trap()
        } else {
            ALLOW
        }
    });
    assert_eq!(
        mutate(std::slice::from_ref(&needs_team), &pod()).denials[0].failure,
        Some(FailureKind::Trap)
    );
    let cured = mutate(&[needs_team, forcing("b", TEAM, json!("red"))], &pod());
    assert!(cured.is_allowed() && cured.warnings.is_empty());
}

#[test]
fn policies_that_feed_each_other_for_ever_fail() {
    let one_more = |name, from: &'static str, to: &'static str| {
        mutator(name, move |guest| {
            let value = guest.get(&at(from)).as_u64().unwrap_or_default();
            guest.set(&at(to), json!(value + 1))
        })
    };
    let (a, b) = (
        one_more("a", "spec.x", "spec.y"),
        one_more("b", "spec.y", "spec.x"),
    );
    let outcome = mutate(
        &[a.clone(), b.clone(), forcing("c", TEAM, json!("red"))],
        &pod(),
    );
    assert_eq!(
        texts(&outcome.denials)[0],
        "a failed (unsettled): it was still changing spec.y after 6 passes, in a loop with another policy"
    );
    assert_eq!(outcome.denials.len(), 2);

    let outcome = mutate(&[a, b.with(json!({"failurePolicy": "Ignore"}))], &pod());
    assert!(outcome.is_allowed());
    assert_eq!(authors(&outcome), ["a spec.y"]);
}

#[test]
fn every_validator_is_heard() {
    let plans = [
        validator("a", |guest| guest.deny("first")),
        validator("b", |_| trap()),
        validator("c", |guest| guest.set(&at("x"), json!(1))),
    ];
    assert_eq!(
        texts(&mutate(&plans, &pod()).denials),
        [
            "a: first",
            "b failed (trap): it crashed",
            "c failed (error): only mutate may edit the object"
        ]
    );
}
