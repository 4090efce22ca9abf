//! `wasmit explain`: what each policy did with an object, and why.

mod model;
mod text;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use wasmit_harness::Entry;

use self::model::Explanation;
use super::Format;
use crate::input::Input;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  wasmit explain -p policies/ pod.yaml
  wasmit explain -p policies/ --context namespaces.yaml -o json deployment.yaml";

/// Show which policies matched and why others did not, each run, and who set each field
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    /// JSON is one document for each object, with a workload's Pod under "pod"
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let mut batch = args.input.load().await?;
    let mut simulator = batch.simulator.clone();
    simulator.explain = true;
    let mut is_allowed = true;
    for (index, entry) in batch.entries()?.enumerate() {
        let Entry {
            location,
            submission,
        } = entry?;
        let prediction = simulator
            .predict(&submission)
            .await
            .with_context(|| location.clone())?;
        let explanation = Explanation::new(&location, &prediction);
        match args.output {
            Format::Json => terminal::print_json(&explanation)?,
            Format::Text => write!(
                anstream::stdout(),
                "{}{explanation}",
                if index > 0 { "\n" } else { "" }
            )?,
        }
        prediction.ensure_context().context(location)?;
        is_allowed &= prediction.is_allowed();
    }
    Ok(terminal::verdict(is_allowed))
}
