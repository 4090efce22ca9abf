//! Reviews that are large, crowded or oddly written, and the memory budget.

use serde_json::json;
use wasmit_testkit::Cluster;

use super::*;

/// Posts a pod with this text for its status.
async fn post(server: &Server, path: &str, status: &str) -> Reply {
    let review = pod_in("shop");
    let text = (review.to_string()).replace(r#""status":{}"#, &format!(r#""status":{status}"#));
    let response = server.connect().await.post(path, text).await.unwrap();
    Reply::new(&review, &response)
}

#[tokio::test]
async fn a_review_is_charged_for_its_values_as_well_as_its_length() {
    let project = project(&[labeller("team", "a", json!({}))]);
    let server = serve(&project, &["--memory-budget=256Mi"]).await;
    let items = "[],".repeat(1 << 20);
    let crowded = post(&server, "/mutate?timeout=30s", &format!("[{items}0]")).await;
    assert_has(crowded.denial(), "memory budget");
    let long = post(&server, "/mutate?timeout=30s", &format!(r#""{items}""#)).await;
    assert_eq!(team(&long), "a");
}

#[tokio::test]
async fn a_large_review_is_denied_at_its_deadline_though_its_work_cannot_be_interrupted() {
    // CEL looks at the clock only in a loop, and this has none.
    let slow = ["object.status.distinct().size() > 0"; 200].join(" && ");
    let slow = json!({"name": "slow", "expression": slow});
    let more = json!({"match": {"matchConditions": [slow]}});
    let project = project(&[labeller("team", "a", more)]);
    let server = serve(&project, &[]).await;
    let items: Value = (0..100_000).map(|number| json!([number])).collect();
    let reply = post(&server, "/mutate?timeout=2s", &items.to_string()).await;
    assert_has(reply.denial(), "time");
}

#[tokio::test]
async fn a_guest_reads_duplicate_keys_and_escapes_as_the_api_server_does() {
    let server = serve_standard_set(&[]).await;
    let mut review = pod_in("shop");
    review["request"]["object"]["spec"]["containers"][0]["securityContext"] = "HERE".into();
    for (context, is_allowed) in [
        (r#"{"privileged":true,"privileged":false}"#, true),
        (r#"{"privileged":false,"privileged":true}"#, false),
        (r#"{"privileged":false,"\u0070rivileged":true}"#, false),
        (r#"{"windowsOptions":{"runAsUserName":"\ud800"}}"#, true),
    ] {
        let text = review.to_string().replace(r#""HERE""#, context);
        let response = server.connect().await.post("/validate", text).await;
        let reply = Reply::new(&review, &response.unwrap());
        assert_eq!(reply.is_allowed(), is_allowed, "{}", reply.response);
    }
    assert_eq!(
        server.metric("wasmit_policy_failures_total", &[]).await,
        0.0
    );
}

#[tokio::test]
async fn a_patch_too_large_to_store_is_refused_even_under_ignore() {
    let huge = json!({"merge": {"spec": {"containers": [{"name": "web", "args": ["x".repeat(4 << 20)]}]}}});
    let project = project(&[policy("huge", "builtin:patch", huge, json!({}))]);
    let (cluster, server) = tokio::join!(Cluster::start(), serve(&project, &[]));
    cluster.create_namespace("shop", json!({})).await;
    let webhook = server.mutating().with("failurePolicy", "Ignore");
    cluster.register(&webhook.with("timeoutSeconds", 30)).await;
    let spec = json!({"containers": [{"name": "web", "image": "nginx"}]});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec});
    assert_has(
        &cluster.create("shop", &pod).await.refusal(),
        "larger than max",
    );
}
