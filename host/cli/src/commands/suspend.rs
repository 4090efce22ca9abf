//! `wasmit suspend`: switches policies off for a while.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use jiff::{Span, SpanRelativeTo, Timestamp, Unit};
use wasmit_cluster::suspension::{Suspended, are_confirmed, ensure_policies, suspend};

use crate::{kubeconfig, terminal};

const EXAMPLES: &str = "\
Examples:
  wasmit suspend image-registry --for 1h --reason 'the mirror is down'
  wasmit suspend --all --for 15m
  wasmit resume image-registry";

/// Let every request past some of a cluster's policies, or all, for a while
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    choice: Choice,

    /// How long, from now: 15m, 1h30m, 2d
    #[arg(long = "for", value_name = "DURATION", value_parser = from_now)]
    until: Timestamp,

    /// Why, for whoever finds the exception
    #[arg(long, default_value = "suspended with wasmit suspend")]
    reason: String,

    #[command(flatten)]
    cluster: kubeconfig::Args,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Choice {
    /// The names of WasmPolicies
    #[arg(value_name = "POLICY")]
    pub policies: Vec<String>,

    /// Every policy
    #[arg(long)]
    pub all: bool,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let Args {
        choice,
        until,
        reason,
        cluster,
    } = args;
    ensure!(!reason.trim().is_empty(), "--reason is empty");
    let client = cluster.connect().await?;
    if !choice.all {
        ensure_policies(&client, &choice.policies).await?;
    }
    let named = (choice.policies.iter()).map(|name| (Suspended::Policy(name), name.as_str()));
    let mut suspended = Vec::new();
    for (what, name) in named.chain(choice.all.then_some((Suspended::All, "every policy"))) {
        suspend(&client, what, until, &reason).await?;
        suspended.push(what);
        writeln!(
            io::stdout(),
            "{name} is suspended until {until}, by the exception {}",
            what.exception()
        )?;
    }
    match are_confirmed(&client, &suspended).await {
        Ok(true) => {}
        Ok(false) => terminal::warn(
            "no running wasmit has confirmed this. If it is down, requests pass only after \
             `kubectl delete mutatingwebhookconfiguration,validatingwebhookconfiguration wasmit`",
        )?,
        // The exceptions are in place, so the command has not failed.
        Err(error) => terminal::warn(format_args!(
            "cannot tell whether a running wasmit has seen this: {error}"
        ))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// In whole seconds, as Kubernetes keeps a time.
fn from_now(text: &str) -> Result<Timestamp> {
    let until = || {
        let span = text.parse::<Span>().ok().filter(|it| it.is_positive())?;
        let duration = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        let until = Timestamp::now().checked_add(duration).ok()?;
        until.round(Unit::Second).ok()
    };
    until().context("expected a duration above zero, such as 15m, 1h30m or 2d")
}
