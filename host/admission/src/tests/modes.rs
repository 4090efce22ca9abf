//! Rule 8.

use serde_json::json;
use wasmit_api::Mode;

use super::catalog::*;
use super::support::*;
use crate::Outcome;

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

#[test]
fn a_shadow_mutators_label_brings_in_a_validator_which_sees_the_api_servers_defaults() {
    let selector = json!({"objectSelector": {"matchLabels": {"tier": "gold"}}});
    let plans = [
        in_mode(requiring("defaults", "spec.dnsPolicy"), "warn"),
        requiring("gold", "spec.subdomain").matching(selector),
        in_mode(
            forcing("new", "metadata.labels.tier", json!("gold")),
            "warn",
        ),
    ];
    let outcome = mutate(&plans, &pod());
    assert!(outcome.is_allowed());
    assert_eq!(
        texts(&outcome.warnings),
        ["gold: would deny: it is missing"]
    );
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
