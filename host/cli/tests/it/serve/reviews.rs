//! What a review gets for a reply, well formed or not.

use serde_json::json;
use wasmit_testkit::{Method, Reply, recorded_review, repository};

use super::*;

#[tokio::test]
async fn every_recorded_review_gets_the_right_reply() {
    let server = serve_standard_set(&[]).await;
    let mut client = server.connect().await;
    let mut changed = 0;
    for file in repository().join("testdata/reviews").read_dir().unwrap() {
        let name = file
            .unwrap()
            .path()
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned();
        let mut review = recorded_review(&name);
        let mut expected = review["request"]["object"].clone();
        match name.as_str() {
            "pod-small-create"
            | "pod-typical-create"
            | "pod-large-create"
            | "pod-generate-name-create" => {
                expected = with_standard_defaults(expected);
            }
            "pod-ephemeral-containers-update" => {
                give_container_defaults(&mut expected["spec"]["ephemeralContainers"][0])
            }
            _ => {}
        }

        let mutated = client.review("/mutate?timeout=30s", &review).await;
        assert!(
            mutated.is_allowed() && mutated.warnings().is_empty(),
            "{name}: {}",
            mutated.response
        );
        assert_eq!(json_patch::diff(&expected, &mutated.object).0, [], "{name}");
        let is_changed = expected != review["request"]["object"];
        assert_eq!(
            mutated.response.get("patch").is_some(),
            is_changed,
            "{name}"
        );
        changed += usize::from(is_changed);

        review["request"]["object"] = expected;
        for path in ["/mutate?timeout=30s", "/validate?timeout=30s"] {
            let again = client.review(path, &review).await;
            assert!(
                again.is_allowed() && again.patch == json!([]),
                "{name}: {}",
                again.response
            );
        }
    }
    assert_eq!(changed, 5);
}

#[tokio::test]
async fn validation_reports_every_denial() {
    let server = serve_standard_set(&[]).await;
    let mut review = pod_in("shop");
    let spec = &mut review["request"]["object"]["spec"];
    spec["hostNetwork"] = true.into();
    spec["containers"][0]["image"] = "elsewhere.example.net/web:1".into();
    spec["containers"][0]["securityContext"] = json!({"privileged": true});

    let reply = server.connect().await.review("/validate", &review).await;
    assert_eq!(reply.response["status"]["code"], 403);
    for policy in [
        "allowed-images",
        "no-host-namespaces",
        "no-privileged-containers",
    ] {
        assert_has(reply.denial(), policy);
    }
}

#[tokio::test]
async fn a_malformed_review_is_denied_with_its_cause() {
    let server = serve_standard_set(&[]).await;
    let mut client = server.connect().await;
    let review = pod_in("shop");
    let text = review.to_string();
    let too_deep = format!(r#""status":{}{}"#, "[".repeat(200_000), "]".repeat(200_000));
    for (body, cause) in [
        (text.as_bytes()[..500].to_vec(), "not JSON"),
        ([&text.as_bytes()[..500], b"\xff"].concat(), "not UTF-8"),
        (
            text.replace(r#""CREATE""#, r#""EXPLODE""#).into(),
            "request.operation",
        ),
        (
            text.replace("admission.k8s.io/v1", "admission.k8s.io/v2")
                .into(),
            "apiVersion",
        ),
        (text.replace(r#""status":{}"#, &too_deep).into(), "deep"),
    ] {
        let reply = Reply::new(&review, &client.post("/mutate", body).await.unwrap());
        assert_has(reply.denial(), cause);
    }
    assert_eq!(
        server
            .metric("wasmit_refusals_total", &[r#"reason="unreadable""#])
            .await,
        5.0
    );
    assert!(client.review("/mutate", &review).await.is_allowed());
}

#[tokio::test]
async fn what_is_no_review_gets_an_http_error() {
    let server = serve(&Project::new(&[]), &[]).await;
    for (method, path, body, status, cause) in [
        (Method::POST, "/mutate", "", 400, "not JSON"),
        (Method::POST, "/validate", "{}", 400, "apiVersion"),
        (Method::GET, "/mutate", "", 405, "POST"),
        (Method::POST, "/admit", "{}", 404, "/mutate"),
    ] {
        let response = server
            .connect()
            .await
            .send(method, path, body.into())
            .await
            .unwrap();
        assert_eq!(response.status, status);
        assert_has(&response.text(), cause);
    }
}

#[tokio::test]
async fn a_review_is_evaluated_up_to_32_mib_and_denied_above() {
    let project = project(&[labeller("team", "a", json!({}))]);
    let server = serve(&project, &["--memory-budget=256Mi"]).await;
    let mut client = server.connect().await;
    let fitting = (32 << 20) - pod_of_size(0).1.len();

    let (review, text) = pod_of_size(fitting + 1);
    let reply = Reply::new(
        &review,
        &client.post("/mutate?timeout=30s", text).await.unwrap(),
    );
    assert_has(reply.denial(), "larger than 32 MiB");

    let (review, text) = pod_of_size(fitting);
    let reply = Reply::new(
        &review,
        &client.post("/mutate?timeout=30s", text).await.unwrap(),
    );
    assert_eq!(team(&reply), "a");
}

#[tokio::test]
async fn a_review_nested_as_deep_as_the_api_server_allows_is_evaluated() {
    let project = project(&[labeller("team", "a", json!({}))]);
    let server = serve(&project, &[]).await;
    let review = pod_in("shop");
    let deep = format!(r#""status":{}{}"#, "[".repeat(9_999), "]".repeat(9_999));
    let text = review.to_string().replace(r#""status":{}"#, &deep);
    let response = server.connect().await.post("/mutate", text).await.unwrap();
    assert_eq!(team(&Reply::new(&review, &response)), "a");
}

#[tokio::test]
async fn annotate_notes_on_the_object_who_changed_it() {
    let server = serve_standard_set(&["--annotate"]).await;
    let reply = mutate(&server, &pod_in("shop")).await;
    let note = &reply.object["metadata"]["annotations"]["wasmit.dev/changed-by"];
    assert_has(note.as_str().unwrap(), "fs-group");
}
