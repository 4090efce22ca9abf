//! The deepest, widest and longest objects, through merging, CEL, the patch and every output. Work
//! that grew faster than the object would pass the policies' time limit, or never end.

use serde_json::{Value, json};
use wasmit_testkit::sizes::{LargePod, patient_policy, pod_with};

use crate::support::Project;

fn project(pod: &LargePod) -> Project {
    let policies = LargePod::merging() + &pod.evaluating();
    Project::new(&[("p.json", &policies), ("pod.json", &pod.manifest())])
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
    let project = project(&LargePod::deep(10_000));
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
    let project = project(&LargePod::wide(200_000));
    assert_every_output_has(&project, &["run", "explain"], "200001");
}

#[test]
fn twenty_seven_mebibytes_pass_through_every_feature() {
    let project = project(&LargePod::long(27 << 20));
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
        patient_policy(name, "builtin:containers", settings, mode)
    };
    let first = json!({"op": "add", "path": "/spec/containers/0", "value": {"name": "first"}});
    let policies = [
        forcing("a", "enforce"),
        forcing("b", "enforce"),
        forcing("c", "warn"),
        patient_policy(
            "d",
            "builtin:patch",
            json!({"jsonPatch": [first]}),
            "enforce",
        ),
    ];
    let project = Project::new(&[
        ("p.json", &policies.concat()),
        ("pod.json", &pod_with(&containers("new-"), "0")),
        ("old.json", &pod_with(&containers("old-"), "0")),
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
        let pod = LargePod {
            check: expression,
            ..LargePod::wide(0)
        };
        let output = project(&pod).run("run -p p.json pod.json");
        assert!(output.exits(2).stderr.contains("limit of 96 exceeded"));
    }
}
