//! What the guest interface promises to a policy.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use wasmit_admission::{FailureKind, Phase, admit};

use crate::support::*;

#[tokio::test]
async fn no_state_passes_from_one_run_to_the_next() {
    let set = load(
        &LOADER,
        &guest("counter", json!({"behavior": "counter"}), json!({})),
    )
    .await;
    // More runs than the pool has slots.
    for _ in 0..300 {
        assert_eq!(warnings(&mutate(&set, &pod()).await), ["count=1"]);
    }
}

#[tokio::test]
async fn wasi_grants_nothing() {
    let outcome = run_guest(json!({"behavior": "escape"}), json!({})).await;
    assert_eq!(
        warnings(&outcome),
        ["files=denied sockets=denied environment=0 arguments=0"]
    );
}

#[tokio::test]
async fn the_clock_and_the_seed_are_fixed_for_a_review() {
    let set = load(
        &LOADER,
        &guest("clock", json!({"behavior": "clock"}), json!({})),
    )
    .await;
    let mut options = review_options();
    options.now = jiff::Timestamp::from_second(1_700_000_000).unwrap();
    let mut request = pod();
    let report =
        async |request: &_| warnings(&admit(&set, Phase::Mutate, request, &options).await).concat();
    let first = report(&request).await;
    assert_has(&first, "clock=1700000000000000000 ");
    assert_eq!(report(&request).await, first);
    std::sync::Arc::make_mut(&mut request).uid = "another".into();
    assert_ne!(report(&request).await, first);
}

#[tokio::test]
async fn a_validator_denies_with_its_fields_and_cannot_edit() {
    let validate = async |settings| {
        admit(
            &load(&LOADER, &guest("judge", settings, json!({}))).await,
            Phase::Validate,
            &pod(),
            &review_options(),
        )
        .await
    };
    let denied = validate(json!({"behavior": "deny", "phase": "validate", "text": "no", "path": ["metadata", "name"]})).await;
    assert_eq!(
        (&*denied.denials[0].message, &*denied.denials[0].fields),
        ("no", &["metadata.name".to_owned()][..])
    );
    let edited =
        validate(json!({"behavior": "allow", "phase": "validate", "editFirst": true})).await;
    assert!(failure(&edited).is_some() && edited.patch.is_empty());
}

#[tokio::test]
async fn json_patch_passes_the_public_rfc_6902_suite() {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/public/json-patch");
    if !suite.exists() {
        return writeln!(
            std::io::stderr(),
            "left out: the RFC 6902 suite, which is not at {}",
            suite.display()
        )
        .unwrap();
    }
    let read = |name| {
        serde_json::from_slice::<Vec<Value>>(&std::fs::read(suite.join(name)).unwrap()).unwrap()
    };
    let cases: Vec<_> = [read("tests.json"), read("spec_tests.json")]
        .concat()
        .into_iter()
        .filter(|case| case["disabled"] != true)
        .collect();
    assert!(cases.len() > 100);
    let _keeps_the_module = load(
        &LOADER,
        &guest("idle", json!({"behavior": "allow"}), json!({})),
    )
    .await;
    for case in cases {
        let settings =
            json!({"behavior": "json-patch", "path": ["document"], "value": case["patch"]});
        let set = load(&LOADER, &guest("patch", settings, json!({}))).await;
        let outcome = mutate(
            &set,
            &request("pods", json!({"kind": "Pod", "document": case["doc"]})),
        )
        .await;
        let refused = failure(&outcome).map(|failure| failure.kind);
        assert_eq!(
            refused,
            case.get("error").map(|_| FailureKind::Error),
            "{case}"
        );
        if let Some(expected) = case.get("expected") {
            assert_eq!(
                &json!(outcome.object.unwrap())["document"],
                expected,
                "{case}"
            );
        }
    }
}
