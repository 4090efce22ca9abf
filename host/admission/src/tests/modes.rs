//! Rule 8.

use serde_json::json;
use wasmit_api::Mode;

use super::catalog::*;
use super::support::*;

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
    let shadows: Vec<_> = outcome
        .shadows
        .iter()
        .map(|shadow| (shadow.mode, texts(&shadow.denials)))
        .collect();
    assert_eq!(
        shadows,
        [
            (Mode::Warn, vec!["loud: no".to_owned()]),
            (Mode::Audit, vec!["quiet: no".to_owned()])
        ]
    );
    assert_eq!(runs(&outcome), ["enforced", "loud", "quiet"]);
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
