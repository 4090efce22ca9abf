//! A file that cannot be a policy is refused at load, with what it is.

use serde_json::json;

use crate::handmade::{component, description, folder_with};
use crate::support::*;

async fn refusal(module: impl AsRef<[u8]>) -> String {
    folder_with(module)
        .load(&LOADER)
        .await
        .err()
        .expect("the module loaded")
}

fn wat(text: &str) -> Vec<u8> {
    wat::parse_str(text).unwrap()
}

#[tokio::test]
async fn other_kinds_of_file_are_named() {
    let sound = component(&description(), "", "");
    let cases = [
        (Vec::new(), "an empty file"),
        (b"<html>404</html>".to_vec(), "a text file"),
        (b"(component)".to_vec(), "WebAssembly text"),
        (
            b"version https://git-lfs.github.com/spec/v1\n".to_vec(),
            "Git LFS pointer",
        ),
        (vec![0x1f, 0x8b, 8], "compressed archive"),
        (b"\x7fELF\x02".to_vec(), "native program"),
        (
            wat(r#"(module (func (export "_start")))"#),
            "core WebAssembly module",
        ),
        (
            wat(r#"(module (func (export "__guest_call")))"#),
            "waPC module",
        ),
        (
            wat(r#"(component (instance $run) (export "wasi:cli/run@0.2.0" (instance $run)))"#),
            "exports wasi:cli/run@0.2.0",
        ),
        (sound[..sound.len() / 2].to_vec(), "the module is not valid"),
        (
            component(&description(), "", "(drop (i32.add))"),
            "type mismatch",
        ),
    ];
    for (module, what) in cases {
        let refusal = refusal(module).await;
        assert_has(&refusal, "policy.json:1:");
        assert_has(&refusal, what);
    }
}

#[tokio::test]
async fn a_component_that_imports_more_or_has_other_types_is_refused() {
    let altered = |from: &[u8], to: &[u8]| {
        let mut module = component(&description(), "", "");
        let at = module
            .windows(from.len())
            .position(|window| window == from)
            .unwrap();
        module[at..][..to.len()].copy_from_slice(to);
        module
    };
    assert_has(
        &refusal(altered(b"wasi:random/random", b"acme:")).await,
        "acme:random/random",
    );
    assert_has(&refusal(altered(b"old-object", b"new")).await, "type");
}

#[tokio::test]
async fn a_module_too_large_for_a_slot_is_refused_by_a_large_or_a_small_pool() {
    for (declarations, cause) in [
        ("(memory 0)".repeat(4), "5 memories"),
        ("(table 65537 funcref)".to_owned(), "table"),
    ] {
        let folder = folder_with(component(&description(), &declarations, ""));
        assert_has(&folder.load(&loader(options())).await.err().unwrap(), cause);
        assert!(folder.load(&LOADER).await.is_err());
    }
}

#[tokio::test]
async fn a_module_that_cannot_start_within_the_policys_memory_is_refused() {
    let refusal = refusal(component(&description(), "(memory 17)", "")).await;
    assert_has(
        &refusal,
        "spec.limits.memory: the module needs 1088Ki just to start",
    );
}

#[tokio::test]
async fn a_bad_description_is_refused() {
    let schema = Folder::new();
    let reference = format!("file://{}", schema.write("schema.json", "{}").display());
    let cases = [
        (json!({"phases": ["admire"]}), "unknown variant `admire`"),
        (json!({"phases": []}), "neither mutates nor validates"),
        (
            json!({"phases": ["mutate"], "settingsSchema": {"type": 7}}),
            "settingsSchema is not usable",
        ),
        (
            json!({"phases": ["mutate"], "settingsSchema": {"$ref": reference}}),
            "settingsSchema is not usable",
        ),
    ];
    for (description, cause) in cases {
        assert_has(&refusal(component(&description, "", "")).await, cause);
    }
}

#[tokio::test]
async fn a_describe_that_misbehaves_fails_the_load() {
    for (behavior, cause) in [
        ("panic", "out of cheese"),
        ("grow", "memory limit"),
        ("host-calls", "no review to read"),
        ("error", "spec.settings: out of cheese"),
    ] {
        let folder = Folder::new();
        folder.write(
            "policy.json",
            guest(
                "bad",
                json!({"behavior": behavior, "text": "out of cheese", "inDescribe": true}),
                json!({}),
            ),
        );
        assert_has(&folder.load(&LOADER).await.err().unwrap(), cause);
    }
}

#[tokio::test]
async fn a_schema_that_is_costly_to_check_is_refused_and_a_recursive_one_is_not() {
    let load = async |schema| {
        let mut description = description();
        description["settingsSchema"] = schema;
        folder_with(component(&description, "", ""))
            .load(&LOADER)
            .await
            .err()
    };
    let chain = |length: usize, width| {
        let link = |next| json!({"allOf": vec![json!({"$ref": format!("#/$defs/links/allOf/{next}")}); width]});
        let links: Vec<_> = (1..length).map(link).chain([json!({})]).collect();
        json!({"$ref": "#/$defs/links/allOf/0", "$defs": {"links": {"allOf": links}}})
    };
    assert_eq!(load(chain(8, 2)).await, None);
    assert_eq!(
        load(json!({"properties": {"child": {"$ref": "#"}}})).await,
        None
    );
    for costly in [chain(40, 2), chain(100, 1)] {
        assert_has(
            &load(costly).await.unwrap(),
            "with its references written out",
        );
    }
}
