//! How soon a changed setting is in force in a cluster with two replicas.

use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};
use wasmit_testkit::{Cluster, Method, eventually, free_address};

use crate::Settings;
use crate::inputs::{creating, pod_manifest};
use crate::replica::{Replica, install_crds};
use crate::table::{Table, figure, percentile};

const CHANGES_PER_ROUND: usize = 10;
const POLICY_COUNTS: [usize; 2] = [1, 200];
const POLICIES: &str = "/apis/wasmit.dev/v1alpha1/wasmpolicies";

pub async fn changed_setting(settings: &Settings) -> Result<Table> {
    let cluster = Cluster::start().await;
    install_crds(settings, &cluster)?;
    cluster
        .create("", &policy("version", "default"))
        .await
        .object();
    let _replicas = start_replicas(settings, &cluster).await?;

    let mut table = Table::new([
        "Policies",
        "Until a pod gets it, p50, ms",
        "Until Ready, p50, ms",
        "Until Ready, slowest, ms",
    ]);
    let mut created = 1;
    for count in POLICY_COUNTS {
        for name in (created..count).map(|number| format!("team-{number}")) {
            let other = policy(&name, &name).to_string();
            cluster.send(Method::POST, POLICIES, other).await.object();
        }
        created = count;
        eventually("every policy is ready", async || {
            let list = cluster.get(POLICIES).await.object();
            list["items"]
                .as_array()
                .is_some_and(|all| all.iter().all(is_ready))
        })
        .await;

        let (mut applied, mut ready) = (Vec::new(), Vec::new());
        for change in 0..CHANGES_PER_ROUND * settings.rounds.get() {
            let times = time_change(&cluster, &format!("{count}-{change}")).await;
            applied.push(times.0);
            ready.push(times.1);
        }
        table.row([
            count.to_string(),
            figure(percentile(&mut applied, 50)),
            figure(percentile(&mut ready, 50)),
            figure(ready.into_iter().fold(0.0, f64::max)),
        ]);
    }
    Ok(table)
}

/// The milliseconds from sending it until a pod gets the new value, and until both replicas have it.
async fn time_change(cluster: &Cluster, version: &str) -> (f64, f64) {
    let (path, pod) = (format!("{POLICIES}/version"), pod_manifest().to_string());
    let patch = json!({"spec": {"settings": labelling(version)}}).to_string();
    let start = Instant::now();
    cluster.send(Method::PATCH, &path, patch).await.object();
    eventually("the change is applied", async || {
        let pods = "/api/v1/namespaces/default/pods?dryRun=All";
        let admitted = cluster.send(Method::POST, pods, &*pod).await.object();
        admitted["metadata"]["labels"]["version"] == version
    })
    .await;
    let applied = start.elapsed();
    eventually("the policy is ready", async || {
        is_ready(&cluster.get(&path).await.object())
    })
    .await;
    (
        applied.as_secs_f64() * 1e3,
        start.elapsed().as_secs_f64() * 1e3,
    )
}

fn is_ready(policy: &Value) -> bool {
    let ready = &policy["status"]["conditions"][0];
    ready["status"] == "True" && ready["observedGeneration"] == policy["metadata"]["generation"]
}

fn policy(name: &str, namespace: &str) -> Value {
    let matching = json!({"rules": creating("", "pods"), "namespaces": [namespace]});
    json!({
        "apiVersion": "wasmit.dev/v1alpha1",
        "kind": "WasmPolicy",
        "metadata": {"name": name},
        "spec": {"module": "builtin:patch", "settings": labelling("first"), "match": matching},
    })
}

fn labelling(version: &str) -> Value {
    json!({"merge": {"metadata": {"labels": {"version": version}}}})
}

/// The API server calls the first. A change has to wait for both.
async fn start_replicas(settings: &Settings, cluster: &Cluster) -> Result<[Replica; 2]> {
    let (first, second) = (free_address(), free_address());
    Ok([
        Replica::start(settings, cluster, [first, first], &[]).await?,
        Replica::start(settings, cluster, [second, first], &[]).await?,
    ])
}
