//! `wasmit build`: from a policy's source to a module that is known to load.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use wasmit_scaffold::{Project, Staleness};

use super::inspect::phases;
use crate::input::loader;
use crate::terminal::{self, STRONG, paint};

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
    let module = module.strip_prefix(Path::new(".")).unwrap_or(&module);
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

/// Warns of each module among these files that `wasmit build` may have to make again.
pub fn warn_if_stale<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> io::Result<()> {
    for module in files {
        let state = match Project::staleness(module) {
            None => continue,
            Some(Staleness::OlderThan(source)) => format!(
                "is older than {}, so it may lack your changes",
                source.display()
            ),
            Some(Staleness::NotBuilt) => "has not been built".to_owned(),
        };
        terminal::warn(format_args!(
            "{} {state}: run `wasmit build`",
            module.display()
        ))?;
    }
    Ok(())
}
