//! `wasmit check`: finds faults in policies that no test was written for.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use wasmit_harness::check::{self, Finding, Report, Severity};
use wasmit_modules::manifest::to_yaml;

use super::Format;
use crate::input::Setting;
use crate::terminal::{self, BAD, CAUTION, STRONG, count, indented, paint, plain, print_json};

const EXAMPLES: &str = "\
It finds policies that are not idempotent, depend on order, conflict, drop fields, write a
wrong type or an unknown field, fail on a sparse object, or block an update or a deletion.

Examples:
  wasmit check -p policies/
  helm template shop ./chart | wasmit check -p policies/ -";

/// Find faults in policies that no test was written for
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Manifests to try. Without any, it makes its own for what the policies match
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    setting: Setting,

    /// JSON is a list of the findings
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let mut batch = args.setting.load(&args.files).await?;
    let report = check::check(&mut batch).await?;
    for policy in &report.unchecked {
        terminal::warn(format_args!(
            "{policy} was not checked, since nothing matched it: look for a wrong group or resource \
             in its rules, or give it a manifest that it matches"
        ))?;
    }
    match args.output {
        Format::Json => print_json(&report.findings)?,
        Format::Text => write_report(
            &mut anstream::stdout(),
            &report,
            batch.simulator.policies.policies().len(),
        )?,
    }
    Ok(terminal::verdict(report.is_passed()))
}

fn write_report(out: &mut impl Write, report: &Report, policies: usize) -> io::Result<()> {
    for Finding {
        fault,
        scenario,
        input,
        namespace_labels,
    } in &report.findings
    {
        let label = match fault.severity {
            Severity::Error => paint(BAD, "error:"),
            Severity::Warning => paint(CAUTION, "warning:"),
        };
        let names = fault
            .policies
            .iter()
            .map(|name| &**name)
            .collect::<Vec<_>>()
            .join(", ");
        writeln!(
            out,
            "{label} {}",
            paint(STRONG, format_args!("{names}: {}", fault.kind.title()))
        )?;
        writeln!(out, "  {}", plain(&fault.message))?;
        writeln!(out, "  cure: {}", fault.cure)?;
        write!(out, "  seen when {}", scenario.description())?;
        if !namespace_labels.is_empty() {
            write!(
                out,
                ", in a Namespace with the labels {}",
                plain(serde_json::to_string(namespace_labels)?)
            )?;
        }
        writeln!(out, ":\n{}", indented("    ", &to_yaml(input)))?;
    }
    let errors = report
        .findings
        .iter()
        .filter(|finding| finding.fault.severity == Severity::Error)
        .count();
    writeln!(
        out,
        "{} checked on {}: {}, {}",
        count(policies - report.unchecked.len(), "policy"),
        count(report.requests, "request"),
        count(errors, "error"),
        count(report.findings.len() - errors, "warning"),
    )
}
