//! What admission adds to creating a pod. Each way of mutating it has a namespace to itself in one
//! API server, so that they can take turns request by request.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use wasmit_testkit::{Cluster, Method, Webhook, eventually};

use crate::Settings;
use crate::canned::Canned;
use crate::contender::Contender;
use crate::inputs::{Policies, creating, peer, pod_manifest, pod_review};
use crate::table::{Table, figure, median, percentile};

const CREATES_PER_ROUND: usize = 200;

/// By namespace. The first is the baseline.
const WAYS: [(&str, &str); 6] = [
    ("plain", "None"),
    ("canned", "A webhook with a canned reply"),
    ("wasmit", "wasmit"),
    ("set", "wasmit, through builtin:set"),
    ("opa", "OPA"),
    ("in-tree", "Six CEL MutatingAdmissionPolicies"),
];

pub async fn added_time(settings: &Settings) -> Result<Table> {
    let six = Policies::standard_mutators()?;
    let wasmit = Contender::wasmit(settings, "wasmit", &six.arguments()).await?;
    let in_cel = Policies::standard_mutators_in_cel()?;
    let set = Contender::wasmit(settings, "set", &in_cel.arguments()).await?;
    let opa = Contender::opa().await?;
    let canned = Canned::start(&wasmit.review(&pod_review("typical")).await?.0.patch).await?;

    let cluster = Cluster::start().await;
    for (namespace, _) in WAYS {
        cluster.create_namespace(namespace, json!({})).await;
    }
    register(&cluster, "canned", |name| canned.mutating(name)).await;
    register(&cluster, "wasmit", |name| wasmit.mutating(name)).await;
    register(&cluster, "set", |name| set.mutating(name)).await;
    register(&cluster, "opa", |name| opa.mutating(name)).await;
    let applied = cluster
        .kubectl()
        .args(["create", "-f"])
        .arg(peer("standard-set-cel.yaml"))
        .output()?;
    ensure!(
        applied.status.success(),
        "{}",
        String::from_utf8_lossy(&applied.stderr)
    );

    let pod = pod_manifest().to_string();
    let expected = create(&cluster, "wasmit", &pod).await.1;
    ensure!(
        expected != create(&cluster, "plain", &pod).await.1,
        "wasmit changes nothing"
    );
    for (namespace, name) in &WAYS[1..] {
        let is_the_same = async || create(&cluster, namespace, &pod).await.1 == expected;
        eventually(&format!("{name} gives the same pod as wasmit"), is_the_same).await;
    }

    let mut times = WAYS.map(|_| Vec::new());
    let (mut order, mut rng) = (Vec::from_iter(0..WAYS.len()), fastrand::Rng::with_seed(0));
    for _ in 0..CREATES_PER_ROUND * settings.rounds.get() {
        // Each pays for some of the garbage that the one before it left, so the order varies.
        rng.shuffle(&mut order);
        for &way in &order {
            times[way].push(create(&cluster, WAYS[way].0, &pod).await.0);
        }
    }
    let baseline = median(times[0].clone());
    let mut table = Table::new(["Admission", "p50, ms", "p99, ms", "Added to p50, ms"]);
    for ((_, name), times) in WAYS.iter().zip(&mut times) {
        let (p50, p99) = (percentile(times, 50), percentile(times, 99));
        table.row([
            name.to_string(),
            figure(p50),
            figure(p99),
            figure(p50 - baseline),
        ]);
    }
    Ok(table)
}

async fn register(cluster: &Cluster, namespace: &str, named: impl Fn(&str) -> Webhook) {
    let selector = json!({"matchLabels": {"kubernetes.io/metadata.name": namespace}});
    let webhook = named(namespace)
        .with("rules", creating("", "pods"))
        .with("namespaceSelector", selector);
    cluster.register(&webhook).await;
}

/// The milliseconds that it takes, and the spec that the pod gets.
async fn create(cluster: &Cluster, namespace: &str, pod: &str) -> (f64, Value) {
    let path = format!("/api/v1/namespaces/{namespace}/pods?dryRun=All");
    let start = Instant::now();
    let response = cluster.send(Method::POST, &path, pod).await;
    (
        start.elapsed().as_secs_f64() * 1e3,
        response.object()["spec"].take(),
    )
}
