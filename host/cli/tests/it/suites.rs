//! `wasmit test`, and the repository's own suites.

use insta::assert_snapshot;

use crate::fixtures::{POD, cel, guest, rules, team};
use crate::support::{Output, Project, wasmit};

const HEAD: &str = "apiVersion: wasmit.dev/v1alpha1\nkind: TestSuite\npolicies: [policies]\n";

fn project(cases: &str) -> Project {
    let is_named_well = cel(
        &rules("pods", "CREATE"),
        "names",
        "object.metadata.name != 'bad'",
        "pick another name",
    );
    Project::new(&[
        ("policies/team.yaml", &team("team", "shop", "")),
        ("policies/names.yaml", &is_named_well),
        ("counter.yaml", &guest("counter", "behavior: counter", "")),
        ("pod.yaml", POD),
        ("bad.yaml", &POD.replace("web", "bad")),
        ("a.test.yaml", &format!("{HEAD}{cases}")),
    ])
}

const WRONG: &str = "\
# Every case here is wrong.
cases:
  - name: object   # an input file as the expectation
    object: pod.yaml
    expect:
      # Still here.
      object: pod.yaml

  - name: patch
    object: pod.yaml
    expect:
      patch: [{op: add, path: /metadata/labels, value: {team: other}}]

  - name: admitted
    object: bad.yaml
    expect: {patch: []}

  - name: denied
    object: pod.yaml
    expect:
      denied: pick another

  - name: message
    object: bad.yaml
    expect:
      denied: something else

  - name: warnings
    policies: [counter.yaml]
    object: pod.yaml
    expect:
      warnings: [missing]

  - name: file
    object: pod.yaml
    expect:
      object: expected.yaml
";

#[test]
fn every_suite_in_the_repository_passes() {
    Output::of(wasmit().args(["test", "policies", "examples"])).exits(0);
}

#[test]
fn each_kind_of_failure_says_what_differs() {
    assert_snapshot!(project(WRONG).run("test"));
}

#[test]
fn update_writes_the_expectations_and_keeps_the_rest() {
    let project = project(&format!(
        "{WRONG}\n  - name: new\n    object: bad.yaml\n# The end.\n"
    ));
    assert!(
        project
            .run("test --update")
            .exits(0)
            .stdout
            .ends_with("0 passed, 0 failed, 8 updated\n")
    );
    let updated = project.read("a.test.yaml");
    assert_snapshot!(updated);
    assert_eq!(project.read("pod.yaml"), POD);
    assert!(project.read("expected.yaml").contains("team: shop"));
    assert!(
        project
            .run("test --update")
            .exits(0)
            .stdout
            .ends_with("8 passed, 0 failed, 0 updated\n")
    );
    assert_eq!(project.read("a.test.yaml"), updated);
}

#[test]
fn update_tells_of_every_file_that_it_wrote_before_a_case_that_cannot_run() {
    let project = project(
        "cases:
  - {name: new, object: pod.yaml}
  - {name: file, object: pod.yaml, expect: {object: expected.yaml}}
  - {name: slip, object: {apiVersion: v1, kind: pod}}",
    );
    let output = project.run("test --update").exits(2);
    let told = "\
FAIL a.test.yaml (2 cases)
  updated new (a.test.yaml)
  updated file (expected.yaml)
0 passed, 0 failed, 2 updated
";
    assert_eq!(output.stdout, told);
    let error = "error: a.test.yaml:7:5: slip: Kubernetes has no kind \"pod\"";
    assert!(output.stderr.starts_with(error), "{output}");
}

#[test]
fn update_tells_of_a_verdict_that_it_changed() {
    let project = project("cases: [{name: a, object: pod.yaml, expect: {denied: root}}]");
    let output = project.run("test --update").exits(0);
    assert!(output.stdout.contains("and it was admitted"), "{output}");
}

#[test]
fn a_natural_slip_in_a_suite_gets_advice() {
    let project = project("cases: [{name: a, object: pod.yaml, expect: {denied: true}}]");
    for (command, advice) in [
        ("test", "expected some of the denial's text"),
        ("test pod.yaml", "expected `kind: TestSuite`"),
    ] {
        let output = project.run(command).exits(2);
        assert!(output.stderr.contains(advice), "{output}");
    }
}

#[test]
fn update_writes_nothing_for_a_case_that_it_cannot_finish() {
    let project = project(
        "cases:
  - name: first
    object: pod.yaml
    expect: &shared
      warnings: [stale]
      object: expected.yaml
  - {name: second, object: pod.yaml, expect: {<<: *shared, object: other.yaml}}",
    );
    let output = project.run("test --update").exits(2);
    assert!(output.stderr.contains("update it by hand"), "{output}");
    assert!(!project.path("expected.yaml").exists());
}

#[test]
fn update_leaves_an_input_alone_however_its_path_is_spelt() {
    let project = project("cases: [{name: a, object: ./pod.yaml, expect: {object: pod.yaml}}]");
    project.run("test --update").exits(0);
    assert_eq!(project.read("pod.yaml"), POD);
    project.run("test").exits(0);
}

#[test]
fn a_filter_chooses_cases_and_must_choose_one() {
    let project = project("cases: [{name: good, object: pod.yaml}, {name: bad, object: bad.yaml}]");
    assert_snapshot!(project.run("test --filter good --verbose"));
    project.run("test --filter bad").exits(1);
    assert!(
        project
            .run("test --filter other")
            .exits(1)
            .stdout
            .contains("no case")
    );
}

#[test]
fn a_suite_without_cases_fails_and_a_folder_without_suites_is_an_error() {
    let project = project("cases: []");
    assert_snapshot!(project.run("test"));
    project.run("test policies").exits(2);
}

#[test]
fn a_suite_that_ends_in_yml_is_found_too() {
    let project = project("cases: [{name: good, object: pod.yaml}]");
    project.write(
        "b.test.yml",
        format!("{HEAD}cases: [{{name: bad, object: bad.yaml}}]"),
    );
    assert!(
        project
            .run("test")
            .exits(1)
            .stdout
            .contains("FAIL b.test.yml")
    );
}

#[test]
fn a_misspelt_field_is_refused_and_other_suites_still_run() {
    let project =
        project("cases:\n  - name: typo\n    object: pod.yaml\n    expect:\n      denyed: text\n");
    project.write(
        "b.test.yaml",
        format!("{HEAD}cases: [{{name: good, object: pod.yaml}}]"),
    );
    assert_snapshot!(project.run("test"));
}

#[test]
fn a_case_chooses_its_operation_and_its_user() {
    let expression =
        "request.operation + request.namespace + request.userInfo.username == 'DELETEshopdana'";
    let project = project(
        "cases:
  - {name: delete, policies: [who.yaml], old: pod.yaml, namespace: shop, user: dana}
  - {name: update, policies: [who.yaml], old: pod.yaml, object: pod.yaml, namespace: shop, user: dana, expect: {denied: other}}",
    );
    project.write(
        "who.yaml",
        cel(&rules("pods", "UPDATE, DELETE"), "who", expression, "other"),
    );
    project.run("test").exits(0);
}

#[test]
fn junit_lists_every_case() {
    let project =
        project("cases: [{name: <good>, object: pod.yaml}, {name: bad, object: bad.yaml}]");
    project.run("test --junit reports/out.xml").exits(1);
    let times = regex::Regex::new(r#" time="[\d.]+""#).unwrap();
    assert_snapshot!(times.replace_all(&project.read("reports/out.xml"), ""));
}
