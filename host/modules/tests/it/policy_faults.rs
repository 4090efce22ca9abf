//! A faulty manifest is refused with the place, the cause and the likely cure.

use serde_json::json;

use crate::handmade::{component, description, folder_with};
use crate::support::*;

const HEAD: &str = "apiVersion: wasmit.dev/v1alpha1\nkind: WasmPolicy\nmetadata:\n  name: one\n";

async fn faults(manifests: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write("p.yaml", manifests);
    folder
        .load(&LOADER)
        .await
        .err()
        .expect("the policies loaded")
        .lines()
        .map(str::to_owned)
        .collect()
}

#[tokio::test]
async fn every_fault_of_a_spec_is_reported() {
    let spec = "spec:
  module: builtin:pod-security
  mode: Enforce
  priority: high
  match:
    namespaceSelecter: {}
    objectSelector: {matchLabels: {managed: yes}}
    rules:
      - {apiGroups: [''], apiVersions: [v1], operations: [CREAT]}
";
    let expected = [
        r#"p.yaml:7:3: one: spec.mode: "Enforce" is not allowed; did you mean "enforce"?"#,
        "p.yaml:8:3: one: spec.priority: expected integer, found string",
        r#"p.yaml:10:5: one: spec.match.namespaceSelecter: unknown field; did you mean "namespaceSelector"?"#,
        "p.yaml:11:36: one: spec.match.objectSelector.matchLabels.managed: expected string, found boolean: put it in quotes",
        "p.yaml:13:9: one: spec.match.rules[0]: needs resources",
        r#"p.yaml:13:59: one: spec.match.rules[0].operations[0]: "CREAT" is not allowed; did you mean "CREATE"?"#,
    ];
    assert_eq!(faults(&format!("{HEAD}{spec}")).await, expected);
}

#[tokio::test]
async fn each_mistake_has_its_own_message() {
    let sound =
        format!("{HEAD}spec:\n  module: builtin:pod-security\n  settings: {{level: baseline}}\n");
    let cases = [
        (
            "kind: WasmPolicy",
            "kind: WasmPolicies",
            r#"p.yaml:2:1: one: kind: unknown kind "WasmPolicies"; did you mean "WasmPolicy"?"#,
        ),
        (
            "wasmit.dev/v1alpha1",
            "wasmit.dev/v1",
            r#"p.yaml:1:1: one: apiVersion: expected "wasmit.dev/v1alpha1""#,
        ),
        ("wasmit.dev/v1alpha1", "v1", "apiVersion: expected"),
        (
            "name: one",
            "name: One_1",
            "p.yaml:4:3: One_1: metadata.name: expected a name",
        ),
        (
            "name: one",
            "name: one\n  namespace: team",
            "p.yaml:5:3: one: metadata.namespace: this kind is cluster-scoped",
        ),
        (
            "spec:",
            "mode: warn\nspec:",
            "p.yaml:5:1: one: mode: unknown field",
        ),
        (
            "  module: builtin:pod-security\n",
            "",
            "p.yaml:5:1: one: spec: needs module",
        ),
        (
            "pod-security",
            "pod-securty",
            r#"p.yaml:6:3: one: spec.module: there is no built-in policy "pod-securty"; did you mean "pod-security"?"#,
        ),
        ("builtin:", "", r#"did you mean "builtin:pod-security"?"#),
        (
            "builtin:pod-security",
            "absent.wasm",
            "spec.module: cannot read absent.wasm",
        ),
        (
            "builtin:pod-security",
            "ftp://example.com/a.wasm",
            "is not builtin:NAME",
        ),
        (
            "baseline",
            "basline",
            r#"p.yaml:7:14: one: spec.settings.level: "basline" is not allowed; did you mean "baseline"?"#,
        ),
        (
            "baseline",
            "baseline, verison: latest",
            r#"spec.settings.verison: unknown field; did you mean "version"?"#,
        ),
        (
            "spec:",
            "spec:\n  limits: {timeout: 1h}",
            "p.yaml:6:12: one: spec.limits.timeout:",
        ),
        (
            "spec:",
            "spec:\n  limits: {timeout: 5}",
            r#"p.yaml:6:12: one: spec.limits.timeout: expected a value such as "500ms", found number"#,
        ),
        (
            "spec:",
            "spec:\n  priority: 99999999999",
            "p.yaml:6:3: one: spec.priority:",
        ),
        ("{level", "[level", "invalid YAML"),
    ];
    for (from, to, expected) in cases {
        let faults = faults(&sound.replace(from, to)).await;
        assert_eq!(faults.len(), 1, "{faults:?}");
        assert_has(&faults[0], expected);
    }
    assert_eq!(
        faults(&format!("{sound}---\n{sound}")).await,
        ["p.yaml:12:3: one: metadata.name: the name is already used at p.yaml:4:3"]
    );
}

#[tokio::test]
async fn an_exception_names_policies_that_exist_or_globs_and_expires_at_a_time() {
    let exception = "apiVersion: wasmit.dev/v1alpha1\nkind: WasmPolicyException\nmetadata: {name: legacy}\nspec:\n  reason: old\n  policies: [handmade, 'team-*']\n";
    let folder = folder_with(component(&description(), "", ""));
    folder.write("exception.yaml", exception);
    assert_eq!(folder.load(&LOADER).await.unwrap().exceptions().len(), 1);
    folder.write("exception.yaml", exception.replace("handmade", "hand-made"));
    let expected = r#"exception.yaml:6:14: legacy: spec.policies[0]: no policy is named "hand-made"; did you mean "handmade"?"#;
    assert_eq!(folder.load(&LOADER).await.err().unwrap(), expected);
    for (time, wanted) in [("2030", "value"), ("tomorrow", "date-time")] {
        folder.write("exception.yaml", format!("{exception}  expires: {time}\n"));
        assert_has(
            &folder.load(&LOADER).await.err().unwrap(),
            &format!(r#"spec.expires: expected a {wanted} such as "2030-01-31T18:00:00Z""#),
        );
    }
}

#[tokio::test]
async fn an_exception_whose_match_came_out_empty_does_not_exempt_everything() {
    let folder = folder_with(component(&description(), "", ""));
    for matching in [
        "",
        "{}",
        "{namespaces: []}",
        "{namespaces: null, excludeNamespaces: [a]}",
        "{objectSelector: {matchLabels: {}}}",
    ] {
        let spec = format!("spec:\n  reason: old\n  policies: ['*']\n  match: {matching}\n");
        let head =
            "apiVersion: wasmit.dev/v1alpha1\nkind: WasmPolicyException\nmetadata: {name: a}";
        folder.write("exception.yaml", format!("{head}\n{spec}"));
        assert_has(
            &folder.load(&LOADER).await.err().unwrap(),
            "would exempt every",
        );
    }
}

#[tokio::test]
async fn a_null_beside_another_criterion_does_not_widen_an_exception() {
    let folder = folder_with(component(&description(), "", ""));
    for (more, field) in [
        (", rules: }", "match.rules"),
        (", excludeNamespaces: }", "match.excludeNamespaces"),
        (
            ", objectSelector: {matchLabels: }}",
            "match.objectSelector.matchLabels",
        ),
        ("}, expires: ", "expires"),
    ] {
        let spec = format!("reason: old, policies: ['*'], match: {{namespaces: [a]{more}");
        let head = "apiVersion: wasmit.dev/v1alpha1\nkind: WasmPolicyException";
        let exception = format!("{head}\nmetadata: {{name: a}}\nspec: {{{spec}}}\n");
        folder.write("exception.yaml", exception);
        assert_has(
            &folder.load(&LOADER).await.err().unwrap(),
            &format!("spec.{field}: it has no value"),
        );
    }
}

#[tokio::test]
async fn settings_are_checked_against_what_the_module_describes() {
    let check = async |schema, settings| {
        let mut description = description();
        description["settingsSchema"] = schema;
        let folder = folder_with(component(&description, "", ""));
        folder.write(
            "policy.json",
            policy(
                "one",
                json!({"module": "module.wasm", "settings": settings}),
            ),
        );
        folder.load(&LOADER).await.err()
    };
    let by_reference = json!({
        "properties": {"checks": {"items": {"$ref": "#/$defs/check"}}},
        "$defs": {"check": {"properties": {"when": {"format": "cel"}, "text": {}}, "unevaluatedProperties": false}},
    });
    assert_eq!(
        check(
            by_reference.clone(),
            json!({"checks": [{"when": "true", "text": "1 +"}]})
        )
        .await,
        None
    );
    assert_has(
        &check(by_reference.clone(), json!({"checks": [{"when": "1 +"}]}))
            .await
            .unwrap(),
        "spec.settings.checks[0].when: ",
    );
    assert_has(
        &check(by_reference, json!({"checks": [{"wehn": "true"}]}))
            .await
            .unwrap(),
        r#"did you mean "when"?"#,
    );
    assert_has(
        &check(json!(null), json!({"a": 1})).await.unwrap(),
        "the module takes no settings",
    );
}

#[tokio::test]
async fn text_from_a_manifest_cannot_drive_the_terminal() {
    let faults = faults(&format!(
        "{HEAD}spec: {{module: \"\\e[2J.wasm\"}}\n\"\\e[2J\\n\": 1\n"
    ))
    .await;
    assert_eq!(faults.len(), 2);
    assert!(!faults.concat().contains('\x1b'));
}
