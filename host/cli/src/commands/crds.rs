//! `wasmit crds`: the definitions of wasmit's resources.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use wasmit_document::Value;
use wasmit_modules::manifest::to_yaml;

/// Print the CustomResourceDefinitions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wasmit crds | kubectl apply -f -")]
pub struct Args {}

pub fn run(_: Args) -> Result<ExitCode> {
    for definition in wasmit_api::crds() {
        let yaml = to_yaml(&Value::from(&serde_json::to_value(definition)?));
        write!(std::io::stdout(), "---\n{yaml}")?;
    }
    Ok(ExitCode::SUCCESS)
}
