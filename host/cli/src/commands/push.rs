//! `wasmit push`: puts a module in a registry.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use wasmit_modules::LoaderOptions;
use wasmit_registry::Reference;

use crate::registries;

const EXAMPLES: &str = "\
Examples:
  wasmit push policy.wasm registry.example.com/policies/team-label:1.0.0
  cosign sign --key cosign.key $(wasmit push policy.wasm ghcr.io/acme/team-label:1.0.0)";

/// Push a module to an OCI registry, and print its reference with the digest
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .wasm file, builtin:NAME, or an oci:// reference
    module: String,

    /// HOST/REPOSITORY:TAG, with or without oci://
    reference: Reference,

    /// An annotation of the manifest; repeatable
    #[arg(short, long = "annotation", value_name = "KEY=VALUE", value_parser = annotation)]
    annotations: Vec<(String, String)>,

    #[command(flatten)]
    registries: registries::Args,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let loader = args.registries.loader(LoaderOptions::default())?;
    let (module, description) = loader.read(&args.module).await?;
    let described = [
        ("title", description.name),
        ("description", description.summary),
    ];
    let annotations: BTreeMap<_, _> = described
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(key, text)| (format!("org.opencontainers.image.{key}"), text))
        .chain(args.annotations)
        .collect();
    let pushed = loader
        .registries()
        .push(&args.reference, module, &annotations)
        .await
        .with_context(|| format!("cannot push to {}", args.reference))?;
    writeln!(io::stdout(), "{pushed}")?;
    Ok(ExitCode::SUCCESS)
}

fn annotation(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}
