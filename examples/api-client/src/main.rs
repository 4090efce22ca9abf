//! Takes one WasmPolicy through its life, in the cluster of the current kubeconfig or of the pod
//! that it runs in. `rbac.yaml` holds every permission that it needs.

use anyhow::Result;
use kube::api::{DeleteParams, Patch, PatchParams, PostParams};
use kube::{Api, Client};
use serde_json::json;
use wasmit_api::{Match, Mode, WasmPolicy, WasmPolicySpec};

const NAME: &str = "example-pod-security";

#[tokio::main]
async fn main() -> Result<()> {
    let policies = Api::<WasmPolicy>::all(Client::try_default().await?);

    let spec = WasmPolicySpec {
        module: "builtin:pod-security".to_owned(),
        settings: serde_json::from_value(json!({"level": "baseline"}))?,
        mode: Mode::Audit,
        matching: Match {
            namespaces: vec!["example".to_owned()],
            ..Match::default()
        },
        ..WasmPolicySpec::default()
    };
    let policy = WasmPolicy::new(NAME, spec);
    let created = policies.create(&PostParams::default(), &policy).await?;
    show("created", &created);

    show("read", &policies.get(NAME).await?);

    // wasmit writes the status meanwhile, which would make a replace conflict. A patch does not.
    let change = json!({"spec": {"mode": Mode::Warn, "settings": {"level": "restricted"}}});
    let (parameters, patch) = (PatchParams::default(), Patch::Merge(change));
    show("updated", &policies.patch(NAME, &parameters, &patch).await?);

    policies.delete(NAME, &DeleteParams::default()).await?;
    println!("deleted {NAME}");
    Ok(())
}

fn show(what: &str, policy: &WasmPolicy) {
    let (mode, settings) = (policy.spec.mode.as_str(), json!(policy.spec.settings));
    println!("{what} {NAME}: {mode} {settings}");
}
