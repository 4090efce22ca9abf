//! `wasmit new`: a project with a working policy.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use wasmit_scaffold::{Language, Project};

use crate::terminal::{STRONG, paint, plain};

const EXAMPLES: &str = "\
Examples:
  wasmit new --lang typescript team-label
  wasmit new --lang go policies/team-label";

/// Start a policy of your own, with its manifest and a test suite
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The language to write it in
    #[arg(short, long, value_name = "LANGUAGE", ignore_case = true)]
    lang: Language,

    /// The folder to create, whose name becomes the policy's
    name: PathBuf,
}

pub fn run(Args { lang, name }: Args) -> Result<ExitCode> {
    Project::create(lang, &name)?;
    let source = name.join(lang.source());
    let mut out = anstream::stdout();
    writeln!(
        out,
        "Created a {lang} policy in {}. Next:",
        paint(STRONG, source.display())
    )?;
    writeln!(
        out,
        "  cd {}\n  wasmit build\n  wasmit test",
        plain(name.display())
    )?;
    Ok(ExitCode::SUCCESS)
}
