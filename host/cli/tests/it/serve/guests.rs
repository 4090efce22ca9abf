//! Real guests that misbehave, and what the requests around them see.

use serde_json::json;

use super::*;

/// Each behaviour of the test guest, and the kind of failure that it has to end in.
const FAILURES: [(&str, &str); 7] = [
    ("spin", "timeout"),
    ("sleep", "timeout"),
    ("grow", "memory"),
    ("recurse", "stack"),
    ("trap", "trap"),
    ("error", "error"),
    ("edits", "limit"),
];

#[tokio::test]
async fn a_bad_guest_fails_alone_as_its_failure_policy_says() {
    let mut manifests = vec![labeller("team", "a", json!({}))];
    for (behavior, kind) in FAILURES {
        let limits =
            json!({"timeout": if kind == "timeout" { "100ms" } else { "20s" }, "memory": "16Mi"});
        for failure_policy in ["Fail", "Ignore"] {
            let name = format!("{behavior}-{}", failure_policy.to_lowercase());
            let settings = json!({"behavior": behavior, "editFirst": true});
            manifests.push(guest(
                &name,
                settings,
                json!({"failurePolicy": failure_policy, "limits": limits}),
            ));
        }
    }
    let project = project(&manifests);
    let server = serve(&project, &[]).await;
    let mut client = server.connect().await;

    for (behavior, kind) in FAILURES {
        let (closed, open) = (format!("{behavior}-fail"), format!("{behavior}-ignore"));
        let denied = client.review("/mutate?timeout=30s", &pod_in(&closed)).await;
        assert_has(denied.denial(), &format!("{closed} failed ({kind})"));

        let ignored = client.review("/mutate?timeout=30s", &pod_in(&open)).await;
        assert_eq!(team(&ignored), "a");
        assert_eq!(ignored.object["metadata"].get("annotations"), None);
        assert_has(ignored.warnings()[0], &open);

        let next = client.review("/mutate", &pod_in("shop")).await;
        assert!(team(&next) == "a" && next.warnings().is_empty());
        let labels = [
            &*format!(r#"policy="{open}""#),
            &*format!(r#"kind="{kind}""#),
        ];
        assert!(
            server.metric("wasmit_policy_failures_total", &labels).await >= 1.0,
            "{behavior}"
        );
    }
}

#[tokio::test]
async fn no_state_passes_between_requests() {
    let project = project(&[guest("count", json!({"behavior": "counter"}), json!({}))]);
    let server = serve(&project, &[]).await;
    let mut client = server.connect().await;
    for _ in 0..5 {
        assert_eq!(
            client.review("/mutate", &pod_in("count")).await.warnings(),
            ["count: count=1"]
        );
    }
}

#[tokio::test]
async fn the_api_servers_timeout_ends_a_policy_before_its_own_limit() {
    let settings = json!({"behavior": "sleep", "amount": 1500});
    let project = project(&[guest("slow", settings, json!({}))]);
    let server = serve(&project, &[]).await;
    let hurried = server
        .connect()
        .await
        .review("/mutate?timeout=2s", &pod_in("slow"))
        .await;
    assert_has(hurried.denial(), "(timeout)");
    assert!(mutate(&server, &pod_in("slow")).await.is_allowed());
}

#[tokio::test]
async fn a_spinning_policy_does_not_hold_up_other_reviews_on_its_thread() {
    let project = project(&[
        guest("spin", json!({"behavior": "spin"}), json!({})),
        labeller("team", "a", json!({})),
    ]);
    let server = serve(&project, &["--threads=1"]).await;
    let stuck = pod_in("spin");
    let others = async {
        for _ in 0..20 {
            assert_eq!(team(&mutate(&server, &pod_in("shop")).await), "a");
        }
    };
    tokio::select! {
        biased;
        reply = mutate(&server, &stuck) => panic!("the spinning policy ended first: {reply:?}"),
        () = others => {}
    }
}
