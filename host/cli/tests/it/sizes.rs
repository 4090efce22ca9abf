//! The deepest, widest and longest objects, through merging, CEL, the patch and every output. Work
//! that grew faster than the object would pass the policies' time limit, or never end.

use serde_json::{Value, json};

use crate::support::Project;

fn policy(name: &str, module: &str, settings: Value, mode: &str) -> String {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE", "UPDATE"]});
    let limits = json!({"timeout": "30s", "memory": "256Mi"});
    let spec = json!({"module": module, "settings": settings, "match": {"rules": [rule]}, "limits": limits, "mode": mode});
    let manifest = json!({"apiVersion": "wasmit.dev/v1alpha1", "kind": "WasmPolicy", "metadata": {"name": name}, "spec": spec});
    format!("{manifest}\n")
}

fn pod(containers: &Value, extra: &str) -> String {
    let spec = format!(r#"{{"containers":{containers},"extra":{extra}}}"#);
    format!(r#"{{"apiVersion":"v1","kind":"Pod","metadata":{{"name":"web"}},"spec":{spec}}}"#)
}

/// Merges into `spec.extra`, copies the CEL value `copied`, and denies unless `check` holds.
fn project(extra: &str, copied: &str, check: &str) -> Project {
    let merge = json!({"merge": {"spec": {"extra": {"merged": true}}}});
    let copy = json!({"path": "/spec/copy", "value": copied});
    let validations = json!({"validations": [{"expression": check}]});
    let policies = [
        policy("a-merge", "builtin:patch", merge, "enforce"),
        policy("b-copy", "builtin:set", copy, "enforce"),
        policy("c-check", "builtin:cel", validations, "enforce"),
    ];
    let pod = pod(&json!([{"name": "app", "image": "nginx"}]), extra);
    Project::new(&[("p.json", &policies.concat()), ("pod.json", &pod)])
}

#[track_caller]
fn assert_every_output_has(project: &Project, commands: &[&str], part: &str) {
    for command in commands {
        let output = project.run(&format!("{command} -p p.json pod.json"));
        assert_eq!(output.code, 0, "{command}: {}", output.stderr);
        assert!(output.stdout.contains(part), "{command}");
    }
}

#[test]
fn ten_thousand_levels_pass_through_every_feature() {
    let deep = format!("{}7{}", r#"{"a":["#.repeat(4998), "]}".repeat(4998));
    let check = "object.spec.extra == object.spec.copy";
    let project = project(&deep, "object.spec.extra", check);
    let commands = [
        "run",
        "run -o yaml",
        "run -o json",
        "run -o patch",
        "explain",
        "explain -o json",
    ];
    assert_every_output_has(&project, &commands, "copy");
}

#[test]
fn two_hundred_thousand_keys_pass_through_every_feature() {
    let wide: Value = (0..200_000).map(|key| (format!("k{key}"), "v")).collect();
    let check = "object.spec.extra.all(key, key != '')";
    let project = project(&wide.to_string(), "size(object.spec.extra)", check);
    assert_every_output_has(&project, &["run", "explain"], "200001");
}

#[test]
fn twenty_seven_mebibytes_pass_through_every_feature() {
    let long = format!(r#"{{"text":"{}"}}"#, r"\u003c".repeat((27 << 20) / 6));
    let check = "object.spec.extra.text.endsWith('<')";
    let project = project(&long, "size(object.spec.extra.text)", check);
    assert_every_output_has(&project, &["run", "explain"], "4718592");
}

#[test]
fn thousands_of_containers_are_shifted_contested_and_updated() {
    const COUNT: usize = 8000;
    let containers = |prefix: &str| -> Value {
        let container = |number| json!({"name": format!("{prefix}{number}"), "image": "nginx"});
        (0..COUNT).map(container).collect()
    };
    let forcing = |name, mode| {
        let settings = json!({"merge": {"workingDir": name}});
        policy(name, "builtin:containers", settings, mode)
    };
    let first = json!({"op": "add", "path": "/spec/containers/0", "value": {"name": "first"}});
    let policies = [
        forcing("a", "enforce"),
        forcing("b", "enforce"),
        forcing("c", "warn"),
        policy(
            "d",
            "builtin:patch",
            json!({"jsonPatch": [first]}),
            "enforce",
        ),
    ];
    let project = Project::new(&[
        ("p.json", &policies.concat()),
        ("pod.json", &pod(&containers("new-"), "0")),
        ("old.json", &pod(&containers("old-"), "0")),
    ]);
    let output = project.run("run -o patch -p p.json --old old.json pod.json");
    let patch = output.exits(0).json();
    let operations = patch.as_array().unwrap().iter();
    assert_eq!(operations.filter(|it| it["value"] == "b").count(), COUNT);
}

#[test]
fn a_cel_expression_too_deep_for_the_stack_is_refused_at_load() {
    for expression in [
        "1+".repeat(8000) + "1",
        format!("object{}", ".a".repeat(8000)),
    ] {
        let output = project("{}", "1", &expression).run("run -p p.json pod.json");
        assert!(output.exits(2).stderr.contains("limit of 96 exceeded"));
    }
}
