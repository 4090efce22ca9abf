//! Policies in every language, made with `wasmit new` and built with the real toolchains in folders
//! outside the checkout.

mod conformance;
mod go;
mod projects;

use std::fs;
use std::sync::OnceLock;

use serde_json::json;
use wasmit_testkit::{Cluster, LANGUAGES, Server, repository, with_toolchains};

use crate::support::{Output, Project, binary};

#[test]
fn rust_conforms() {
    conformance::check("rust");
}

#[test]
fn c_conforms() {
    conformance::check("c");
}

#[test]
fn typescript_conforms() {
    conformance::check("typescript");
}

#[test]
fn go_conforms() {
    conformance::check("go");
}

#[test]
fn python_conforms() {
    conformance::check("python");
}

#[test]
fn a_new_project_in_plain_javascript_builds_and_passes_its_suite() {
    new_project("javascript");
}

#[tokio::test]
async fn a_chain_with_a_policy_in_each_language_mutates_a_pod_through_an_api_server() {
    let policies = Project::new(&[]);
    // From the last, so that this builds what the other tests have not yet begun.
    for (priority, language) in LANGUAGES.into_iter().enumerate().rev() {
        policies.write(&format!("{language}.wasm"), conformance_module(language));
        let settings = json!({"greeting": language, "owners": []});
        let policy = json!({
            "apiVersion": "wasmit.dev/v1alpha1",
            "kind": "WasmPolicy",
            "metadata": {"name": language},
            "spec": {"module": format!("{language}.wasm"), "priority": priority, "settings": settings},
        });
        policies.write(&format!("{language}.json"), policy.to_string());
    }
    let cluster = Cluster::start().await;
    let server = Server::start(binary(), ["-p".into(), policies.path("")]).await;
    cluster.register(&server.mutating()).await;
    cluster.create_namespace("shop", json!({})).await;

    let create = "create --namespace=shop --as=sign --as-group=system:masters --output=json -f";
    let pod = repository().join("examples/pod.yaml");
    let pod = Output::of(cluster.kubectl().args(create.split(' ')).arg(pod))
        .exits(0)
        .json();
    let signatures = LANGUAGES.map(|language| json!({"name": language, "value": "signed"}));
    assert_eq!(pod["spec"]["containers"][0]["env"], json!(signatures));
}

/// A new project in the folder `starter`, once it has built and passed its own suite.
fn new_project(language: &str) -> Project {
    let project = Project::new(&[]);
    project
        .run(&format!("new --lang {language} starter"))
        .exits(0);
    build(&project).exits(0);
    let suite = project.run("test starter").exits(0);
    assert!(suite.stdout.contains("3 passed"), "{suite}");
    project
}

fn build(project: &Project) -> Output {
    Output::of(with_toolchains(&mut project.command("build starter")))
}

/// The language's conformance policy, built once, in place of a new project's source.
fn conformance_module(language: &str) -> &'static [u8] {
    static MODULES: [OnceLock<Vec<u8>>; LANGUAGES.len()] = [const { OnceLock::new() }; _];
    let index = LANGUAGES.iter().position(|it| *it == language).unwrap();
    MODULES[index].get_or_init(|| {
        let project = new_project(language);
        let folder = if language == "go" {
            "starter"
        } else {
            "starter/src"
        };
        for (name, text) in conformance::files(language) {
            project.write(&format!("{folder}/{name}"), text);
        }
        build(&project).exits(0);
        fs::read(project.path("starter/policy.wasm")).unwrap()
    })
}
