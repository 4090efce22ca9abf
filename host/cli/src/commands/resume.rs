//! `wasmit resume`: ends suspensions early.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use wasmit_cluster::suspension::{Suspended, end, ensure_policies, suspensions};

use super::suspend::Choice;
use crate::{kubeconfig, terminal};

const EXAMPLES: &str = "\
Examples:
  wasmit resume image-registry
  wasmit resume --all";

/// End what `wasmit suspend` began. Other exceptions stay
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    choice: Choice,

    #[command(flatten)]
    cluster: kubeconfig::Args,
}

pub async fn run(Args { choice, cluster }: Args) -> Result<ExitCode> {
    let client = cluster.connect().await?;
    let exception_of = |policy: &str| Suspended::Policy(policy).exception();
    let is_chosen = |exception: &String| {
        choice.all || (choice.policies.iter()).any(|policy| exception_of(policy) == *exception)
    };
    let (chosen, others): (Vec<_>, _) =
        suspensions(&client).await?.into_iter().partition(is_chosen);

    let mut unsuspended = choice.policies.clone();
    unsuspended.retain(|policy| !chosen.contains(&exception_of(policy)));
    if !unsuspended.is_empty() {
        ensure_policies(&client, &unsuspended).await?;
    }
    for exception in &chosen {
        end(&client, exception).await?;
        writeln!(io::stdout(), "removed the exception {exception}")?;
    }
    for policy in unsuspended {
        terminal::warn(format_args!("{policy} has no suspension of its own"))?;
    }
    if choice.all && chosen.is_empty() {
        terminal::warn("nothing is suspended")?;
    }
    let of_all = Suspended::All.exception();
    if others.contains(&of_all) {
        terminal::warn(format_args!(
            "{of_all} covers every policy until it expires; `wasmit resume --all` ends it"
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}
