//! The cost of each built-in policy, as its own example configures it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use wasmit_testkit::repository;

use crate::Settings;
use crate::contender::Contender;
use crate::inputs::{deployment_review, pod_review};
use crate::load::compare;
use crate::table::{Table, figure, share};

/// What an example's folder may hold for its policy to read.
const CONTEXT_FILES: [&str; 2] = ["namespace.yaml", "configmap.yaml"];

pub async fn each(settings: &Settings) -> Result<Table> {
    let namespace = NamedTempFile::new()?;
    let metadata = json!({"name": pod_review("typical")["request"]["namespace"]});
    fs::write(
        &namespace,
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}).to_string(),
    )?;

    let mut subjects = Vec::new();
    for folder in examples()? {
        let mut arguments = vec![
            "-p".into(),
            folder.join("policy.yaml"),
            "--context".into(),
            namespace.path().into(),
        ];
        for file in CONTEXT_FILES
            .iter()
            .map(|file| folder.join(file))
            .filter(|file| file.exists())
        {
            arguments.extend(["--context".into(), file]);
        }
        // An example that denies the pod would otherwise be timed writing its log.
        arguments.push("--log-level=warn".into());
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let mut contender = Contender::wasmit(settings, &name, &arguments).await?;
        let (review, outcome) = aim(&mut contender).await?;
        subjects.push((contender, review, outcome));
    }
    subjects.push((Contender::opa().await?, pod_review("typical"), "mutated"));

    let entries: Vec<_> = subjects
        .iter()
        .map(|(contender, review, _)| (contender, review))
        .collect();
    let all = compare(settings, &entries).await?;
    let opa = all[all.len() - 1].cpu_microseconds;
    let mut table = Table::new([
        "Policy",
        "As a",
        "Outcome",
        "CPU per review, µs",
        "CPU of OPA's",
    ]);
    for ((contender, review, outcome), figures) in subjects.iter().zip(&all) {
        let kind = review["request"]["kind"]["kind"]
            .as_str()
            .unwrap_or_default();
        let cpu = figures.cpu_microseconds;
        table.row([
            contender.name.clone(),
            kind.to_owned(),
            outcome.to_string(),
            figure(cpu),
            share(cpu, opa),
        ]);
    }
    Ok(table)
}

fn examples() -> Result<Vec<PathBuf>> {
    let folders = repository()
        .join("policies")
        .read_dir()?
        .map(|entry| Ok(entry?.path()));
    let mut folders = folders.collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| Path::exists(&folder.join("policy.yaml")));
    folders.sort();
    Ok(folders)
}

/// Finds the path, and the form of the typical pod, for which the policy runs.
async fn aim(contender: &mut Contender) -> Result<(Value, &'static str)> {
    for review in [pod_review("typical"), deployment_review()] {
        for path in ["/mutate", "/validate"] {
            contender.path = path;
            let (reply, runs) = contender.review(&review).await?;
            let outcome = match reply.is_allowed() {
                true if reply.response["patch"].is_string() => "mutated",
                true => "allowed",
                false => "denied",
            };
            if runs > 0.0 {
                return Ok((review, outcome));
            }
        }
    }
    bail!(
        "the example of {} matches neither the typical pod nor its Deployment",
        contender.name
    )
}
