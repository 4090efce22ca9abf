//! The webhook behind a real kube-apiserver.

use serde_json::json;
use wasmit_testkit::{Cluster, ScriptedWebhook};

use super::*;

fn pod(name: &str) -> Value {
    let spec = json!({
        "initContainers": [{"name": "migrate", "image": "registry.example.com/shop/migrate:1"}],
        "containers": [{"name": "web", "image": "nginx:1.27"}],
    });
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
}

#[tokio::test]
async fn pods_are_mutated_and_denied_through_a_real_api_server() {
    let (cluster, server) = tokio::join!(Cluster::start(), serve_standard_set(&[]));
    cluster.create_namespace("shop", json!({})).await;
    cluster.register(&server.mutating()).await;
    cluster.register(&server.validating()).await;

    cluster.create("shop", &pod("web")).await.object();
    let mut stored = cluster
        .get("/api/v1/namespaces/shop/pods/web")
        .await
        .object();
    assert_eq!(stored, with_standard_defaults(stored.clone()));
    stored["metadata"]["labels"] = json!({"tier": "gold"});
    assert_eq!(
        cluster.update("shop", &stored).await.object()["spec"],
        stored["spec"]
    );

    let mut bad = pod("bad");
    bad["spec"]["hostPID"] = true.into();
    bad["spec"]["containers"][0]["image"] = "elsewhere.example.net/web:1".into();
    let response = cluster.create("shop", &bad).await;
    assert_eq!(response.status, 403);
    assert_has(&response.refusal(), "allowed-images");
    assert_has(&response.refusal(), "no-host-namespaces");
    assert_eq!(
        cluster.get("/api/v1/namespaces/shop/pods/bad").await.status,
        404
    );
}

#[tokio::test]
async fn denials_hold_even_when_the_webhook_is_registered_to_be_ignored() {
    let project = project(&[
        guest("closed", json!({"behavior": "trap"}), json!({})),
        guest(
            "open",
            json!({"behavior": "panic", "text": "two\nlines"}),
            json!({"failurePolicy": "Ignore"}),
        ),
    ]);
    let (cluster, server) = tokio::join!(Cluster::start(), serve(&project, &[]));
    for namespace in ["closed", "open"] {
        cluster.create_namespace(namespace, json!({})).await;
    }
    // No client can send 32 MiB, but an earlier webhook can add it: each `<` is escaped to six bytes.
    let inflater = ScriptedWebhook::start(|request| match request["name"] == "huge" {
        true => json!([{"op": "add", "path": "/metadata/annotations", "value": {"a": "<".repeat(6 << 20)}}]),
        false => json!([]),
    })
    .await;
    cluster.register(&inflater.mutating("a-first")).await;
    cluster
        .register(&server.mutating().with("failurePolicy", "Ignore"))
        .await;

    assert_has(
        &cluster.dry_run("default", &pod("huge")).await.refusal(),
        "larger than 32 MiB",
    );
    assert_has(
        &cluster.dry_run("closed", &pod("web")).await.refusal(),
        "closed failed (trap)",
    );
    let admitted = cluster.dry_run("open", &pod("web")).await;
    assert!(admitted.is_success());
    assert_has(&admitted.warnings().concat(), "open");
}

#[tokio::test]
async fn a_default_and_its_check_can_be_tried_out_together() {
    let check = |label: &str| {
        let settings = json!({"labels": [{"key": label}]});
        policy(
            label,
            "builtin:required-metadata",
            settings,
            json!({"mode": "warn"}),
        )
    };
    let default = labeller("default", "unowned", json!({"mode": "warn"}));
    let project = project(&[default, check("team"), check("tier")]);
    let (cluster, server) = tokio::join!(Cluster::start(), serve(&project, &[]));
    cluster.register(&server.mutating()).await;
    cluster.register(&server.validating()).await;

    let runs = async || {
        server
            .metric("wasmit_policy_runs_total", &[r#"policy="default""#])
            .await
    };
    let runs_before = runs().await;

    let admitted = cluster.dry_run("default", &pod("web")).await;
    assert_eq!(runs().await - runs_before, 1.0);
    assert_eq!(admitted.object()["metadata"].get("labels"), None);
    let warnings = admitted.warnings();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert_has(&warnings[0], "default: would set metadata.labels.team");
    assert_has(&warnings[1], "tier: would deny");
}
