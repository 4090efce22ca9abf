//! The command line says what a real API server then does.

use std::path::Path;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wasmit_admission::PolicySet;
use wasmit_harness::{Catalog, Client, FileContext, Simulator, Submission, read_objects};
use wasmit_testkit::{Cluster, ScriptedWebhook, Server, repository};

use crate::fixtures::{DEPLOYMENT, POD, patch};
use crate::support::{Output, Project, binary, library_examples};

#[tokio::test(flavor = "multi_thread")]
async fn run_and_a_server_side_dry_run_agree_on_the_librarys_examples() {
    let cluster = Cluster::start().await;
    let (workloads, context) = example_objects();
    let project = Project::new(&[
        ("input.json", &lines(&workloads)),
        ("context.json", &lines(&context)),
    ]);
    let (mut changed, mut denied) = (0, 0);
    for folder in library_examples() {
        let mut command = project.command("run -o review --context context.json input.json -p");
        let predicted = Output::of(command.arg(&folder));
        assert_eq!(
            predicted.stdout.lines().count(),
            workloads.len(),
            "{predicted}"
        );
        // With no webhook yet, the API server adds its own fields to each predicted object.
        let mut expected = Vec::new();
        for (manifest, reply) in workloads.iter().zip(predicted.stdout.lines()) {
            let object = apply_reply(manifest, reply);
            changed += usize::from(object.as_ref().is_some_and(|object| object != manifest));
            denied += usize::from(object.is_none());
            expected.push(match object {
                Some(object) => Some(settled(cluster.dry_run("default", &object).await.object())),
                None => None,
            });
        }
        let context = project.path("context.json");
        let server = Server::start(
            binary(),
            [Path::new("-p"), &folder, Path::new("--context"), &context],
        )
        .await;
        let webhooks = [server.mutating(), server.validating()];
        futures::future::join_all(webhooks.iter().map(|webhook| cluster.register(webhook))).await;
        for (manifest, expected) in workloads.iter().zip(expected) {
            assert_eq!(
                admit(&cluster, manifest).await,
                expected,
                "{} on {manifest}",
                folder.display()
            );
        }
        futures::future::join_all(webhooks.iter().map(|webhook| cluster.unregister(webhook))).await;
    }
    assert!(
        changed > 20 && denied > 20,
        "only {changed} were changed and {denied} denied"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn policies_see_the_resources_and_defaults_that_a_webhook_sees() {
    let cluster = Cluster::start().await;
    let discovery = Output::of(cluster.kubectl().args(["api-resources", "--no-headers"])).exits(0);
    for row in discovery.stdout.lines() {
        let [plural, .., api_version, is_namespaced, kind] =
            row.split_whitespace().collect::<Vec<_>>()[..]
        else {
            panic!("{row}");
        };
        let resource =
            Catalog::default().by_kind(api_version.split_once('/').map_or("", |it| it.0), kind);
        assert_eq!(
            (&*resource.plural, resource.is_namespaced),
            (plural, is_namespaced == "true")
        );
        let manifest = json!({"apiVersion": api_version, "kind": kind}).to_string();
        let project = Project::new(&[("served.json", &manifest)]);
        read_objects(&[project.path("served.json")]).unwrap();
    }

    let seen = Arc::new(Mutex::new(Value::Null));
    let record = seen.clone();
    let webhook = ScriptedWebhook::start(move |request| {
        *record.lock().unwrap() = request["object"].clone();
        json!([])
    });
    let webhook = webhook.await;
    cluster.register(&webhook.mutating("recorder")).await;
    let simulator = Simulator::new(
        Arc::new(PolicySet::new(vec![], vec![])),
        FileContext::default(),
    );
    let mut misses = Vec::new();
    for manifest in read_objects(&[repository().join("testdata/defaults.yaml")]).unwrap() {
        cluster.dry_run("default", &json!(manifest)).await.object();
        let prediction = simulator
            .predict(&Submission::create(manifest, Client::default()))
            .await
            .unwrap();
        let [predicted, actual] = [
            json!(prediction.object.request.object),
            seen.lock().unwrap().clone(),
        ];
        let kind = actual["kind"].clone();
        let missed = json_patch::diff(&stable(predicted), &stable(actual));
        misses.extend(
            missed
                .iter()
                .map(|operation| format!("{kind}: {operation}")),
        );
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[tokio::test]
async fn kubectl_applies_the_yaml_and_its_strings_stay_strings() {
    let cluster = Cluster::start().await;
    let labels = json!({"a": "yes", "b": "0400", "c": "1e3", "d": "null", "e": ""});
    let policy = patch(
        "labels",
        &format!("merge: {{metadata: {{labels: {labels}}}}}"),
        "",
    );
    let project = Project::new(&[
        ("p.yaml", &policy),
        ("all.yaml", &format!("{POD}---\n{DEPLOYMENT}")),
    ]);
    let yaml = project
        .run("run -p p.yaml -o yaml all.yaml")
        .exits(0)
        .stdout;
    let mut apply = cluster.kubectl();
    let applied = Output::with_input(apply.args(["apply", "-o", "json", "-f", "-"]), &yaml)
        .exits(0)
        .json();
    assert_eq!(applied["items"][0]["metadata"]["labels"], labels);
    assert_eq!(applied["items"][1]["kind"], "Deployment");
}

/// Every Pod and workload among the examples, and the other objects, all in `default`.
fn example_objects() -> (Vec<Value>, Vec<Value>) {
    let files = library_examples()
        .into_iter()
        .chain([repository().join("examples/pod.yaml")]);
    let objects = read_objects(&Vec::from_iter(files))
        .unwrap()
        .into_iter()
        .map(|object| json!(object));
    let objects = objects
        .filter(|object| object["apiVersion"] != "wasmit.dev/v1alpha1")
        .map(|mut object| {
            let key = if object["kind"] == "Namespace" {
                "name"
            } else {
                "namespace"
            };
            object["metadata"][key] = json!("default");
            object
        });
    objects.partition(|object| object["kind"] == "Pod" || object["kind"] == "Deployment")
}

fn lines(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("{object}\n")).collect()
}

/// None for a denial.
fn apply_reply(manifest: &Value, reply: &str) -> Option<Value> {
    let response = serde_json::from_str::<Value>(reply).unwrap()["response"].take();
    let mut object = manifest.clone();
    if let Some(patch) = response["patch"].as_str() {
        let patch: json_patch::Patch =
            serde_json::from_slice(&BASE64_STANDARD.decode(patch).unwrap()).unwrap();
        json_patch::patch(&mut object, &patch).unwrap();
    }
    (response["allowed"] == true).then_some(object)
}

/// None if wasmit refuses the object, or the Pod of a Deployment.
async fn admit(cluster: &Cluster, manifest: &Value) -> Option<Value> {
    let dry_run = async |object: &Value| {
        let response = cluster.dry_run("default", object).await;
        assert!(
            response.is_success() || response.refusal().contains("denied the request"),
            "{}",
            response.text()
        );
        response.is_success().then(|| response.object())
    };
    let admitted = dry_run(manifest).await?;
    if let Some(template) = admitted["spec"].get("template") {
        let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": template["metadata"], "spec": template["spec"]});
        pod["metadata"]["generateName"] = json!("web-");
        dry_run(&pod).await?;
    }
    Some(settled(admitted))
}

/// Without what differs from one request to the next.
fn stable(mut object: Value) -> Value {
    object.as_object_mut().unwrap().remove("status");
    for key in ["uid", "creationTimestamp", "managedFields"] {
        object["metadata"].as_object_mut().unwrap().remove(key);
    }
    let token_volume = regex::Regex::new("kube-api-access-[a-z0-9]+").unwrap();
    serde_json::from_str(&token_volume.replace_all(&object.to_string(), "kube-api-access")).unwrap()
}

/// Also with the API server's own list items last. It appends them before the webhook's items in
/// one dry run, and after them in the other.
fn settled(object: Value) -> Value {
    fn sort(value: &mut Value) {
        let is_servers = |item: &Value| {
            item["name"] == "kube-api-access"
                || item["key"]
                    .as_str()
                    .is_some_and(|it| it.starts_with("node.kubernetes.io/"))
        };
        match value {
            Value::Object(map) => map.values_mut().for_each(sort),
            Value::Array(items) => {
                items.sort_by_key(is_servers);
                items.iter_mut().for_each(sort);
            }
            _ => {}
        }
    }
    let mut object = stable(object);
    sort(&mut object);
    object
}
