//! The `wasmit` command: it reads its arguments and calls the library crates.

mod allocator;
mod commands;
mod flags;
mod input;
mod kubeconfig;
mod registries;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tokio::runtime::Runtime;

const AFTER_HELP: &str = "\
Examples:
  wasmit list                              See the built-in policies
  wasmit run -p policies/ pod.yaml         See what policies do to a manifest
  wasmit explain -p policies/ pod.yaml     See why
  wasmit test policies/                    Run their test suites

Exit codes: 0 admitted or passed, 1 denied or failed, 2 could not run.";

/// WebAssembly policies for Kubernetes admission
#[derive(Parser)]
#[command(name = "wasmit", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(commands::run::Args),
    Explain(commands::explain::Args),
    Test(commands::test::Args),
    Check(commands::check::Args),
    New(commands::new::Args),
    Build(commands::build::Args),
    Serve(Box<commands::serve::Args>),
    Audit(commands::audit::Args),
    Suspend(commands::suspend::Args),
    Resume(commands::resume::Args),
    List(commands::list::Args),
    Inspect(commands::inspect::Args),
    Push(commands::push::Args),
    Pull(commands::pull::Args),
    Crds(commands::crds::Args),
    Completions(commands::completions::Args),
}

fn main() -> ExitCode {
    wasmit_modules::run_compiler_if_asked();
    let command = Cli::parse().command;
    let result = Runtime::new().map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(execute(command));
        // The command is done, and the kernel ends idle threads sooner than they end themselves.
        std::mem::forget(runtime);
        result
    });
    result.unwrap_or_else(|error| terminal::fail(&error))
}

async fn execute(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run(args) => commands::run::run(args).await,
        Command::Explain(args) => commands::explain::run(args).await,
        Command::Test(args) => commands::test::run(args).await,
        Command::Check(args) => commands::check::run(args).await,
        Command::New(args) => commands::new::run(args),
        Command::Build(args) => commands::build::run(args).await,
        Command::Serve(args) => commands::serve::run(*args).await,
        Command::Audit(args) => commands::audit::run(args).await,
        Command::Suspend(args) => commands::suspend::run(args).await,
        Command::Resume(args) => commands::resume::run(args).await,
        Command::List(args) => commands::list::run(args).await,
        Command::Inspect(args) => commands::inspect::run(args).await,
        Command::Push(args) => commands::push::run(args).await,
        Command::Pull(args) => commands::pull::run(args).await,
        Command::Crds(args) => commands::crds::run(args),
        Command::Completions(args) => commands::completions::run(args),
    }
}
