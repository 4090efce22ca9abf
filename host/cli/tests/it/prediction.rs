//! The command line says what a real API server then does.

use std::path::Path;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wasmit_admission::PolicySet;
use wasmit_harness::{Catalog, Client, FileContext, Simulator, Submission, read_objects};
use wasmit_modules::manifest::{from_reader, to_yaml};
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
    let (mut changed, mut changed_pods, mut denied) = (0, 0, 0);
    for folder in library_examples() {
        let [predicted, diffs] = ["review", "diff"].map(|format| {
            let arguments = format!("run -o {format} --context context.json input.json -p");
            Output::of(project.command(&arguments).arg(&folder))
        });
        assert_eq!(
            predicted.stdout.lines().count(),
            workloads.len(),
            "{predicted}"
        );
        // With no webhook yet, the API server adds its own fields to each predicted object.
        let mut expected = Vec::new();
        for (line, (manifest, reply)) in (1..).zip(workloads.iter().zip(predicted.stdout.lines())) {
            let Some(object) = apply_reply(manifest, reply) else {
                denied += 1;
                expected.push(None);
                continue;
            };
            let pod = pod_of(&object).map(|pod| {
                let admitted = apply_diff(&pod, pod_diff(&diffs.stdout, line));
                changed_pods += usize::from(admitted != pod);
                admitted
            });
            changed += usize::from(object != *manifest);
            let mut objects = Vec::new();
            for object in [object].into_iter().chain(pod) {
                objects.push(
                    dry_run(&cluster, object)
                        .await
                        .expect("nothing denies it yet"),
                );
            }
            expected.push(Some(objects.into_iter().map(settled).collect()));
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
        changed > 20 && changed_pods > 10 && denied > 20,
        "only {changed} objects and {changed_pods} Deployments' Pods were changed, and {denied} denied"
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

/// The Pod that a Deployment's ReplicaSet creates, with the hash that `wasmit run` makes up.
fn pod_of(object: &Value) -> Option<Value> {
    const HASH: &str = "0000000000";
    let template = object["spec"].get("template")?;
    let owner = format!("{}-{HASH}", object["metadata"]["name"].as_str().unwrap());
    let mut metadata = json!({"generateName": format!("{owner}-")});
    for key in ["labels", "annotations"] {
        if let Some(inherited) = template["metadata"].get(key) {
            metadata[key] = inherited.clone();
        }
    }
    metadata["labels"]["pod-template-hash"] = json!(HASH);
    metadata["ownerReferences"] =
        json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": owner, "controller": true}]);
    Some(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}))
}

/// The hunks for the Pod of the object on a line of the input. Only the diff shows a Pod's changes.
fn pod_diff(diffs: &str, line: usize) -> impl Iterator<Item = &str> {
    let location = format!("(input.json:{line})");
    let lines = diffs.lines();
    lines
        .skip_while(move |it| !(it.starts_with("--- Pod of") && it.ends_with(&location)))
        .skip(2)
        .take_while(|it| !it.starts_with("--- "))
}

fn apply_diff<'a>(object: &Value, hunks: impl Iterator<Item = &'a str>) -> Value {
    let yaml = to_yaml(&wasmit_document::Value::parse(&object.to_string()).unwrap());
    let (before, mut after) = (Vec::from_iter(yaml.lines()), Vec::new());
    let mut next = 0;
    for line in hunks {
        match line.split_at(1) {
            ("@", header) => {
                let start: usize = header.split(['-', ',']).nth(1).unwrap().parse().unwrap();
                after.extend(&before[next..start - 1]);
                next = start - 1;
            }
            ("+", added) => after.push(added),
            (sign, text) => {
                assert_eq!(before[next], text, "the diff is not of\n{yaml}");
                after.extend((sign == " ").then_some(text));
                next += 1;
            }
        }
    }
    after.extend(&before[next..]);
    let after = after.join("\n") + "\n";
    let document = from_reader("diff", after.as_bytes()).next().unwrap();
    json!(document.unwrap().value)
}

/// The object, and then the Pod of a Deployment. None if wasmit refuses either.
async fn admit(cluster: &Cluster, manifest: &Value) -> Option<Vec<Value>> {
    let mut objects = vec![dry_run(cluster, manifest.clone()).await?];
    if let Some(pod) = pod_of(&objects[0]) {
        objects.push(dry_run(cluster, pod).await?);
    }
    Some(objects.into_iter().map(settled).collect())
}

/// None if wasmit refuses it.
async fn dry_run(cluster: &Cluster, mut object: Value) -> Option<Value> {
    if let Some(owner) = object.pointer_mut("/metadata/ownerReferences/0") {
        owner["uid"] = json!("required-but-not-looked-up");
    }
    let response = cluster.dry_run("default", &object).await;
    assert!(
        response.is_success() || response.refusal().contains("denied the request"),
        "{}",
        response.text()
    );
    response.is_success().then(|| response.object())
}

/// Without what differs from one request to the next.
fn stable(mut object: Value) -> Value {
    object.as_object_mut().unwrap().remove("status");
    for key in ["uid", "creationTimestamp", "managedFields"] {
        object["metadata"].as_object_mut().unwrap().remove(key);
    }
    if object["metadata"].get("generateName").is_some() {
        object["metadata"].as_object_mut().unwrap().remove("name");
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
