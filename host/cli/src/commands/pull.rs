//! `wasmit pull`: fetches a module from a registry into a file and the cache.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use wasmit_modules::LoaderOptions;
use wasmit_registry::Reference;

use crate::registries;

const EXAMPLES: &str = "\
Examples:
  wasmit pull registry.example.com/policies/team-label:1.0.0
  wasmit pull ghcr.io/acme/team-label:1.0.0 --trusted-key ghcr.io/acme=cosign.pub -o policy.wasm";

/// Pull a module from an OCI registry, and print its reference with the digest
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// HOST/REPOSITORY:TAG or HOST/REPOSITORY@DIGEST, with or without oci://
    reference: Reference,

    /// Where to write it [default: the last part of the repository, with .wasm]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    registries: registries::Args,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let loader = args.registries.loader(LoaderOptions::default())?;
    let pulled = loader
        .registries()
        .pull(&args.reference)
        .await
        .with_context(|| format!("cannot pull {}", args.reference))?;
    let file = args
        .output
        .unwrap_or_else(|| format!("{}.wasm", args.reference.short_name()).into());
    fs::write(&file, pulled.module).with_context(|| format!("cannot write {}", file.display()))?;
    writeln!(io::stdout(), "{}", pulled.reference)?;
    Ok(ExitCode::SUCCESS)
}
