//! `wasmit explain`.

use insta::assert_snapshot;

use crate::fixtures::{DEPLOYMENT, POD, cel, guest, patch, patch_on, rules, team};
use crate::support::Project;

/// A conflict, an outranked default, a failure, a mismatch, an exception and both soft modes.
fn eventful() -> Project {
    let tier = |name, tier, more| {
        patch(
            name,
            &format!("defaults: {{metadata: {{labels: {{tier: {tier}}}}}}}"),
            more,
        )
    };
    let exception = "---\n{apiVersion: wasmit.dev/v1alpha1, kind: WasmPolicyException, metadata: {name: migration},
        spec: {policies: [excused], reason: until the move is done}}\n";
    let policies = [
        team("team-a", "a", ""),
        team("team-b", "b", "priority: 5"),
        tier("tier-low", "bronze", ""),
        tier("tier-high", "gold", "priority: 9"),
        guest(
            "flaky",
            "behavior: error, text: out of ideas",
            "failurePolicy: Ignore",
        ),
        patch_on(
            &rules("services", "CREATE"),
            "services",
            "merge: {spec: {type: ClusterIP}}",
            "",
        ),
        team("excused", "c", ""),
        exception.to_owned(),
        patch("trial", "merge: {spec: {hostUsers: false}}", "mode: warn"),
        guest(
            "watcher",
            "behavior: deny, phase: validate, text: not yet",
            "mode: audit",
        ),
    ];
    Project::new(&[("p.yaml", &policies.concat()), ("pod.yaml", POD)])
}

#[test]
fn the_trace_shows_every_kind_of_event() {
    assert_snapshot!(eventful().run("explain -p p.yaml pod.yaml"));
}

#[test]
fn json_holds_the_same_trace() {
    let explanation = eventful()
        .run("explain -p p.yaml -o json pod.yaml")
        .exits(0)
        .json();
    let steps = explanation["mutate"].as_array().unwrap();
    for event in [
        "run",
        "conflict",
        "restart",
        "unmatched",
        "exempted",
        "simulation",
    ] {
        assert!(
            steps.iter().any(|step| step["event"] == event),
            "no {event} in {explanation:#}"
        );
    }
    assert!(
        steps
            .iter()
            .all(|step| step["event"] != "run" || step["microseconds"].is_u64())
    );
    assert_snapshot!(format!(
        "{:#}\n{:#}",
        explanation["fields"], explanation["notEnforced"]
    ));
}

#[test]
fn a_workload_is_followed_by_its_pod() {
    let policies =
        team("team", "shop", "") + &cel(&rules("pods", "CREATE"), "no-pods", "false", "not today");
    let project = Project::new(&[("p.yaml", &policies), ("deployment.yaml", DEPLOYMENT)]);
    assert_snapshot!(project.run("explain -p p.yaml deployment.yaml"));
}

#[test]
fn a_secrets_values_never_show() {
    let force = |name, value| {
        patch_on(
            &rules("secrets", "CREATE"),
            name,
            &format!("merge: {{data: {{token: {value}}}}}"),
            "",
        )
    };
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: api}, data: {token: SECRET00}}";
    let project = Project::new(&[
        (
            "p.yaml",
            &(force("a", "SECRET11") + &force("b", "SECRET22")),
        ),
        ("s.yaml", secret),
    ]);
    for command in [
        "explain",
        "explain -o json",
        "check",
        "check -o json",
        "run",
    ] {
        let output = project
            .run(&format!("{command} -p p.yaml s.yaml"))
            .to_string();
        assert!(
            output.contains("data.token") && !output.contains("SECRET"),
            "{output}"
        );
    }
}
