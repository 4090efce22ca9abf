//! Small manifests for the command line's tests.

use wasmit_testkit::test_guest;

pub const POD: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: app
    image: nginx:1.27
";

pub const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: nginx:1.27
";

/// One document. `spec` is the inside of a YAML flow map.
pub fn policy(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: wasmit.dev/v1alpha1\nkind: WasmPolicy\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n"
    )
}

/// The `rules` of a `match`, for a resource in any group.
pub fn rules(resource: &str, operations: &str) -> String {
    format!(
        "rules: [{{apiGroups: ['*'], apiVersions: ['*'], resources: [{resource}], operations: [{operations}]}}]"
    )
}

/// `builtin:patch` on the creation of pods. `more` holds other fields of the spec.
pub fn patch(name: &str, settings: &str, more: &str) -> String {
    patch_on(&rules("pods", "CREATE"), name, settings, more)
}

pub fn patch_on(matching: &str, name: &str, settings: &str, more: &str) -> String {
    policy(
        name,
        &format!(
            "module: 'builtin:patch', match: {{{matching}}}, settings: {{{settings}}}, {more}"
        ),
    )
}

/// Forces the label `team` of new pods.
pub fn team(name: &str, team: &str, more: &str) -> String {
    patch(
        name,
        &format!("merge: {{metadata: {{labels: {{team: {team}}}}}}}"),
        more,
    )
}

/// `builtin:cel` with one validation.
pub fn cel(matching: &str, name: &str, expression: &str, message: &str) -> String {
    let settings = format!("validations: [{{expression: {expression:?}, message: {message:?}}}]");
    policy(
        name,
        &format!("module: 'builtin:cel', match: {{{matching}}}, settings: {{{settings}}}"),
    )
}

/// The guest that misbehaves on demand.
pub fn guest(name: &str, settings: &str, more: &str) -> String {
    policy(
        name,
        &format!(
            "module: {:?}, settings: {{{settings}}}, {more}",
            test_guest()
        ),
    )
}
