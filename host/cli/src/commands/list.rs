//! `wasmit list`: the built-in library.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use futures::future::try_join_all;
use wasmit_modules::builtin_names;

use super::inspect::phases;
use crate::input::loader;
use crate::terminal::{PLAIN, STRONG, paint};

/// List the built-in policies
#[derive(clap::Args)]
#[command(after_help = "`wasmit inspect builtin:NAME` shows a policy's settings.")]
pub struct Args {}

pub async fn run(_: Args) -> Result<ExitCode> {
    let loader = loader()?;
    let modules: Vec<_> = builtin_names()
        .map(|name| format!("builtin:{name}"))
        .collect();
    let descriptions = try_join_all(modules.iter().map(|module| loader.describe(module))).await?;
    let mut rows = vec![(STRONG, "MODULE", "PHASES".to_owned(), "SUMMARY")];
    for (module, description) in modules.iter().zip(&descriptions) {
        rows.push((PLAIN, module, phases(description), &description.summary));
    }
    let module_width = modules.iter().map(String::len).max().unwrap_or_default();
    let phase_width = rows.iter().map(|row| row.2.len()).max().unwrap_or_default();
    let mut out = anstream::stdout();
    for (style, module, phases, summary) in rows {
        let row = format!("{module:module_width$}  {phases:phase_width$}  {summary}");
        writeln!(out, "{}", paint(style, row))?;
    }
    Ok(ExitCode::SUCCESS)
}
