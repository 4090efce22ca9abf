//! What the Rust SDK promises an author, shown through the test guest.

use serde_json::{Value, json};
use wasmit_testkit::test_guest;

use crate::support::{Output, Project};

#[test]
fn a_typed_edit_keeps_the_fields_that_the_type_lacks() {
    let pod = run(json!({"behavior": "typed-edit", "text": "/app"}))
        .exits(0)
        .json();
    let container = json!({"name": "app", "image": "nginx", "future": 1, "workingDir": "/app"});
    assert_eq!(pod["spec"]["containers"], json!([container]));
}

#[test]
fn a_panic_shows_its_message_and_source_line() {
    let output = run(json!({"behavior": "panic", "text": "out of cheese"})).exits(1);
    assert!(output.stderr.contains("out of cheese"), "{output}");
    assert!(
        output.stderr.contains("testdata/guests/src/lib.rs:"),
        "{output}"
    );
}

#[test]
fn an_unknown_setting_is_refused_though_the_struct_does_not_ask_for_that() {
    let output = run(json!({"behavior": "allow", "amuont": 1})).exits(2);
    assert!(output.stderr.contains("amuont"), "{output}");
}

fn run(settings: Value) -> Output {
    let policy = json!({
        "apiVersion": "wasmit.dev/v1alpha1",
        "kind": "WasmPolicy",
        "metadata": {"name": "guest"},
        "spec": {"module": test_guest(), "settings": settings},
    });
    let pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "web"},
        "spec": {"containers": [{"name": "app", "image": "nginx", "future": 1}]},
    });
    Project::new(&[
        ("policy.yaml", &policy.to_string()),
        ("pod.json", &pod.to_string()),
    ])
    .run("run -p policy.yaml -o json pod.json")
}
