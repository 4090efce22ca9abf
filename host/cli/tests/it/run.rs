//! `wasmit run`: its output forms, exit codes and use in a pipeline.

use std::io::Read;
use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::{Value, json};
use wasmit_testkit::recorded_review;

use crate::fixtures::{DEPLOYMENT, POD, cel, guest, patch, patch_on, rules, team};
use crate::support::{Output, Project};

/// Labels every pod, and refuses those named `bad`.
fn project() -> Project {
    let refusal = cel(
        &rules("pods", "CREATE"),
        "names",
        "object.metadata.name != 'bad'",
        "pick another name",
    );
    let both = format!("{}---\n{POD}", POD.replace("web", "bad"));
    Project::new(&[
        ("p.yaml", &(team("team", "shop", "") + &refusal)),
        ("pod.yaml", POD),
        ("both.yaml", &both),
    ])
}

fn many_pods(count: usize) -> String {
    (0..count)
        .map(|number| format!("---\n{}", POD.replace("web", &format!("web-{number}"))))
        .collect()
}

#[test]
fn every_form_shows_only_what_policies_changed_and_leaves_out_a_denied_object() {
    let project = project();
    for form in ["diff", "yaml", "json", "patch", "review"] {
        assert_snapshot!(
            format!("form_{form}"),
            project.run(&format!("run -p p.yaml -o {form} both.yaml"))
        );
    }
}

#[test]
fn the_diff_is_coloured_only_on_request_in_a_pipe_and_never_under_no_color() {
    let project = project();
    let is_coloured = |variables: &[(&str, &str)]| {
        let output = Output::of(
            project
                .command("run -p p.yaml pod.yaml")
                .envs(variables.iter().copied()),
        );
        output.exits(0).stdout.contains("\x1b[32m+")
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_workload_is_admitted_as_its_pod_too() {
    let project = project();
    project.write("deployment.yaml", DEPLOYMENT);
    assert_snapshot!("workload", project.run("run -p p.yaml deployment.yaml"));
    project.write(
        "no.yaml",
        cel(&rules("pods", "CREATE"), "no-pods", "false", "not today"),
    );
    assert_snapshot!(
        "workload_denied",
        project.run("run -p no.yaml -o yaml deployment.yaml")
    );
}

#[test]
fn an_edit_to_the_token_mount_does_not_leak_it_into_the_manifest() {
    let mount =
        "{mountPath: /var/run/secrets/kubernetes.io/serviceaccount, mountPropagation: None}";
    let settings = format!(
        "merge: {{spec: {{containers: [{{name: app, tty: true, volumeMounts: [{mount}]}}]}}}}"
    );
    let project = Project::new(&[
        ("p.yaml", &patch("mounts", &settings, "")),
        ("pod.yaml", POD),
    ]);
    let pod = project
        .run("run -p p.yaml -o json pod.yaml")
        .exits(0)
        .json();
    assert_eq!(
        pod["spec"],
        json!({"containers": [{"name": "app", "image": "nginx:1.27", "tty": true}]})
    );
}

#[test]
fn standard_input_and_lists_are_read() {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}},
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bad"}},
    ]});
    assert_snapshot!(Output::with_input(
        &mut project().command("run -p p.yaml -n shop -"),
        &list.to_string()
    ));
}

#[test]
fn the_items_of_a_typed_list_need_no_type_of_their_own() {
    let list =
        json!({"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"name": "bad"}}]});
    let project = project();
    let mut command = project.command("run -p p.yaml -n shop -");
    let output = Output::with_input(&mut command, &list.to_string()).exits(1);
    assert!(output.stderr.contains("denied: Pod shop/bad"), "{output}");
}

#[test]
fn a_review_or_a_bare_request_is_admitted_as_it_is() {
    let project = project();
    let review = recorded_review("pod-small-create");
    let mut expected = review["request"]["object"].clone();
    expected["metadata"]["labels"] = json!({"team": "shop"});
    for input in [&review, &review["request"]] {
        project.write("input.json", input.to_string());
        assert_eq!(
            project
                .run("run -p p.yaml -o json input.json")
                .exits(0)
                .json(),
            expected
        );
        let reply = project
            .run("run -p p.yaml -o review input.json")
            .exits(0)
            .json();
        assert_eq!(reply["response"]["uid"], review["request"]["uid"]);
    }
}

#[test]
fn a_summary_says_when_nothing_matched() {
    let project = project();
    project.write(
        "map.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}",
    );
    assert_snapshot!(project.run("run -p p.yaml map.yaml"));
}

#[test]
fn bad_input_exits_2_with_its_place_and_prints_no_object() {
    let project = project();
    project.write("broken.yaml", format!("{POD}---\nkind: [Pod\n"));
    project.write("values.yaml", "# for Helm\nreplicas: 3\n");
    project.write("empty.yaml", "# nothing\n---\n");
    let runs = [
        "broken.yaml",
        "values.yaml",
        "empty.yaml",
        "missing.yaml",
        "pod.yaml --old values.yaml",
    ];
    let mut messages = String::new();
    for arguments in runs {
        let output = project
            .run(&format!("run -p p.yaml -o yaml {arguments}"))
            .exits(2);
        assert_eq!(output.stdout, "");
        messages += &output.stderr;
    }
    messages += &project.run("run -p pod.yaml pod.yaml").exits(2).stderr;
    assert_snapshot!(messages);
}

#[test]
fn a_kind_that_no_cluster_serves_is_an_error_and_a_custom_one_is_not() {
    let project = project();
    let run = |manifest: String| {
        project.write("input.yaml", manifest);
        project.run("run -p p.yaml input.yaml")
    };
    assert_eq!(
        run(POD.replace("Pod", "pod")).exits(2).stderr,
        "error: input.yaml:2:1: Kubernetes has no kind \"pod\" in \"v1\"; did you mean \"Pod\"?\n"
    );
    assert_eq!(
        run(DEPLOYMENT.replace("apps/v1", "v1")).exits(2).stderr,
        "error: input.yaml:1:1: Kubernetes has no kind \"Deployment\" in \"v1\"; did you mean \"apps/v1\"?\n"
    );
    run(POD.replace("v1", "example.com/v1")).exits(0);
}

#[test]
fn a_kind_that_looks_like_a_slip_passes_wherever_its_definition_is_supplied() {
    let project = project();
    project.write(
        "event.yaml",
        "apiVersion: events.k0s.io/v1\nkind: Event\nmetadata: {name: a}\n",
    );
    project.write(
        "crd.yaml",
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: events.events.k0s.io}\n\
         spec: {group: events.k0s.io, names: {kind: Event, plural: events}}\n",
    );
    let refusal = "Kubernetes has no kind \"Event\" in \"events.k0s.io/v1\"; did you mean \"events.k8s.io/v1\"? \
        If it is a custom resource, supply its CustomResourceDefinition as context.\n";
    let run = |more| project.run(&format!("run -p p.yaml event.yaml {more}"));
    assert_eq!(
        run("").exits(2).stderr,
        format!("error: event.yaml:1: {refusal}")
    );
    run("crd.yaml").exits(0);
    run("--context crd.yaml --old event.yaml").exits(0);

    let test = |context| {
        let head = "apiVersion: wasmit.dev/v1alpha1\nkind: TestSuite\npolicies: [p.yaml]";
        let case = format!("{{name: a, object: event.yaml, context: [{context}]}}");
        project.write("a.test.yaml", format!("{head}\ncases: [{case}]\n"));
        project.run("test")
    };
    assert!(test("").exits(2).stderr.ends_with(refusal));
    test("crd.yaml").exits(0);
}

#[test]
fn what_a_policy_prints_and_says_is_named_and_escaped() {
    let policies = guest(
        "noisy",
        r#"behavior: panic, text: "a\e[2Jb\nc""#,
        "failurePolicy: Ignore",
    ) + &guest(
        "stern",
        r#"behavior: deny, phase: validate, text: "no\e]0;x\a\nerror: forged""#,
        "",
    );
    let project = Project::new(&[("p.yaml", &policies), ("pod.yaml", POD)]);
    let output = Output::of(
        project
            .command("run -p p.yaml pod.yaml")
            .env("CLICOLOR_FORCE", "1"),
    )
    .exits(1);
    assert!(
        output
            .stderr
            .lines()
            .any(|line| line.contains("[noisy]") && line.contains("[2Jb")),
        "{output}"
    );
    for raw in ["\x1b[2J", "\x1b]", "\x07", "\nerror: forged"] {
        assert!(!output.stderr.contains(raw), "{raw:?} in {output}");
    }
}

#[test]
fn the_diff_hides_a_secrets_values() {
    let policy = patch_on(
        &rules("secrets", "CREATE"),
        "rotate",
        "merge: {data: {token: bmV3}}",
        "",
    );
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: api}, data: {token: b2xk}, stringData: {pin: hunter2}}";
    assert_snapshot!(
        Project::new(&[("p.yaml", &policy), ("s.yaml", secret)]).run("run -p p.yaml s.yaml")
    );
}

#[test]
fn thousands_of_objects_come_out_in_the_order_that_they_went_in() {
    let project = project();
    project.write("many.yaml", many_pods(10_000));
    let output = project.run("run -p p.yaml -o json many.yaml").exits(0);
    assert_eq!(output.stderr, "10000 objects: 10000 changed\n");
    let objects = serde_json::Deserializer::from_str(&output.stdout).into_iter::<Value>();
    let names: Vec<_> = objects
        .map(|object| object.unwrap()["metadata"]["name"].clone())
        .collect();
    assert!(
        names
            == (0..10_000)
                .map(|number| json!(format!("web-{number}")))
                .collect::<Vec<_>>()
    );
}

#[test]
fn a_closed_pipe_is_quiet() {
    let project = project();
    project.write("many.yaml", many_pods(2_000));
    let mut command = project.command("run -p p.yaml -o json many.yaml");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _watch = wasmit_testkit::Cap::DEFAULT.watch(&child, format!("{command:?}"));
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &*output.stderr),
        (Some(141), &b""[..])
    );
}

#[test]
fn no_output_lets_an_objects_text_drive_the_terminal() {
    let pod = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
        "spec": {"containers": [{"name": "a\u001b[2J\u009b2J\u202e", "image": "nginx"}]}}"#;
    let project = Project::new(&[("pod.json", pod)]);
    for command in [
        "run",
        "run -o yaml",
        "run -o json",
        "run -o review",
        "explain",
        "explain -o json",
    ] {
        let mut command = project.command(&format!("{command} pod.json -p"));
        let policies = wasmit_testkit::repository().join("examples/standard-set");
        let output = Output::of(command.arg(policies)).exits(0).to_string();
        assert!(output.contains("2J"), "{output:?}");
        assert!(
            !output.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{output:?}"
        );
    }
}
