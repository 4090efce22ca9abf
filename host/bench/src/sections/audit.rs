//! What an audit costs as a cluster grows, and what it does to admission meanwhile.

use std::io::{Read, Seek};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use wasmit_testkit::{Client, Cluster, Method, eventually, free_address, repository};

use crate::inputs::pod_manifest;
use crate::replica::{Replica, install_crds};
use crate::table::{Table, figure, percentile};
use crate::{Settings, usage};

const NAMESPACES: usize = 20;
const POLICIES: &str = "examples/standard-set";
const PAUSE: Duration = Duration::from_millis(10);
const BETWEEN_AUDITS: Duration = Duration::from_secs(1);

pub async fn as_pods_grow(settings: &Settings) -> Result<Table> {
    let cluster = Cluster::start().await;
    install(&cluster, settings).await?;
    let mut table = Table::new([
        "Process",
        "Pods",
        "One audit, s",
        "Peak resident, MiB",
        "Create p50, ms",
        "Create p99, ms",
    ]);
    // Fills the compile cache.
    command_line(&cluster, settings, 0)?;
    let mut stored = 0;
    for &pods in &settings.pods {
        let creates = stream::iter(stored..pods).map(|number| store_pod(&cluster, number));
        creates.buffer_unordered(8).collect::<()>().await;
        stored = stored.max(pods);
        for (name, figures) in [
            ("wasmit audit", command_line(&cluster, settings, stored)?),
            ("Leader, no audit", leader(&cluster, settings, false).await?),
            ("Leader, auditing", leader(&cluster, settings, true).await?),
        ] {
            let figures = figures.map(|it| it.map_or_default(figure));
            table.row(
                [name.to_owned(), stored.to_string()]
                    .into_iter()
                    .chain(figures),
            );
        }
    }
    Ok(table)
}

/// The last four columns.
type Figures = [Option<f64>; 4];

async fn install(cluster: &Cluster, settings: &Settings) -> Result<()> {
    for number in 0..NAMESPACES {
        (cluster.create_namespace(&format!("team-{number}"), json!({}))).await;
    }
    cluster.define_reports().await;
    install_crds(settings, cluster)?;
    let established = ["wait", "--for=condition=Established", "crd", "--all"];
    for arguments in [&established[..], &["create", "-f", POLICIES]] {
        let mut kubectl = cluster.kubectl();
        let output = kubectl.current_dir(repository()).args(arguments).output()?;
        ensure!(output.status.success(), "{output:?}");
    }
    Ok(())
}

async fn store_pod(cluster: &Cluster, number: usize) {
    let mut pod = pod_manifest();
    pod["metadata"]["name"] = format!("pod-{number}").into();
    let path = format!("/api/v1/namespaces/team-{}/pods", number % NAMESPACES);
    (cluster.send(Method::POST, &path, pod.to_string()).await).object();
}

fn command_line(cluster: &Cluster, settings: &Settings, pods: usize) -> Result<Figures> {
    let mut output = tempfile::tempfile()?;
    let mut command = Command::new(&settings.wasmit);
    command
        .current_dir(repository())
        .args(["audit", "-o", "json", "-p", POLICIES])
        .env("KUBECONFIG", cluster.kubeconfig());
    let (seconds, peak) = usage::of_command(command.stdout(output.try_clone()?))?;
    let mut text = String::new();
    output.rewind()?;
    output.read_to_string(&mut text)?;
    let audited = &serde_json::from_str::<Value>(&text)?["summary"]["objects"];
    ensure!(*audited == pods, "it audited {audited} of {pods} pods");
    Ok([Some(seconds), Some(peak), None, None])
}

/// Creates pods through its webhook, for two audits that write reports or else for the rounds' time.
async fn leader(cluster: &Cluster, settings: &Settings, is_auditing: bool) -> Result<Figures> {
    let interval =
        Vec::from_iter(is_auditing.then(|| format!("--audit-interval={BETWEEN_AUDITS:?}")));
    let Replica {
        mut process,
        metrics,
    } = Replica::start(settings, cluster, [free_address(); 2], &interval).await?;
    let pod = pod_manifest().to_string();
    let is_mutated = async || create(cluster, &pod).await.is_ok();
    eventually("the policies are in force", is_mutated).await;

    let audits = async || {
        let text = Client::get(metrics, "/metrics").await.expect("metrics");
        let series = r#"wasmit_audits_total{result="complete"} "#;
        let count = text
            .text()
            .lines()
            .find_map(|it| it.strip_prefix(series)?.parse().ok());
        count.unwrap_or(0)
    };
    // The audit that is under way may have begun before the policies were in force.
    let target = audits().await + 3;
    let length = Duration::from_millis(settings.turn.get()) * settings.rounds.get() as u32;
    if is_auditing {
        eventually("an audit ends", async || audits().await + 2 >= target).await;
    }
    let (start, mut times) = (Instant::now(), Vec::new());
    loop {
        for _ in 0..10 {
            times.push(create(cluster, &pod).await?);
            tokio::time::sleep(PAUSE).await;
        }
        match is_auditing {
            true if audits().await >= target => break,
            true => ensure!(start.elapsed().as_secs() < 900, "the audits do not end"),
            false if start.elapsed() >= length => break,
            false => {}
        }
    }
    let each = (start.elapsed() / 2).saturating_sub(BETWEEN_AUDITS);
    let peak = usage::peak_resident_mib(process.id())?;
    process.terminate();
    process.wait_for_exit().await;
    let [p50, p99] = [50, 99].map(|percent| Some(percentile(&mut times, percent)));
    Ok([
        is_auditing.then_some(each.as_secs_f64()),
        Some(peak),
        p50,
        p99,
    ])
}

/// The milliseconds that a dry run takes. It fails unless the policies have changed the pod.
async fn create(cluster: &Cluster, pod: &str) -> Result<f64> {
    let start = Instant::now();
    let path = "/api/v1/namespaces/team-0/pods?dryRun=All";
    let response = cluster.send(Method::POST, path, pod).await;
    let elapsed = start.elapsed();
    let text = response.text();
    ensure!(response.is_success() && text.contains("ndots"), "{text}");
    Ok(elapsed.as_secs_f64() * 1e3)
}
