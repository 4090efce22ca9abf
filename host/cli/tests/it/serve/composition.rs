//! The chain's chief cases, with real components behind a real kube-apiserver.

use serde_json::json;
use wasmit_testkit::{Cluster, Method, ScriptedWebhook, eventually, repository};

use super::*;

fn example(path: &str) -> Vec<Value> {
    let documents =
        wasmit_modules::manifest::read(repository().join("examples").join(path)).unwrap();
    documents
        .map(|document| serde_json::to_value(document.unwrap().value).unwrap())
        .collect()
}

fn container_policy(name: &str, settings: Value, more: Value) -> Value {
    policy(name, "builtin:containers", settings, more)
}

fn user_default(name: &str, user: u32, priority: i32) -> Value {
    container_policy(
        name,
        json!({"defaults": {"securityContext": {"runAsUser": user}}}),
        json!({"priority": priority}),
    )
}

fn composed_policies() -> Vec<Value> {
    let guest = test_guest();
    let guest = guest.to_str().unwrap();
    let blind = json!({"behavior": "append", "path": ["spec", "initContainers"], "value": {"name": "blind", "image": "busybox"}});
    let declared =
        json!({"merge": {"spec": {"containers": [{"name": "logs", "image": "fluentd"}]}}});
    let on_label = json!({"match": {"objectSelector": {"matchLabels": {"team": "blue"}}}});
    let mut policies = vec![
        policy(
            "a-limit",
            guest,
            json!({"behavior": "double-limit"}),
            json!({}),
        ),
        // It panics until a later policy has given the pod a label.
        policy(
            "a-needs-labels",
            guest,
            json!({"behavior": "assume-labels"}),
            json!({}),
        ),
        policy("a-on-label", "builtin:patch", declared, on_label),
        policy("blind", guest, blind, json!({})),
        container_policy(
            "request",
            json!({"defaults": {"resources": {"requests": {"cpu": "100m"}}}}),
            json!({}),
        ),
        labeller("team-high", "blue", json!({"priority": 5})),
        labeller("team-low", "red", json!({})),
        user_default("user-high", 2000, 5),
        user_default("user-low", 1000, 0),
        container_policy(
            "trial",
            json!({"merge": {"workingDir": "/srv"}}),
            json!({"mode": "warn"}),
        ),
    ];
    policies.extend(example("composition/policies.yaml"));
    policies
}

fn containers(pod: &Value) -> Vec<&Value> {
    ["initContainers", "containers"]
        .iter()
        .filter_map(|list| pod["spec"][list].as_array())
        .flatten()
        .collect()
}

#[tokio::test]
async fn many_mutators_compose_and_reach_what_a_later_webhook_adds() {
    let project = project(&composed_policies());
    let (cluster, server) = tokio::join!(Cluster::start(), serve(&project, &[]));
    cluster.create_namespace("shop", json!({})).await;
    let called_once = server.mutating().with("reinvocationPolicy", "Never");
    cluster.register(&called_once).await;
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [{"name": "web", "image": "nginx"}]}});
    let assert_composed = |pod: &Value, names: &[&str]| {
        assert_eq!(
            containers(pod)
                .iter()
                .map(|container| &container["name"])
                .collect::<Vec<_>>(),
            names
        );
        assert_eq!(pod["metadata"]["labels"]["team"], "blue");
        for container in containers(pod) {
            assert_eq!(
                container["image"]
                    .as_str()
                    .unwrap()
                    .matches("mirror.example.com/")
                    .count(),
                1,
                "{container}"
            );
            assert_eq!(
                container["securityContext"],
                json!({"runAsNonRoot": true, "runAsUser": 2000})
            );
            assert_eq!(
                container["resources"],
                json!({"requests": {"cpu": "100m"}, "limits": {"cpu": "200m"}})
            );
            assert!(container.get("workingDir").is_none());
        }
    };

    let response = cluster.dry_run("shop", &pod).await;
    assert_composed(&response.object(), &["blind", "web", "proxy", "logs"]);
    let warnings = response.warnings().join("\n");
    assert_has(&warnings, "blind: is not idempotent");
    assert_has(&warnings, "team-low: lost metadata.labels.team");
    assert_has(
        &warnings,
        "a-on-label: lost spec.containers[name=logs].image",
    );
    assert_has(&warnings, "trial: would set");

    // The API server calls a second time, when only an idempotent policy can be safe.
    let idempotent: Vec<_> = composed_policies()
        .into_iter()
        .filter(|policy| policy["metadata"]["name"] != "blind")
        .collect();
    let project = self::project(&idempotent);
    let server = serve(&project, &[]).await;
    cluster.unregister(&called_once).await;
    cluster.register(&server.mutating()).await;
    let mesh = ScriptedWebhook::start(|request| match containers(&request["object"]).iter().any(|it| it["name"] == "mesh") {
        false if request["kind"]["kind"] == "Pod" => {
            json!([{"op": "add", "path": "/spec/containers/0", "value": {"name": "mesh", "image": "linkerd"}}])
        }
        _ => json!([]),
    })
    .await;
    cluster.register(&mesh.mutating("z-mesh")).await;
    assert_composed(
        &cluster.create("shop", &pod).await.object(),
        &["mesh", "web", "proxy", "logs"],
    );
}

#[tokio::test]
async fn a_pod_from_before_the_policies_can_still_be_updated_debugged_and_deleted() {
    let on_update = json!({"match": {"rules": [{
        "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods", "pods/ephemeralcontainers"], "operations": ["CREATE", "UPDATE"],
    }]}});
    let project = project(&[container_policy(
        "user",
        json!({"defaults": {"securityContext": {"runAsUser": 1000}}}),
        on_update,
    )]);
    let (cluster, server) = tokio::join!(Cluster::start(), serve(&project, &[]));
    cluster.create_namespace("shop", json!({})).await;
    let mut pod = example("pod.yaml").remove(0);
    pod["metadata"]["finalizers"] = json!(["example.com/hold"]);
    let mut pod = cluster.create("shop", &pod).await.object();
    cluster.register(&server.mutating()).await;

    let path = "/api/v1/namespaces/shop/pods/web";
    pod["spec"]["ephemeralContainers"] = json!([{"name": "debug", "image": "busybox"}]);
    let pod = cluster
        .send(
            Method::PUT,
            &format!("{path}/ephemeralcontainers"),
            pod.to_string(),
        )
        .await
        .object();
    assert_eq!(
        pod["spec"]["ephemeralContainers"][0]["securityContext"]["runAsUser"],
        1000
    );
    assert!(
        pod["spec"]["containers"][0]
            .get("securityContext")
            .is_none()
    );

    let mut pod = cluster.send(Method::DELETE, path, "").await.object();
    pod["metadata"]["finalizers"] = json!([]);
    assert!(cluster.update("shop", &pod).await.is_success());
    assert_eq!(cluster.get(path).await.status, 404);
}

#[tokio::test]
async fn the_patch_examples_hold_while_something_keeps_resetting_their_objects() {
    let (cluster, server) = tokio::join!(
        Cluster::start(),
        Server::start(
            binary(),
            [
                "-p",
                "examples/patches/annotation",
                "-p",
                "examples/patches/ingress-args",
                "-p",
                "examples/patches/recreate",
                "-p",
                "examples/patches/guestbook"
            ]
        )
    );
    cluster.create_namespace("shop", json!({})).await;
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "guestbooks.webapp.my.domain"},
        "spec": {
            "group": "webapp.my.domain", "scope": "Namespaced", "names": {"kind": "Guestbook", "plural": "guestbooks"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    cluster.create("", &definition).await.object();
    eventually("Guestbooks are served", async || {
        cluster
            .get("/apis/webapp.my.domain/v1")
            .await
            .text()
            .contains("Guestbook")
    })
    .await;
    cluster.register(&server.mutating()).await;

    let mut annotations = Vec::new();
    for pod in example("patches/annotation/pods.yaml") {
        annotations
            .push(cluster.create("shop", &pod).await.object()["metadata"]["annotations"].take());
    }
    assert_eq!(
        annotations,
        [
            json!({"injected": "true"}),
            json!({"injected": "true", "owner": "shop"})
        ]
    );

    let mut stored = Vec::new();
    for file in ["patches/ingress.yaml", "patches/guestbook/guestbook.yaml"] {
        let mut manifest = example(file).remove(0);
        let created = cluster.create("shop", &manifest).await.object();
        let mut latest = created.clone();
        for _ in 0..3 {
            manifest["metadata"]["resourceVersion"] = latest["metadata"]["resourceVersion"].take();
            latest = cluster.update("shop", &manifest).await.object();
            assert_eq!(
                (&latest["spec"], &latest["metadata"]["generation"]),
                (&created["spec"], &json!(1))
            );
        }
        assert_eq!(
            cluster.update("shop", &latest).await.object()["spec"],
            created["spec"]
        );
        stored.push(latest["spec"].take());
    }
    assert_eq!(
        stored[0]["template"]["spec"]["containers"][0]["args"],
        json!(["/nginx-ingress-controller", "--profiling"])
    );
    assert_eq!(stored[0]["strategy"], json!({"type": "Recreate"}));
    assert_eq!(
        stored[1],
        json!({"foo": "bar", "seed": 9_007_199_254_740_993_u64})
    );
}

#[tokio::test]
async fn the_mutators_of_the_standard_set_run_exactly_six_times() {
    let server = serve_standard_set(&[]).await;
    for (reviews, size) in [(1.0, "small"), (2.0, "typical"), (3.0, "large")] {
        assert!(
            mutate(&server, &recorded_review(&format!("pod-{size}-create")))
                .await
                .is_allowed()
        );
        assert_eq!(
            server.metric("wasmit_policy_runs_total", &[]).await,
            6.0 * reviews
        );
    }
}
