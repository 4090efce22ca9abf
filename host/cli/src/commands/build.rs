//! `wasmit build`: from a policy's source to a module that is known to load.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use wasmit_scaffold::Project;

use super::inspect::phases;
use crate::input::loader;
use crate::terminal::{STRONG, paint};

const EXAMPLES: &str = "\
Examples:
  wasmit build
  wasmit build policies/team-label";

/// Build a policy's source into policy.wasm, with its language's own toolchain
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder that `wasmit new` made
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

pub async fn run(Args { folder }: Args) -> Result<ExitCode> {
    let project = Project::open(&folder)?;
    project.build().await?;
    let module = folder.join(Project::MODULE);
    let module = module.trim_prefix(".");
    // This also leaves the compiled module in the cache, for the commands that follow.
    let description = loader()?.describe(&module.to_string_lossy()).await?;
    ensure!(
        !description.phases.is_empty(),
        "the policy neither mutates nor validates"
    );
    let (name, size) = (
        paint(STRONG, module.display()),
        module.metadata()?.len().div_ceil(1024),
    );
    writeln!(
        anstream::stdout(),
        "Built {name} ({}, {size} KiB): {}",
        project.language,
        phases(&description)
    )?;
    Ok(ExitCode::SUCCESS)
}
