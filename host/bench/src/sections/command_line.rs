//! `wasmit run`, as a step in a pipeline.

use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;
use wasmit_testkit::{Reply, Response, repository, tool};

use crate::inputs::{Policies, peer, pod_review};
use crate::table::{Table, figure, median, share};
use crate::usage::timed;
use crate::{Settings, usage};

pub fn one_pod(settings: &Settings) -> Result<Table> {
    let (six, input) = (
        Policies::standard_mutators()?,
        repository().join("testdata/reviews/pod-typical-create.json"),
    );
    let mut wasmit = Command::new(&settings.wasmit);
    wasmit
        .args(["run", "-o", "review"])
        .args(six.arguments())
        .arg(&input);
    let mut opa = Command::new(tool("opa"));
    opa.args(["eval", "--format=raw", "data.system.main", "--input"])
        .arg(&input);
    opa.arg("--data").arg(peer("standard-set.rego"));

    let admitted = |command| -> Result<_> {
        let response = Response {
            status: 200,
            headers: Default::default(),
            body: timed(command)?.1,
        };
        Ok(Reply::new(&pod_review("typical"), &response).object)
    };
    ensure!(
        admitted(&mut wasmit)? == admitted(&mut opa)?,
        "wasmit and OPA give different objects"
    );

    let rounds =
        (0..10 * settings.rounds.get()).map(|_| Ok([timed(&mut wasmit)?.0, timed(&mut opa)?.0]));
    let rounds = rounds.collect::<Result<Vec<_>>>()?;
    let times = [0, 1].map(|index| median(rounds.iter().map(|round| round[index])));
    let mut table = Table::new(["Command", "Time, ms", "Of OPA's"]);
    for (name, time) in ["wasmit run", "opa eval"].into_iter().zip(times) {
        table.row([name.to_owned(), figure(time), share(time, times[1])]);
    }
    Ok(table)
}

pub fn many_manifests(settings: &Settings) -> Result<Table> {
    // Fills the compile cache.
    stream(settings, 1)?;
    let mut table = Table::new([
        "Pods, through all nine standard policies",
        "Time, s",
        "Pods/s",
        "Peak resident, MiB",
    ]);
    for &count in &settings.manifests {
        let (seconds, peak) = stream(settings, count)?;
        table.row([
            count.to_string(),
            figure(seconds),
            figure(count as f64 / seconds),
            figure(peak),
        ]);
    }
    Ok(table)
}

/// The seconds and the peak memory that a YAML file of `count` pods takes.
fn stream(settings: &Settings, count: usize) -> Result<(f64, f64)> {
    let pod = std::fs::read_to_string(repository().join("examples/pod.yaml"))?;
    let mut input = BufWriter::new(NamedTempFile::new()?);
    for number in 0..count {
        write!(
            input,
            "---\n{}",
            pod.replacen("name: web", &format!("name: web-{number}"), 1)
        )?;
    }
    input.flush()?;

    let mut command = Command::new(&settings.wasmit);
    command
        .current_dir(repository())
        .args(["run", "-p", "examples/standard-set", "-o", "yaml"]);
    usage::of_command(command.arg(input.get_ref().path()).stdout(Stdio::null()))
}
