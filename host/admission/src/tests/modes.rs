//! Rule 8.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use wasmit_api::Mode;

use super::catalog::*;
use super::support::*;
use crate::{Edit, NoContext, Options, Outcome};

fn in_mode(plan: Plan, mode: &str) -> Plan {
    plan.with(json!({"mode": mode}))
}

#[test]
fn warn_tells_the_client_what_would_change_with_its_knock_on_effects() {
    let sidecar = in_mode(
        sidecar_if_absent("sidecar", "spec.containers", "proxy", None),
        "warn",
    );
    let outcome = mutate(&[sidecar, registry_rewrite("mirror")], &pod());
    assert_eq!(
        object(&outcome)["spec"]["containers"],
        json!([{"name": "app", "image": "mirror/nginx"}])
    );
    assert_eq!(
        texts(&outcome.warnings),
        [
            r#"mirror: would set spec.containers[name=proxy].image to "mirror/proxy""#,
            r#"sidecar: would set spec.containers[name=proxy] to {"name":"proxy","image":"mirror/proxy"}"#,
        ]
    );
}

#[test]
fn only_warn_reaches_the_client_and_neither_denies() {
    let denying = |name, mode| in_mode(validator(name, |guest| guest.deny("no")), mode);
    let outcome = mutate(
        &[
            denying("loud", "warn"),
            denying("quiet", "audit"),
            validator("enforced", |_| ALLOW),
        ],
        &pod(),
    );
    assert!(outcome.is_allowed());
    assert_eq!(texts(&outcome.warnings), ["loud: would deny: no"]);
    assert_eq!(
        shadow_denials(&outcome),
        [
            (Mode::Warn, vec!["loud: no".to_owned()]),
            (Mode::Audit, vec!["quiet: no".to_owned()])
        ]
    );
    assert_eq!(runs(&outcome), ["enforced", "loud", "quiet"]);
}

fn requiring(name: &str, field: &'static str) -> Plan {
    validator(name, move |guest| match guest.get(&at(field)) {
        serde_json::Value::Null => guest.deny("it is missing"),
        _ => ALLOW,
    })
}

fn shadow_denials(outcome: &Outcome) -> Vec<(Mode, Vec<String>)> {
    (outcome.shadows.iter())
        .map(|shadow| (shadow.mode, texts(&shadow.denials)))
        .collect()
}

#[test]
fn a_shadow_validator_sees_the_shadow_mutators_up_to_its_own_mode() {
    for (checking, defaulting_in, would_deny) in [
        ("warn", "warn", false),
        ("audit", "audit", false),
        ("audit", "warn", false),
        ("warn", "audit", true),
    ] {
        let check = in_mode(requiring("check", "spec.hostname"), checking);
        let default = defaulting("default", "spec.hostname", json!("web"));
        let outcome = mutate(&[check, in_mode(default, defaulting_in)], &pod());
        assert!(outcome.is_allowed() && outcome.patch.is_empty());
        let case = format!("{checking} after {defaulting_in}");
        assert_eq!(!outcome.shadows.is_empty(), would_deny, "{case}");
    }
}

#[test]
fn what_a_shadow_mutator_would_get_denied_is_reported_once() {
    let objecting = validator("no-hostname", |guest| {
        match guest.get(&at("spec.hostname")) {
            serde_json::Value::Null => ALLOW,
            _ => guest.deny("it is set"),
        }
    });
    let plans = [
        objecting,
        requiring("always", "spec.subdomain"),
        in_mode(requiring("loud", "spec.subdomain"), "warn"),
        in_mode(forcing("new", "spec.hostname", json!("web")), "audit"),
    ];
    let outcome = mutate(&plans, &pod());
    assert_eq!(texts(&outcome.denials), ["always: it is missing"]);
    assert_eq!(
        shadow_denials(&outcome),
        [
            (Mode::Warn, vec!["loud: it is missing".to_owned()]),
            (Mode::Audit, vec!["no-hostname: it is set".to_owned()])
        ]
    );
}

/// Enough of them to be looked up by label, which `explain` does not do.
fn among_many_by_label(plan: impl Fn(&str) -> Plan, others: &[Plan], budget: Duration) -> Outcome {
    let for_tier = |tier: String| {
        plan(&tier).matching(json!({"objectSelector": {"matchLabels": {"tier": tier}}}))
    };
    let mut plans: Vec<_> = (0..40).map(|n| for_tier(format!("tier-{n}"))).collect();
    plans.extend_from_slice(others);
    let options = Options::new(Arc::new(NoContext), budget);
    let (set, request) = (set_of(&plans, &[]), request(&pod(), json!({})));
    admit_now(&set, plans[0].phase, &request, &options)
}

fn labelling(mode: &str) -> Plan {
    in_mode(
        forcing("label", "metadata.labels.tier", json!("tier-7")),
        mode,
    )
}

/// Its first run outlasts a review of [`SHORT`].
fn dawdling() -> Plan {
    let slow = mutator("slow", |_| {
        std::thread::sleep(SHORT);
        ALLOW
    });
    in_mode(slow, "audit")
}

const SHORT: Duration = Duration::from_secs(1);

#[test]
fn a_shadow_mutators_label_brings_in_a_validator() {
    let checking = |name: &str| requiring(name, "spec.subdomain");
    let outcome = among_many_by_label(checking, &[labelling("warn")], SHORT * 600);
    assert!(outcome.is_allowed());
    let expected = ["tier-7: would deny: it is missing"];
    assert_eq!(texts(&outcome.warnings), expected);
}

#[test]
fn a_slow_simulation_takes_no_time_from_what_is_enforced() {
    let enforced = forcing("enforced", "spec.hostname", json!("web"));
    let plans = [enforced, labelling("audit"), dawdling()];
    let outcome = among_many_by_label(|name| mutator(name, |_| ALLOW), &plans, SHORT);
    assert!(outcome.is_allowed());
    assert_eq!(object(&outcome)["spec"]["hostname"], "web");
}

#[test]
fn a_slow_audit_mutator_takes_no_time_from_a_warning_validator() {
    let plans = [
        in_mode(validator("fine", |_| ALLOW), "warn"),
        labelling("warn"),
        dawdling(),
    ];
    let outcome = among_many_by_label(|name| validator(name, |_| ALLOW), &plans, SHORT);
    assert!(outcome.is_allowed() && outcome.warnings.is_empty());
}

#[test]
fn only_what_a_simulation_adds_gets_the_api_servers_defaults() {
    let looking = validator("look", |guest| {
        let spec = guest.get(&at("spec"));
        let containers = spec["containers"].as_array().unwrap().iter();
        let policies: Vec<_> = containers.map(|it| &it["imagePullPolicy"]).collect();
        guest.deny(&json!([policies, spec["volumes"]]).to_string())
    });
    let sidecar = sidecar_if_absent("sidecar", "spec.containers", "proxy", None);
    let outcome = mutate(
        &[in_mode(looking, "warn"), in_mode(sidecar, "warn")],
        &pod(),
    );
    let expected = [r#"look: would deny: [[null,"Always"],null]"#];
    assert_eq!(texts(&outcome.warnings), expected);
}

#[test]
fn an_audit_mutator_may_undo_a_warning_one() {
    let undoing = mutator("undo", |guest| {
        guest.edit(&at("spec.hostname"), Edit::Remove)
    });
    let plans = [
        in_mode(requiring("check", "spec.hostname"), "audit"),
        in_mode(forcing("set", "spec.hostname", json!("web")), "warn"),
        in_mode(undoing.priority(1), "audit"),
    ];
    let expected = [(Mode::Audit, vec!["check: it is missing".to_owned()])];
    assert_eq!(shadow_denials(&mutate(&plans, &pod())), expected);
}

#[test]
fn a_shadow_policy_that_fails_denies_nothing() {
    let outcome = mutate(
        &[
            in_mode(mutator("new", |_| trap()), "warn"),
            registry_rewrite("mirror"),
        ],
        &pod(),
    );
    assert!(outcome.is_allowed() && !outcome.patch.is_empty());
    assert_eq!(texts(&outcome.warnings), ["new: would fail: it crashed"]);
}

#[test]
fn a_shadow_policy_with_nothing_to_do_reports_nothing() {
    let outcome = mutate(
        &[
            in_mode(registry_rewrite("a-new"), "warn"),
            registry_rewrite("b-old"),
        ],
        &pod(),
    );
    assert!(outcome.shadows.is_empty() && outcome.warnings.is_empty());
}
