//! `wasmit run`: admits manifests on all cores, and prints the results in the order of the input.

mod report;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::thread::available_parallelism;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use futures::stream::{self, StreamExt};
use wasmit_harness::{Entry, Simulator};

use self::report::{Format, Report, Verdict};
use crate::input::Input;
use crate::terminal::{self, count};

/// Objects to a task: enough that handing work between threads costs little.
const CHUNK: usize = 16;

const EXAMPLES: &str = "\
Examples:
  wasmit run -p policies/ pod.yaml
  helm template shop ./chart | wasmit run -p policies/ -n shop -o yaml - | kubectl apply -n shop -f -
  wasmit run -p policies/ --old live.yaml --user dana deployment.yaml
  wasmit run -p policies/ -o review review.json";

/// Admit manifests as a cluster would: mutate, then validate
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    /// What to print for each object
    #[arg(short, long, value_name = "FORMAT", default_value = "diff")]
    output: Format,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let mut batch = args.input.load().await?;
    let simulator = batch.simulator.clone();
    let mut chunks = stream::iter(batch.entries()?)
        .chunks(CHUNK)
        .map(async |entries| {
            // A few objects are not worth waking another thread for.
            let is_last = entries.len() < CHUNK;
            let admitting = admit(simulator.clone(), entries, args.output);
            match is_last {
                true => Ok(admitting.await),
                false => tokio::spawn(admitting).await,
            }
        })
        .buffered(2 * available_parallelism()?.get());

    // Data passes through untouched; only a diff has colours to keep or drop.
    let is_diff = args.output == Format::Diff;
    let colour = if is_diff {
        AutoStream::choice(&io::stdout())
    } else {
        ColorChoice::AlwaysAnsi
    };
    let mut stdout = AutoStream::new(
        Box::new(BufWriter::new(io::stdout())) as Box<dyn Write>,
        colour,
    );
    let mut summary = Summary::default();
    while let Some(reports) = chunks.next().await {
        for report in reports? {
            let report = report?;
            if !report.remarks.is_empty() {
                stdout.flush()?;
                anstream::stderr().write_all(report.remarks.as_bytes())?;
            }
            stdout.write_all(report.result.as_bytes())?;
            summary.add(report.verdict);
        }
    }
    stdout.flush()?;
    summary.print()?;
    // Exiting unmaps the modules and their pool at once.
    std::mem::forget(simulator.clone());
    Ok(terminal::verdict(summary.denied == 0))
}

async fn admit(
    simulator: Simulator,
    entries: Vec<Result<Entry>>,
    format: Format,
) -> Vec<Result<Report>> {
    let report = async |entry: Result<Entry>| {
        let Entry {
            location,
            submission,
        } = entry?;
        let prediction = simulator
            .predict(&submission)
            .await
            .with_context(|| location.clone())?;
        prediction
            .ensure_context()
            .with_context(|| location.clone())?;
        Report::new(&location, &prediction, format)
    };
    let mut reports = Vec::new();
    for entry in entries {
        reports.push(report(entry).await);
    }
    reports
}

#[derive(Default)]
struct Summary {
    changed: usize,
    unchanged: usize,
    denied: usize,
    unmatched: usize,
}

impl Summary {
    fn add(&mut self, verdict: Verdict) {
        *match verdict {
            Verdict::Changed => &mut self.changed,
            Verdict::Unchanged => &mut self.unchanged,
            Verdict::Denied => &mut self.denied,
            Verdict::Unmatched => &mut self.unmatched,
        } += 1;
    }

    fn print(&self) -> io::Result<()> {
        let tallies = [
            (self.changed, "changed"),
            (self.unchanged, "unchanged"),
            (self.denied, "denied"),
            (self.unmatched, "matched by no policy"),
        ];
        let total = tallies.iter().map(|(number, _)| number).sum();
        let objects = count(total, "object");
        if self.unmatched == total {
            return terminal::warn(format_args!(
                "no policy matched the input ({objects}); `wasmit explain` says why"
            ));
        }
        let present = tallies.iter().filter(|(number, _)| *number > 0);
        let parts: Vec<_> = present
            .map(|(number, what)| format!("{number} {what}"))
            .collect();
        writeln!(anstream::stderr(), "{objects}: {}", parts.join(", "))
    }
}
