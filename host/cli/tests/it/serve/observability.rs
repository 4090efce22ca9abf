//! What the log and the metrics say.

use serde_json::json;

use super::*;

#[tokio::test]
async fn an_ordinary_review_is_counted_and_not_logged() {
    let server = serve_standard_set(&[]).await;
    mutate(&server, &pod_in("shop")).await;
    let series = |metrics: String| metrics.lines().count();
    let before = series(server.metrics().await);
    let mut client = server.connect().await;
    client.review("/validate", &pod_in("another")).await;

    assert_eq!(series(server.metrics().await), before);
    for (name, labels, expected) in [
        (
            "wasmit_reviews_total",
            &[r#"phase="mutate""#, r#"outcome="mutated""#][..],
            1.0,
        ),
        (
            "wasmit_reviews_total",
            &[r#"phase="validate""#, r#"outcome="allowed""#],
            1.0,
        ),
        ("wasmit_review_duration_seconds_count", &[], 2.0),
        ("wasmit_policy_runs_total", &[r#"outcome="mutated""#], 6.0),
        ("wasmit_policy_runs_total", &[], 9.0),
        (
            "wasmit_policy_run_duration_seconds_count",
            &[r#"policy="fs-group""#],
            1.0,
        ),
        ("wasmit_policy_info", &[r#"mode="enforce""#], 9.0),
    ] {
        assert_eq!(
            server.metric(name, labels).await,
            expected,
            "{name} {labels:?}"
        );
    }
    assert!(
        !server.process.log().contains("uid="),
        "{}",
        server.process.log()
    );
}

#[tokio::test]
async fn conflicts_exceptions_and_shadow_policies_are_counted_and_logged() {
    let append = json!({"behavior": "append", "path": ["spec", "schedulerName"], "value": "-more"});
    let shadow = json!({"merge": {"metadata": {"labels": {"tier": "gold"}}}});
    let project = project(&[
        labeller("low", "a", json!({})),
        labeller("high", "b", json!({"priority": 1})),
        labeller("excused", "c", json!({})),
        policy("trial", "builtin:patch", shadow, json!({"mode": "audit"})),
        guest(
            "strict",
            json!({"behavior": "deny", "text": "not today"}),
            json!({"mode": "warn"}),
        ),
        guest("appender", append.clone(), json!({})),
        // Its edit makes the first one run again.
        policy(
            "second-appender",
            test_guest().to_str().unwrap(),
            append,
            json!({"match": {"namespaces": ["appender"]}}),
        ),
        json!({
            "apiVersion": "wasmit.dev/v1alpha1", "kind": "WasmPolicyException", "metadata": {"name": "incident"},
            "spec": {"policies": ["excused"], "reason": "testing"},
        }),
    ]);
    let server = serve(&project, &[]).await;
    assert_eq!(team(&mutate(&server, &pod_in("shop")).await), "b");
    for (name, labels) in [
        (
            "wasmit_policy_conflicts_total",
            [r#"winner="high""#, r#"loser="low""#],
        ),
        (
            "wasmit_policy_exemptions_total",
            [r#"policy="excused""#, r#"exception="incident""#],
        ),
        (
            "wasmit_policy_shadow_total",
            [r#"policy="trial""#, r#"effect="mutate""#],
        ),
    ] {
        assert_eq!(server.metric(name, &labels).await, 1.0, "{name}");
    }

    assert!(mutate(&server, &pod_in("strict")).await.is_allowed());
    assert!(mutate(&server, &pod_in("appender")).await.is_allowed());
    let would_deny = [r#"policy="strict""#, r#"mode="warn""#, r#"effect="deny""#];
    assert_eq!(
        server
            .metric("wasmit_policy_shadow_total", &would_deny)
            .await,
        1.0
    );
    assert_eq!(
        server
            .metric(
                "wasmit_policy_not_idempotent_total",
                &[r#"policy="appender""#]
            )
            .await,
        1.0
    );
    for part in [
        "policies conflict",
        "would change",
        "metadata.labels",
        "would deny",
        "not today",
        "not idempotent",
    ] {
        assert_has(&server.process.log(), part);
    }
}

#[tokio::test]
async fn foreign_text_cannot_forge_a_log_line_or_drive_a_terminal() {
    const FORGERY: &str = "a\nFORGED \u{1b}[2J\u{9b}\r\"";
    let project = project(&[guest(
        "rude",
        json!({"behavior": "panic", "text": FORGERY}),
        json!({}),
    )]);
    let mut review = pod_in("rude");
    review["request"]["name"] = FORGERY.into();
    for format in ["text", "json"] {
        let server = serve(&project, &["--log-level=debug", "--log-format", format]).await;
        mutate(&server, &review).await.denial();
        let log = server.process.log();
        assert_has(&log, "FORGED");
        for line in log.split_terminator('\n') {
            assert!(
                !line.starts_with("FORGED") && !line.contains(char::is_control),
                "{line:?}"
            );
            assert_eq!(
                serde_json::from_str::<Value>(line).is_ok(),
                format == "json",
                "{line}"
            );
        }
    }
}

#[tokio::test]
async fn no_text_of_a_request_or_a_policy_becomes_a_label() {
    let settings = json!({"behavior": "panic", "text": "FOREIGN"});
    let rude = policy("rude", test_guest().to_str().unwrap(), settings, json!({}));
    let server = serve(&project(&[rude]), &[]).await;
    let mut review = pod_in("FOREIGN");
    for field in ["/uid", "/name", "/kind/kind", "/userInfo/username"] {
        *review["request"].pointer_mut(field).unwrap() = "FOREIGN".into();
    }
    assert_has(mutate(&server, &review).await.denial(), "FOREIGN");
    review["request"]["resource"]["resource"] = "FOREIGN".into();
    assert!(mutate(&server, &review).await.is_allowed());
    review["apiVersion"] = "FOREIGN".into();
    let mut client = server.connect().await;
    for path in ["/FOREIGN", "/mutate?timeout=FOREIGN"] {
        client.post(path, review.to_string()).await.unwrap();
    }
    let metrics = server.metrics().await;
    assert_has(&metrics, "wasmit_refusals_total");
    assert!(!metrics.contains("FOREIGN"), "{metrics}");
}
