//! The suites in `guest-sdk/conformance`, and what a suite cannot express.

use std::fs;

use serde_json::{Value, json};
use wasmit_testkit::{recorded_review, repository};

use super::conformance_module;
use crate::support::Project;

pub fn check(language: &str) {
    let project = Project::new(&[]);
    project.write("policy.wasm", conformance_module(language));
    files("")
        .into_iter()
        .for_each(|(name, text)| project.write(&name, text));
    project.write(
        "pod.yaml",
        fs::read(repository().join("examples/pod.yaml")).unwrap(),
    );
    project.write(
        "large-pod.json",
        recorded_review("pod-large-create")["request"]["object"].to_string(),
    );

    project.run("test conformance.test.yaml").exits(0);
    if ["typescript", "python"].contains(&language) {
        project.run("test views.test.yaml").exits(0);
    }
    describes_itself(&project);
    helps_debugging(&project, language);
    draws_other_random_numbers_for_another_review(&project);
    refuses_bad_settings(&project);
}

/// The name and text of each file in a folder of `guest-sdk/conformance`.
pub fn files(folder: &str) -> Vec<(String, String)> {
    let entries = repository()
        .join("guest-sdk/conformance")
        .join(folder)
        .read_dir()
        .unwrap();
    let files = entries
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file());
    files
        .map(|file| {
            (
                file.file_name().into_string().unwrap(),
                fs::read_to_string(file.path()).unwrap(),
            )
        })
        .collect()
}

fn describes_itself(project: &Project) {
    let description = project.run("inspect -o json policy.wasm").exits(0).json();
    let of_rust_sdk = project
        .run("inspect -o json builtin:allowed-images")
        .exits(0)
        .json();
    assert_eq!(description["phases"], json!(["mutate", "validate"]));
    assert_eq!(description["rules"], of_rust_sdk["rules"]);
    assert_eq!(
        description["settingsSchema"]["properties"]["greeting"]["description"],
        "What to say."
    );
}

fn helps_debugging(project: &Project, language: &str) {
    let run_as = |user: &str| project.run(&format!("run -p policy.yaml --user {user} pod.yaml"));
    let printing = run_as("print").exits(0);
    assert!(
        printing.stderr.contains("[conformance] printed ✓\n"),
        "{printing}"
    );

    let denial = run_as("judge").exits(1);
    assert!(
        denial
            .stderr
            .contains("at spec.containers[name=web].image\n    at data.text"),
        "{denial}"
    );

    let line_of_crash = |(name, text): (String, String)| {
        let index = text.lines().position(|line| line.contains("\"boom\""))?;
        Some(format!("{name}:{}", index + 1))
    };
    let place = files(language).into_iter().find_map(line_of_crash).unwrap();
    let crash = run_as("crash").exits(1);
    let failure = crash
        .stderr
        .lines()
        .find(|line| line.contains("conformance failed"));
    assert!(
        failure.is_some_and(|line| line.contains("boom") && line.contains(&place)),
        "no {place} in {crash}"
    );
}

/// A snapshot must not fix the seed.
fn draws_other_random_numbers_for_another_review(project: &Project) {
    let draw = |uid: &str| {
        let mut review = recorded_review("pod-small-create");
        review["request"]["uid"] = uid.into();
        review["request"]["userInfo"]["username"] = "random".into();
        project.write("review.json", review.to_string());
        project
            .run("run -p policy.yaml -o json review.json")
            .exits(0)
            .json()["found"]
            .take()
    };
    assert_ne!(draw("one"), draw("another"));
}

fn refuses_bad_settings(project: &Project) {
    let refuses = |settings: Value, reason: &str| {
        let policy = json!({
            "apiVersion": "wasmit.dev/v1alpha1",
            "kind": "WasmPolicy",
            "metadata": {"name": "bad"},
            "spec": {"module": "policy.wasm", "settings": settings},
        });
        project.write("bad.json", policy.to_string());
        let output = project.run("run -p bad.json pod.yaml").exits(2);
        assert!(output.stderr.contains(reason), "{output}");
    };
    refuses(
        json!({"greeting": "", "owners": []}),
        "the greeting is empty",
    );
    refuses(json!({"owners": []}), "greeting");
    refuses(
        json!({"greeting": "hi", "owners": [{"teamNmae": "shop", "id": 1}]}),
        "teamNmae",
    );
}
