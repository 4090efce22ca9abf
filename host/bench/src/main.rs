//! The benchmark, which `scripts/bench` builds and runs. Everything is on loopback, and every load
//! stops by itself. It reads `/proc`, so it needs Linux.

mod canned;
mod contender;
mod flood;
mod inputs;
mod load;
mod replica;
mod sections;
mod soak;
mod table;
mod usage;

use std::num::NonZero;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::sections::SECTIONS;

/// Measures wasmit and prints the results as Markdown
#[derive(Parser)]
struct Args {
    /// The sections to run [default: all]
    #[arg(value_name = "SECTION", value_parser = section_names())]
    sections: Vec<String>,

    #[command(flatten)]
    settings: Settings,

    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check millions of replies while policies and certificates change
    Soak(soak::Args),
    /// Answer every review with one patch, for the `apiserver` section
    #[command(hide = true)]
    Canned { patch: String },
}

#[derive(clap::Args)]
struct Settings {
    /// The binary to measure
    #[arg(long, global = true, value_name = "PATH", default_value_os_t = binary_beside_this_one())]
    wasmit: PathBuf,

    /// How often each contender takes its turn; a figure is the median of its rounds
    #[arg(long, default_value = "5")]
    rounds: NonZero<usize>,

    /// The length of one turn under load, in milliseconds
    #[arg(long, default_value = "1000")]
    turn: NonZero<u64>,

    /// Keep-alive connections, each with one review in flight
    #[arg(long, default_value = "8")]
    connections: NonZero<usize>,

    /// How many manifests the `stream` section runs through
    #[arg(long, value_delimiter = ',', default_value = "10000,100000")]
    manifests: Vec<usize>,

    /// How many pods the `audit` section's cluster grows to
    #[arg(long, value_delimiter = ',', default_value = "1000,10000")]
    pods: Vec<usize>,
}

/// One thread, so that the load leaves the other cores to the server.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Args {
        sections,
        mut settings,
        command,
    } = Args::parse();
    if let Some(Command::Canned { patch }) = command {
        return canned::serve(&patch).await;
    }
    settings.wasmit = (settings.wasmit.canonicalize())
        .with_context(|| format!("cannot find {}", settings.wasmit.display()))?;
    if let Some(Command::Soak(args)) = command {
        return soak::run(&args, &settings).await;
    }
    println!("# Benchmark\n\n{}", method(&settings)?);
    for section in &SECTIONS {
        if sections.is_empty() || sections.iter().any(|name| name == section.name) {
            println!("\n## {}\n", section.title);
            print!("{}", (section.run)(&settings).await.context(section.name)?);
        }
    }
    Ok(())
}

fn method(settings: &Settings) -> Result<String> {
    let Settings {
        rounds,
        turn,
        connections,
        ..
    } = settings;
    let cores = std::thread::available_parallelism()?;
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = usage::field(&processors, "model name").unwrap_or(env::consts::ARCH);
    let kernel = fs::read_to_string("/proc/sys/kernel/osrelease")?;
    Ok(format!(
        "{cores} cores of {model}, Linux {}, shared by the servers and the load. Reviews go over TLS \
         and HTTP/1.1 on {connections} keep-alive connections. Contenders take turns of {turn} ms, and \
         each figure is the median of {rounds} rounds.",
        kernel.trim()
    ))
}

fn section_names() -> PossibleValuesParser {
    SECTIONS
        .iter()
        .map(|section| PossibleValue::new(section.name).help(section.title))
        .into()
}

fn binary_beside_this_one() -> PathBuf {
    env::current_exe()
        .unwrap_or_default()
        .with_file_name("wasmit")
}
