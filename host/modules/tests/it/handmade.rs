//! Guests written in WebAssembly text, for what no compiler would produce.

use serde_json::{Value, json};
use wasmit_admission::FailureKind::{Limit, Memory, Trap};
use wasmit_admission::{Failure, FailureKind};

use crate::support::*;

/// A mutator of pods. `body` may overwrite its result at address 16, which starts as "allow".
pub fn component(description: &Value, declarations: &str, body: &str) -> Vec<u8> {
    let description = description.to_string();
    let text = include_str!("handmade.wat")
        .replace("DESCRIPTION_LENGTH", &description.len().to_string())
        .replace("DESCRIPTION", &format!("{description:?}"))
        .replace("DECLARATIONS", declarations)
        .replace("BODY", body);
    wat::parse_str(text).unwrap()
}

pub fn description() -> Value {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]});
    json!({"phases": ["mutate"], "rules": [rule]})
}

pub fn folder_with(module: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write("module.wasm", module);
    folder.write(
        "policy.json",
        policy(
            "handmade",
            json!({"module": "module.wasm", "limits": {"memory": "1Mi", "timeout": "20s"}}),
        ),
    );
    folder
}

async fn run(declarations: &str, body: &str) -> Option<Failure> {
    let set = folder_with(component(&description(), declarations, body))
        .load(&LOADER)
        .await
        .unwrap();
    failure(&mutate(&set, &pod()).await)
}

async fn kind(declarations: &str, body: &str) -> Option<FailureKind> {
    run(declarations, body).await.map(|failure| failure.kind)
}

#[tokio::test]
async fn the_memory_limit_covers_all_memories_together() {
    let grow = |pages| {
        format!(
            "(drop (memory.grow 0 (i32.const 7))) (drop (memory.grow $second (i32.const {pages})))"
        )
    };
    assert_eq!(kind("(memory $second 1)", &grow(7)).await, None);
    assert_eq!(kind("(memory $second 1)", &grow(8)).await, Some(Memory));
}

#[tokio::test]
async fn a_table_is_bounded_and_counts_as_memory() {
    let grow = |table, elements| {
        format!("(drop (table.grow {table} (ref.null func) (i32.const {elements})))")
    };
    let tables = "(table 0 funcref) (table 0 funcref)";
    assert_eq!(kind(tables, &grow(0, 65_536)).await, None);
    assert_eq!(kind(tables, &grow(0, 65_537)).await, Some(Memory));
    assert_eq!(
        kind(tables, &(grow(0, 65_536) + &grow(1, 65_536))).await,
        Some(Memory)
    );
}

#[tokio::test]
async fn memory_is_clean_in_every_run_even_where_the_last_one_grew_it() {
    let body = "(drop (memory.grow (i32.const 10)))
        (if (i32.or (i32.load (i32.const 60000)) (i32.load (i32.const 600000))) (then unreachable))
        (i32.store (i32.const 60000) (i32.const 1)) (i32.store (i32.const 600000) (i32.const 1))";
    let set = folder_with(component(&description(), "", body))
        .load(&LOADER)
        .await
        .unwrap();
    for _ in 0..20 {
        assert_eq!(failure(&mutate(&set, &pod()).await), None);
    }
}

#[tokio::test]
async fn wasi_resources_are_bounded() {
    let hold = |timers| {
        format!(
            "(loop (drop (call $subscribe (i64.const 1)))
               (br_if 0 (i32.lt_u (local.tee $count (i32.add (local.get $count) (i32.const 1))) (i32.const {timers}))))"
        )
    };
    // A timer is two resources.
    assert_eq!(kind("", &hold(512)).await, None);
    assert_eq!(kind("", &hold(513)).await, Some(Limit));
}

#[tokio::test]
async fn one_call_for_random_bytes_is_bounded() {
    let ask = |bytes| {
        format!(
            "(drop (memory.grow (i32.const 2))) (call $random (i64.const {bytes}) (i32.const 48))"
        )
    };
    assert_eq!(run("", &ask(65_536)).await, None);
    assert_has(
        &run("", &ask(65_537)).await.unwrap().message,
        "exceeds limit 65536",
    );
}

#[tokio::test]
async fn invalid_results_are_traps() {
    let error_at = |address, length| {
        format!(
            "(i32.store (i32.const 16) (i32.const 1)) (i32.store (i32.const 20) (i32.const {address})) (i32.store (i32.const 24) (i32.const {length}))"
        )
    };
    let unknown_case = "(i32.store (i32.const 16) (i32.const 7))".to_owned();
    let not_utf8 = error_at(48, 1) + "(i32.store (i32.const 48) (i32.const 255))";
    for body in [unknown_case, not_utf8, error_at(48, 1 << 30)] {
        let failure = run("", &body).await.unwrap();
        assert_eq!(failure.kind, Trap, "{failure}");
        assert_has(&failure.message, "misused the interface");
    }
}

#[tokio::test]
async fn what_one_call_hands_to_the_host_is_bounded() {
    let return_error = |bytes| {
        format!(
            "(drop (memory.grow (i32.const 600))) (i32.store (i32.const 16) (i32.const 1))
             (i32.store (i32.const 20) (i32.const 65536)) (i32.store (i32.const 24) (i32.const {bytes}))"
        )
    };
    for (bytes, kind) in [(16 << 20, FailureKind::Error), ((16 << 20) + 1, Trap)] {
        let folder = folder_with(component(&description(), "", &return_error(bytes)));
        folder.write(
            "policy.json",
            policy(
                "handmade",
                json!({"module": "module.wasm", "limits": {"timeout": "20s"}}),
            ),
        );
        let failure = failure(&mutate(&folder.load(&LOADER).await.unwrap(), &pod()).await).unwrap();
        assert_eq!(failure.kind, kind);
        assert!(failure.message.len() < 4096);
    }
}
