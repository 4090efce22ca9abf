//! A guest that misbehaves fails alone, with a named cause.

use serde_json::{Value, json};
use wasmit_admission::Event;
use wasmit_admission::FailureKind::{self, Error, Limit, Memory, Stack, Timeout, Trap};
use wasmit_modules::Loader;

use crate::support::*;

async fn fails_alone(loader: &Loader, behavior: &str, kind: FailureKind, cause: &str) {
    let settings = json!({"behavior": behavior, "text": "out of cheese", "editFirst": true});
    let limits = if kind == Timeout {
        json!({"timeout": "200ms"})
    } else {
        json!({})
    };
    let bystander = guest(
        "bystander",
        json!({"behavior": "set", "path": ["spec", "priority"], "value": 1}),
        json!({}),
    );
    for failure_policy in ["Fail", "Ignore"] {
        let bad = guest(
            "bad",
            settings.clone(),
            json!({"failurePolicy": failure_policy, "limits": limits}),
        );
        let outcome = mutate(&load(loader, &(bad + &bystander)).await, &pod()).await;
        let failure = failure(&outcome).unwrap_or_else(|| panic!("{behavior} did not fail"));
        assert_eq!(failure.kind, kind, "{behavior}: {failure}");
        assert_has(&failure.message, cause);
        assert_eq!(outcome.is_allowed(), failure_policy == "Ignore");
        if outcome.is_allowed() {
            assert_eq!(
                outcome.patch.to_json(),
                r#"[{"op":"add","path":"/spec/priority","value":1}]"#
            );
            assert_eq!(outcome.warnings.len(), 1);
        }
    }
    let next = mutate(&load(loader, &bystander).await, &pod()).await;
    assert!(next.is_allowed() && !next.patch.is_empty());
}

#[tokio::test]
async fn each_bad_guest_fails_as_its_failure_policy_says_in_a_large_or_a_small_pool() {
    let cases = [
        ("spin", Timeout, "did not finish within"),
        ("sleep", Timeout, "did not finish within"),
        ("grow", Memory, "memory limit of 64Mi"),
        ("recurse", Stack, "overflowed its stack"),
        ("trap", Trap, "crashed"),
        ("panic", Trap, "out of cheese"),
        ("error", Error, "out of cheese"),
        ("flood-log", Limit, "printed more than 8Mi"),
    ];
    for loader in [LOADER.clone(), loader(options())] {
        for (behavior, kind, cause) in cases {
            fails_alone(&loader, behavior, kind, cause).await;
        }
    }
}

#[tokio::test]
async fn endless_work_for_the_host_meets_a_limit() {
    fails_alone(&LOADER, "host-calls", Limit, "more than 500,000").await;
    fails_alone(&LOADER, "edits", Limit, "more than 50,000 edits").await;
    fails_alone(&LOADER, "self-copy", Error, "copied more than 8 MiB").await;
}

#[tokio::test]
async fn guests_within_the_limits_pass() {
    for (behavior, amount) in [
        ("sleep", 20),
        ("grow", 56),
        ("flood-log", 2000),
        ("host-calls", 5000),
        ("edits", 500),
        ("self-copy", 3),
    ] {
        let outcome = run_guest(json!({"behavior": behavior, "amount": amount}), json!({})).await;
        assert_eq!(failure(&outcome), None, "{behavior}");
    }
}

#[tokio::test]
async fn the_memory_limit_is_the_policys_own() {
    let grow = async |limit| {
        failure(
            &run_guest(
                json!({"behavior": "grow", "amount": 70}),
                json!({"limits": {"memory": limit}}),
            )
            .await,
        )
    };
    assert_eq!(grow("80Mi").await, None);
    assert_eq!(grow("70Mi").await.unwrap().kind, Memory);
}

#[tokio::test]
async fn what_a_guest_prints_is_kept_and_bounded() {
    let log = async |lines: u32| {
        let outcome = run_guest(json!({"behavior": "flood-log", "amount": lines}), json!({})).await;
        outcome
            .trace
            .iter()
            .find_map(|event| {
                if let Event::Ran(run) = event {
                    Some(run.log.len())
                } else {
                    None
                }
            })
            .unwrap()
    };
    assert_eq!(log(1).await, 3 * 1024);
    assert!(log(2000).await < 17 << 10);
}

#[tokio::test]
async fn a_huge_denial_and_a_flood_of_warnings_are_cut_short() {
    let denied = run_guest(json!({"behavior": "huge-denial"}), json!({})).await;
    assert!(denied.denials[0].message.len() < 64 << 10);
    let warned = run_guest(
        json!({"behavior": "flood-warnings", "amount": 5000}),
        json!({}),
    )
    .await;
    assert!((1..1000).contains(&warned.warnings.len()));
}

#[tokio::test]
async fn a_panic_names_its_source_line() {
    let outcome = run_guest(
        json!({"behavior": "panic", "text": "out of cheese"}),
        json!({}),
    )
    .await;
    assert_has(&failure(&outcome).unwrap().message, "src/lib.rs:");
}

#[tokio::test]
async fn a_guest_that_failed_on_a_secret_is_not_quoted() {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"], "operations": ["CREATE"]});
    let secret = request(
        "secrets",
        json!({"kind": "Secret", "metadata": {"name": "key"}, "data": Value::Null}),
    );
    for behavior in ["panic", "error"] {
        let policy = guest(
            "leaky",
            json!({"behavior": behavior, "text": "hunter2"}),
            json!({"match": {"rules": [rule]}}),
        );
        let outcome = mutate(&load(&LOADER, &policy).await, &secret).await;
        assert!(
            !outcome.denials[0].message.contains("hunter2"),
            "{}",
            outcome.denials[0]
        );
    }
}
