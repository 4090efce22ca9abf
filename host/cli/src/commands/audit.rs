//! `wasmit audit`: what policies would deny or change among a cluster's objects.

mod output;

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::thread::available_parallelism;

use anyhow::{Context, Result};
use wasmit_api::Mode;
use wasmit_cluster::audit::{Audit, Effect, Finding, Pace, Reach, Reports};
use wasmit_cluster::snapshot::Snapshot;
use wasmit_modules::{LoaderOptions, Reading};

use self::output::{Format, Output};
use crate::terminal::{self, COULD_NOT_RUN};
use crate::{input, kubeconfig, registries};

const EXAMPLES: &str = "\
Examples:
  wasmit audit
  wasmit audit -p new-policy.yaml -n shop
  wasmit audit -o json | jq '.findings[] | select(.effect == \"denied\") | .object'

Exit codes: 0 nothing denied, 1 an enforced policy denied or failed, 2 the audit is incomplete.";

/// Show what policies would deny or change among the objects that a cluster already has
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Try these policies instead of the cluster's: a file or folder; repeatable
    #[arg(short, long, value_name = "PATH")]
    policies: Vec<PathBuf>,

    /// With --policies, keep the cluster's policies and exceptions beside them
    #[arg(long)]
    cluster: bool,

    /// Only the objects inside this namespace; repeatable
    #[arg(short, long = "namespace", value_name = "NAME")]
    namespaces: Vec<String>,

    /// Leave out these namespaces, as the webhook does; '' for none
    #[arg(
        long = "exclude-namespace",
        value_name = "NAME",
        value_delimiter = ',',
        default_value = "kube-system,wasmit",
        conflicts_with = "namespaces"
    )]
    excluded: Vec<String>,

    /// What to print
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,

    /// Also store the results in the cluster, as OpenReports resources
    #[arg(long)]
    write_reports: bool,

    /// Exit with 1 on any finding: changes, and those of warn and audit policies too
    #[arg(long)]
    strict: bool,

    /// How many objects to ask for at once, which is how many are in memory
    #[arg(long, value_name = "COUNT", default_value = "250")]
    page_size: NonZero<u32>,

    #[command(flatten)]
    kubeconfig: kubeconfig::Args,

    #[command(flatten)]
    registries: registries::Args,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let loader = args.registries.loader(LoaderOptions {
        large_pool: true,
        ..Default::default()
    })?;
    let client = args.kubeconfig.connect().await?;
    let mut snapshot = Snapshot::new(client.clone()).await?;
    let installed = (args.cluster || args.policies.is_empty()).then_some(&mut snapshot);
    let policies =
        Arc::new(input::policies(&loader, Reading::start(&args.policies), installed).await?);
    let context = snapshot.context(&policies, &args.namespaces).await?;
    snapshot.notes.iter().try_for_each(terminal::warn)?;
    let reports = match args.write_reports {
        true => Some((Reports::begin(&client).await?).context(Reports::NOT_INSTALLED)?),
        false => None,
    };
    let audit = Audit {
        client,
        policies: policies.clone(),
        context: Arc::new(context),
        reach: args.reach(),
        page_size: args.page_size,
        pace: Pace::Parallel(available_parallelism()?),
    };

    let mut output = Output::begin(args.output, &policies)?;
    let mut is_clean = true;
    let summary = audit.run(reports, |progress| {
        is_clean &= !progress.findings.iter().any(|it| args.fails_on(it));
        output.page(&progress)
    });
    let mut summary = summary.await?;
    snapshot.gaps.retain(|gap| !summary.gaps.contains(gap));
    summary.gaps.append(&mut snapshot.gaps);
    output.end(&summary)?;
    Ok(match summary.gaps.is_empty() {
        true => terminal::verdict(is_clean),
        false => ExitCode::from(COULD_NOT_RUN),
    })
}

impl Args {
    fn reach(&self) -> Reach {
        if self.namespaces.is_empty() {
            let excluded = self.excluded.iter().filter(|name| !name.is_empty());
            return Reach::AllBut(excluded.cloned().collect());
        }
        let distinct: BTreeSet<_> = self.namespaces.iter().cloned().collect();
        Reach::Only(distinct.into_iter().collect())
    }

    fn fails_on(&self, finding: &Finding) -> bool {
        self.strict || (finding.mode == Mode::Enforce && finding.effect != Effect::Changed)
    }
}
