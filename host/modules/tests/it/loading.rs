//! Which files become policies, and how modules are shared.

use std::os::unix::fs::symlink;

use serde_json::json;
use wasmit_admission::PolicySet;
use wasmit_api::WasmPolicySpec;
use wasmit_modules::builtin_names;

use crate::handmade::{component, description, folder_with};
use crate::support::*;

fn allow(name: &str) -> String {
    guest(name, json!({"behavior": "allow"}), json!({}))
}

fn names(set: &PolicySet) -> Vec<&str> {
    set.policies().iter().map(|policy| &*policy.name).collect()
}

#[tokio::test]
async fn a_folder_yields_its_policies_and_passes_over_the_rest() {
    let folder = Folder::new();
    folder.write("a.yml", allow("a"));
    folder.write(
        "deep/er/list.json",
        format!(
            r#"{{"apiVersion":"v1","kind":"List","items":[{},{}]}}"#,
            allow("b"),
            allow("c")
        ),
    );
    folder.write("a.test.yaml", allow("in-a-suite"));
    folder.write(".hidden/d.yaml", allow("hidden"));
    folder.write("e.yaml.bak", allow("backup"));
    folder.write(
        "pod.yaml",
        "apiVersion: v1\nkind: Pod\n---\n- a patch\n---\nvalues: {}\n",
    );
    folder.write(
        "kustomization.yaml",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
    );
    symlink(folder.path(""), folder.path("deep/loop")).unwrap();
    symlink("nowhere", folder.path("dangling")).unwrap();
    assert_eq!(names(&folder.load(&LOADER).await.unwrap()), ["a", "b", "c"]);
}

#[tokio::test]
async fn a_mounted_config_map_is_read_once_with_its_module() {
    let folder = Folder::new();
    folder.write(
        "..2027_01_04/policy.yaml",
        policy("mounted", json!({"module": "module.wasm"})),
    );
    folder.write(
        "..2027_01_04/module.wasm",
        component(&description(), "", ""),
    );
    for (target, link) in [
        ("..2027_01_04", "..data"),
        ("..data/policy.yaml", "policy.yaml"),
        ("..data/module.wasm", "module.wasm"),
    ] {
        symlink(target, folder.path(link)).unwrap();
    }
    let loaded = LOADER
        .load_paths(&[folder.path(""), folder.path("policy.yaml")])
        .await
        .unwrap();
    assert_eq!(names(&loaded.set), ["mounted"]);
    assert_eq!(
        loaded.files,
        [folder.path("module.wasm"), folder.path("policy.yaml")]
    );
}

#[tokio::test]
async fn an_empty_folder_is_an_empty_set_but_a_named_file_must_hold_a_policy() {
    let folder = Folder::new();
    let pod = folder.write("pod.yaml", "apiVersion: v1\nkind: Pod\n");
    assert!(folder.load(&LOADER).await.unwrap().policies().is_empty());
    let cases = [
        (pod, "holds no WasmPolicy"),
        (folder.path("absent"), "cannot read it"),
        (folder.write("a.wasm", ""), "spec.module"),
    ];
    for (path, cause) in cases {
        assert_has(
            &LOADER.load_paths(&[path]).await.err().unwrap().to_string(),
            cause,
        );
    }
}

#[tokio::test]
async fn fields_left_empty_count_as_absent() {
    let folder = folder_with(component(&description(), "", ""));
    folder.write("more.yaml", "apiVersion: wasmit.dev/v1alpha1\nkind: WasmPolicy\nmetadata: {name: more}\nspec:\n  module: module.wasm\n  settings:\n  match:\n    namespaces:\n");
    assert_eq!(
        names(&folder.load(&LOADER).await.unwrap()),
        ["handmade", "more"]
    );
}

#[tokio::test]
async fn a_module_is_shared_by_digest_and_freed_with_its_last_policy() {
    let loader = loader(options());
    let module = component(&description(), "", "");
    let folder = folder_with(&module);
    folder.write("copy.wasm", &module);
    folder.write(
        "many.json",
        (0..1000)
            .map(|number| policy(&format!("p{number}"), json!({"module": "copy.wasm"})))
            .collect::<String>(),
    );
    let (first, reloaded) = (
        folder.load(&loader).await.unwrap(),
        folder.load(&loader).await.unwrap(),
    );
    assert_eq!(
        (reloaded.policies().len(), loader.module_count()),
        (1001, 1)
    );

    folder.write("module.wasm", component(&description(), "", "unreachable"));
    let changed = folder.load(&loader).await.unwrap();
    assert_eq!(loader.module_count(), 2);
    assert!(!mutate(&changed, &pod()).await.is_allowed());
    drop((first, reloaded, changed));
    assert_eq!(loader.module_count(), 0);
}

#[tokio::test]
async fn a_clusters_policy_cannot_name_a_path() {
    let folder = folder_with(component(&description(), "", ""));
    let spec = WasmPolicySpec {
        module: folder.path("module.wasm").display().to_string(),
        ..WasmPolicySpec::default()
    };
    let error = LOADER.load_pinned("one", &spec, None).await.err().unwrap();
    assert_has(&error.to_string(), "a cluster has no files");
}

#[tokio::test]
async fn every_builtin_has_its_own_name_and_a_schema_that_any_module_could_have() {
    assert!(builtin_names().any(|name| name == "patch"));
    for name in builtin_names() {
        let built_in = LOADER.describe(&format!("builtin:{name}")).await.unwrap();
        assert_eq!(built_in.name, name);
        // The loader trusts a built-in's schema, and checks the same one in another module.
        let mut other = description();
        other["settingsSchema"] = json!(built_in.settings_schema);
        let folder = folder_with(component(&other, "", ""));
        let module = folder.path("module.wasm");
        LOADER.describe(module.to_str().unwrap()).await.unwrap();
    }
}
