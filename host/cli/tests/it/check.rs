//! `wasmit check`: a faulty policy for each kind of finding.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::fixtures::{DEPLOYMENT, cel, guest, patch, patch_on, policy, rules, team};
use crate::support::{Output, Project, library_examples, wasmit};

fn check(policies: &str) -> Output {
    Project::new(&[("p.yaml", policies)]).run("check -p p.yaml")
}

#[track_caller]
fn only_failure(policies: &str) -> Value {
    let project = Project::new(&[("p.yaml", policies)]);
    let output = project.run("check -p p.yaml -o json").exits(1);
    let [finding]: [Value; 1] = serde_json::from_value(output.json()).expect(&output.stdout);
    assert_eq!(finding["kind"], "fails");
    finding
}

fn on_create() -> String {
    format!("match: {{{}}}", rules("pods", "CREATE"))
}

#[test]
fn the_librarys_examples_pass_and_every_policy_is_reached() {
    for folder in library_examples() {
        let output = Output::of(wasmit().args(["check", "-p"]).arg(&folder)).exits(0);
        assert_eq!(output.stderr, "", "{}", folder.display());
    }
}

#[test]
fn a_blind_appender_is_not_idempotent() {
    let settings = "behavior: append, path: [spec, containers, 0, args], value: --verbose";
    assert_snapshot!(check(&guest("appender", settings, &on_create())));
}

#[test]
fn two_defaults_of_equal_priority_depend_on_order() {
    let tier = |name, more| {
        patch(
            name,
            &format!("defaults: {{metadata: {{labels: {{tier: {name}}}}}}}"),
            more,
        )
    };
    assert_snapshot!(check(
        &(tier("gold", "") + &tier("silver", "") + &team("bystander", "shop", ""))
    ));
    check(&(tier("gold", "priority: 1") + &tier("silver", ""))).exits(0);
}

#[test]
fn a_value_of_the_wrong_type_fails_the_policy_that_wrote_it() {
    let label = check(&team("label", "true", "")).exits(1).stdout;
    assert!(
        label.contains("team is a boolean and has to be a string"),
        "{label}"
    );

    let container = |name, fields, more| {
        let merge = format!("merge: {{spec: {{containers: [{{name: proxy, {fields}}}]}}}}");
        patch(name, &merge, more)
    };
    let sidecar = container("sidecar", "image: envoy, resources: {limits: {cpu: 1}}", "");
    let port = container("port", "env: [{name: PORT, value: 80}]", "priority: 1");
    let report = check(&(sidecar + &port)).exits(1).stdout;
    assert!(report.starts_with("error: port: wrong type"), "{report}");
    assert!(report.ends_with("1 error, 0 warnings\n"), "{report}");
}

#[test]
fn a_field_that_kubernetes_lacks_is_a_warning() {
    let typo = patch(
        "typo",
        "defaults: {spec: {securitycontext: {runAsUser: 1}}}",
        "",
    );
    let report = check(&typo).exits(0).stdout;
    assert!(
        report.contains(r#"did you mean "securityContext"?"#),
        "{report}"
    );
}

#[test]
fn a_conflict_fails_only_if_names_decided_it() {
    assert_snapshot!(
        "by_name",
        check(&(team("a", "a", "") + &team("b", "b", "")))
    );
    assert_snapshot!(
        "by_priority",
        check(&(team("a", "a", "priority: 1") + &team("b", "b", "")))
    );
}

#[test]
fn policies_meet_where_all_of_their_selectors_match_and_in_any_mode() {
    let selecting = |name, selector, more| {
        let settings = format!("merge: {{metadata: {{labels: {{team: {name}}}}}}}");
        patch_on(
            &format!("{}, {selector}", rules("pods", "CREATE")),
            name,
            &settings,
            more,
        )
    };
    let policies = selecting("a", "objectSelector: {matchLabels: {tier: gold}}", "")
        + &selecting(
            "b",
            "namespaces: [shop-*], namespaceSelector: {matchLabels: {env: live}}",
            "mode: audit",
        );
    assert_snapshot!(check(&policies));
}

#[test]
fn writing_back_a_whole_value_drops_fields() {
    assert_snapshot!(
        "container",
        check(&guest("typed", "behavior: drop-fields", &on_create()))
    );
    let settings = "behavior: set, path: [spec, imagePullSecrets], value: [{name: ours}]";
    assert_snapshot!("list", check(&guest("overwriter", settings, &on_create())));
}

#[test]
fn a_trap_on_a_sparse_object_is_found_even_under_ignore() {
    let output = check(&guest(
        "optimist",
        "behavior: assume-labels",
        "failurePolicy: Ignore",
    ))
    .exits(1);
    assert!(
        output.stdout.starts_with("error: optimist: fails\n  trap:"),
        "{output}"
    );
}

#[test]
fn a_policy_that_fails_only_on_a_debug_container_is_found() {
    let careless = "!has(object.spec.ephemeralContainers) || \
        object.spec.ephemeralContainers.all(it, !it.securityContext.privileged)";
    let matching = rules("pods, pods/ephemeralcontainers", "CREATE, UPDATE");
    let finding = only_failure(&cel(&matching, "debug", careless, "privileged"));
    assert_eq!(finding["scenario"], "debug");
}

#[test]
fn a_mutator_that_needs_a_name_fails_on_generate_name() {
    let settings = "path: /metadata/labels/instance, value: object.metadata.name";
    let spec = format!("module: 'builtin:set', settings: {{{settings}}}");
    let finding = only_failure(&policy("named", &format!("{spec}, {}", on_create())));
    let metadata = &finding["input"]["metadata"];
    assert_eq!(*metadata, json!({"generateName": "example-"}));
}

#[test]
fn refusing_or_breaking_an_update_is_found() {
    let frozen = "!has(object.metadata.annotations) || has(object.metadata.deletionTimestamp)";
    assert_snapshot!(
        "denied_update",
        check(&cel(
            &rules("configmaps", "UPDATE"),
            "frozen",
            frozen,
            "no annotations"
        ))
    );
    let block = "merge: {spec: {volumeMode: Block}}";
    assert_snapshot!(
        "immutable",
        check(&patch_on(
            &rules("persistentvolumeclaims", "CREATE, UPDATE"),
            "block",
            block,
            ""
        ))
    );
}

#[test]
fn trapping_a_finalizer_or_refusing_deletion_is_found() {
    let finalizer = "merge: {metadata: {finalizers: [example.com/hold]}}";
    assert_snapshot!(
        "finalizer",
        check(&patch_on(
            &rules("configmaps", "CREATE, UPDATE"),
            "hold",
            finalizer,
            ""
        ))
    );
    let refusing = |operations| {
        let matching = format!("match: {{{}}}", rules("configmaps", operations));
        check(&guest(
            "never",
            "behavior: deny, phase: validate, text: refused",
            &matching,
        ))
    };
    assert_snapshot!("finalizer_denied", refusing("CREATE, UPDATE"));
    assert_snapshot!("deletion", refusing("CREATE, DELETE"));
    assert!(
        refusing("DELETE")
            .exits(0)
            .stdout
            .starts_with("warning: never: blocks a deletion")
    );
}

#[test]
fn a_policy_that_needs_special_input_is_checked_on_the_users_files() {
    let condition = "matchConditions: [{name: web, expression: \"object.spec.containers[0].image == 'nginx:1.27'\"}]";
    let matching = format!("match: {{{}, {condition}}}", rules("pods", "CREATE"));
    let policy = guest(
        "rare",
        "behavior: append, path: [spec, containers, 0, args], value: x",
        &matching,
    );
    let project = Project::new(&[("p.yaml", &policy), ("deployment.yaml", DEPLOYMENT)]);
    assert!(
        project
            .run("check -p p.yaml")
            .exits(0)
            .stderr
            .contains("rare was not checked")
    );
    let findings = project
        .run("check -p p.yaml -o json deployment.yaml")
        .exits(1)
        .json();
    assert_eq!(
        (&findings[0]["kind"], &findings[0]["input"]["kind"]),
        (&"not-idempotent".into(), &"Pod".into())
    );
}
