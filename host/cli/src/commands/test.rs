//! `wasmit test`: runs test suites.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use wasmit_harness::suite::{self, CaseResult, Status, Suite};

use crate::input::warn_if_stale;
use crate::registries;
use crate::terminal::{
    self, BAD, CAUTION, FAINT, GOOD, coloured_diff, count, indented, paint, plain,
};

const EXAMPLES: &str = "\
Examples:
  wasmit test
  wasmit test policies/ --filter sidecar
  wasmit test policies/team-label.test.yaml --update
  wasmit test --junit results.xml";

/// Run test suites: objects, and what policies must do with them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Suites, or folders to search for *.test.yaml
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Run only the cases whose name holds this text
    #[arg(short, long, value_name = "TEXT")]
    filter: Option<String>,

    /// Write what happens now into the suites as what is expected
    #[arg(long)]
    update: bool,

    /// Also write the results to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// List the cases that pass too
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    registries: registries::Args,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let loader = args.registries.loader(Default::default())?;
    let mut out = anstream::stdout();
    let mut junit = Report::new("wasmit");
    let mut all = Vec::new();
    let mut files = BTreeSet::new();
    let mut is_any_broken = false;
    for path in suite::find(&args.paths)? {
        let mut results = Vec::new();
        let ran = async {
            Suite::read(&path)?
                .run(
                    &loader,
                    args.filter.as_deref(),
                    args.update,
                    &mut results,
                    &mut files,
                )
                .await
        };
        let error = ran.await.err();
        if !results.is_empty() {
            write_suite(&mut out, &path, &results, error.is_some(), args.verbose)?;
        } else if error.is_none() {
            continue;
        }
        let mut junit_suite = TestSuite::new(path.display().to_string());
        junit_suite.add_test_cases(results.iter().map(|result| junit_case(&path, result)));
        all.extend(results.into_iter().map(|result| result.status));
        if let Some(error) = error {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
            status.set_message(format!("{error:#}"));
            junit_suite.add_test_case(TestCase::new("the suite runs", status));
            terminal::write_error(&error)?;
            is_any_broken = true;
        }
        junit.add_test_suite(junit_suite);
    }
    if let Some(path) = &args.junit {
        let report = junit.to_string()?;
        (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::write(path, report))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    let number = |wanted| all.iter().filter(|status| **status == wanted).count();
    let (passed, failed, updated) = (
        number(Status::Passed),
        number(Status::Failed),
        number(Status::Updated),
    );
    if !all.is_empty() {
        let updated = if args.update {
            format!(", {updated} updated")
        } else {
            String::new()
        };
        writeln!(out, "{passed} passed, {failed} failed{updated}")?;
    } else if !is_any_broken {
        let filter = args.filter.unwrap_or_default();
        writeln!(
            out,
            "{} no case has {filter:?} in its name",
            paint(BAD, "FAIL")
        )?;
    }
    warn_if_stale(&files)?;
    Ok(if is_any_broken {
        terminal::COULD_NOT_RUN.into()
    } else {
        terminal::verdict(failed == 0 && !all.is_empty())
    })
}

fn write_suite(
    out: &mut impl Write,
    path: &Path,
    results: &[CaseResult],
    is_cut_short: bool,
    verbose: bool,
) -> io::Result<()> {
    let is_failed = results.iter().any(|result| result.status == Status::Failed);
    let mark = if is_failed || is_cut_short {
        paint(BAD, "FAIL")
    } else {
        paint(GOOD, "ok  ")
    };
    writeln!(
        out,
        "{mark} {} ({})",
        plain(path.display()),
        count(results.len(), "case")
    )?;
    for result in results {
        let name = plain(&result.name);
        match result.status {
            Status::Passed if verbose => writeln!(out, "  {} {name}", paint(GOOD, "ok"))?,
            Status::Passed => {}
            Status::Updated => {
                let files: Vec<_> = result
                    .written
                    .iter()
                    .map(|it| it.to_string_lossy())
                    .collect();
                let files = paint(FAINT, format!("({})", files.join(", ")));
                writeln!(out, "  {} {name} {files}", paint(CAUTION, "updated"))?;
                for problem in &result.problems {
                    write!(out, "{}", indented("    ", &problem.message))?;
                }
            }
            Status::Failed => {
                writeln!(
                    out,
                    "  {} {name} {}",
                    paint(BAD, "FAIL"),
                    paint(FAINT, format_args!("({})", result.location))
                )?;
                for problem in &result.problems {
                    write!(
                        out,
                        "{}{}",
                        indented("    ", &problem.message),
                        coloured_diff("      ", &problem.diff)
                    )?;
                }
                write!(out, "{}", indented("    ", &result.log))?;
            }
        }
    }
    Ok(())
}

fn junit_case(path: &Path, result: &CaseResult) -> TestCase {
    let mut status = TestCaseStatus::success();
    if let (Status::Failed, Some(first)) = (result.status, result.problems.first()) {
        let details = result
            .problems
            .iter()
            .map(|it| format!("{}\n{}", it.message, it.diff));
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status
            .set_message(&first.message)
            .set_description(details.collect::<String>());
    }
    let mut case = TestCase::new(&result.name, status);
    case.set_classname(path.display().to_string())
        .set_time(result.duration);
    if !result.log.is_empty() {
        case.set_system_out(&result.log);
    }
    case
}
