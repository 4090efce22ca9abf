//! The example, against a real API server, with no permissions but those in `rbac.yaml`.

use std::fs;
use std::process::Command;

use serde_json::json;
use wasmit_testkit::{Cluster, repository};

#[tokio::test]
async fn the_example_needs_no_more_than_its_role() {
    let cluster = Cluster::start().await;
    for definition in wasmit_api::crds() {
        cluster.define(&json!(definition)).await;
    }
    let run_as = async |account| {
        let kubeconfig = cluster.kubeconfig_of("default", account).await;
        let mut command = Command::new(env!("CARGO_BIN_EXE_api-client"));
        command.env("KUBECONFIG", kubeconfig).output().unwrap()
    };
    let refusal = run_as("default").await.stderr;
    assert!(String::from_utf8_lossy(&refusal).contains("forbidden"));

    let role = repository().join("examples/api-client/rbac.yaml");
    let applied = cluster.kubectl().args(["create", "-f"]).arg(&role).output();
    assert!(applied.unwrap().status.success());
    let create = json!({"verb": "create", "group": "wasmit.dev", "resource": "wasmpolicies"});
    (cluster.wait_until_allowed("default", "api-client", create)).await;

    let output = run_as("api-client").await;
    assert!(output.status.success(), "{output:?}");
    let printed = String::from_utf8(output.stdout).unwrap();
    let left = cluster.get("/apis/wasmit.dev/v1alpha1/wasmpolicies").await;
    assert_eq!(left.object()["items"], json!([]));

    let page = fs::read_to_string(repository().join("docs/api.md")).unwrap();
    for shown in [fs::read_to_string(role).unwrap(), printed] {
        assert!(
            page.contains(&format!("\n{shown}```")),
            "docs/api.md does not show:\n{shown}"
        );
    }
}
