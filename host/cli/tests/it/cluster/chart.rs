//! The chart's life in a cluster with its controllers: install, upgrade, uninstall.

use std::process::Command;

use tokio::task::block_in_place;
use wasmit_testkit::{repository, tool};

use super::installation::{Installation, helm};
use super::*;
use crate::support::Output;

#[tokio::test(flavor = "multi_thread")]
async fn the_chart_installs_upgrades_and_leaves_no_webhook_behind() {
    let mut installation = Installation::start(&[]).await;
    installation.cluster.start_controllers();
    let cluster = &installation.cluster;
    activate(cluster, &[labeller("team", "shop", json!({}))]).await;
    gets_label(cluster, "default", &pod(), "team", "shop".into()).await;
    assert_has(
        &kubectl(cluster, "get wasmit", "").stdout,
        "builtin:patch   enforce   0          True",
    );

    its_pods_meet_the_restricted_standard(cluster).await;
    rendered_objects_pass_a_server_side_dry_run(cluster);
    its_service_account_has_only_what_it_needs(cluster);
    an_upgrade_changes_the_registration(&mut installation).await;

    installation.kill_all();
    let cluster = &installation.cluster;
    gets_refused(cluster, "default", &pod(), "failed calling webhook").await;
    helm(cluster, &["uninstall", "wasmit"]);
    for path in WEBHOOKS
        .iter()
        .chain(&["/api/v1/namespaces/wasmit/secrets/wasmit-tls"])
    {
        eventually(&format!("{path} is gone"), async || {
            cluster.get(path).await.status == 404
        })
        .await;
    }
    gets_label(cluster, "default", &pod(), "team", Value::Null).await;
    cluster.get(&format!("{POLICIES}/team")).await.object();
}

fn kubectl(cluster: &Cluster, arguments: &str, input: &str) -> Output {
    block_in_place(|| Output::with_input(cluster.kubectl().args(arguments.split(' ')), input))
}

/// The namespace enforces that standard, so the ReplicaSet could not make them otherwise.
async fn its_pods_meet_the_restricted_standard(cluster: &Cluster) {
    eventually("the Deployment has its pods", async || {
        let pods = cluster.get("/api/v1/namespaces/wasmit/pods").await.object();
        pods["items"].as_array().unwrap().len() == 2
    })
    .await;
}

fn rendered_objects_pass_a_server_side_dry_run(cluster: &Cluster) {
    let options = "--set=tls.clientCAConfigMap=ca,podLabels.a=b,tolerations[0].operator=Exists,\
        reads[0].apiGroups[0]=apps,reads[0].resources[0]=deployments,imagePullSecrets[0].name=pull";
    let chart = helm(
        cluster,
        &[
            "template",
            "wasmit",
            "deploy/chart",
            "--include-crds",
            options,
        ],
    );
    let base = repository().join("deploy/kustomize");
    let base = Output::of(Command::new(tool("kustomize")).arg("build").arg(base)).exits(0);
    for manifests in [chart.stdout, base.stdout] {
        let apply =
            "apply --server-side --field-manager=helm --dry-run=server --warnings-as-errors -f -";
        assert_has(
            &kubectl(cluster, apply, &manifests).exits(0).stdout,
            "deployment.apps/wasmit",
        );
    }
}

fn its_service_account_has_only_what_it_needs(cluster: &Cluster) {
    for request in [
        "list secrets -n wasmit",
        "list configmaps -A",
        "update wasmpolicies",
        "patch mutatingwebhookconfigurations/other",
    ] {
        let question = format!("auth can-i --as=system:serviceaccount:wasmit:wasmit {request}");
        assert_eq!(kubectl(cluster, &question, "").stdout, "no\n", "{request}");
    }
}

async fn an_upgrade_changes_the_registration(installation: &mut Installation) {
    installation
        .cluster
        .create_namespace("lab", json!({}))
        .await;
    let values = "--set=webhook.allowKubeSystem=true,webhook.excludeNamespaces={lab}";
    helm(
        &installation.cluster,
        &[
            "upgrade",
            "wasmit",
            "deploy/chart",
            "--reuse-values",
            values,
        ],
    );
    installation.roll().await;
    gets_label(
        &installation.cluster,
        "kube-system",
        &pod(),
        "team",
        "shop".into(),
    )
    .await;
    gets_label(&installation.cluster, "lab", &pod(), "team", Value::Null).await;
}
