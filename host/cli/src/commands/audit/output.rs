//! Prints an audit as it goes, so that no finding is kept: results on standard output, and
//! progress on standard error.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use wasmit_admission::PolicySet;
use wasmit_api::Mode;
use wasmit_cluster::audit::{Effect, Finding, Progress, Subject, Summary};

use crate::terminal::{self, BAD, CAUTION, STRONG, count, paint, plain, plain_json};

const PROGRESS_PERIOD: Duration = Duration::from_secs(2);
/// The longest is `changed (audit)`.
const RESULT_WIDTH: usize = 15;
const POLICY: &str = "POLICY";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A row for each finding, then each policy's totals
    Table,
    /// Only each policy's totals
    Summary,
    /// One document, with "findings" and "summary"
    Json,
}

pub struct Output {
    format: Format,
    findings: usize,
    policy_width: usize,
    /// It grows when a later page has longer names.
    object_width: usize,
    has_shown_progress: bool,
    quiet_since: Instant,
}

impl Output {
    pub fn begin(format: Format, policies: &PolicySet) -> io::Result<Self> {
        if format == Format::Json {
            writeln!(io::stdout(), r#"{{"findings":["#)?;
        }
        let widths = policies.policies().iter().map(|policy| policy.name.len());
        Ok(Self {
            format,
            findings: 0,
            policy_width: widths.fold(POLICY.len(), usize::max),
            object_width: 0,
            has_shown_progress: false,
            quiet_since: Instant::now(),
        })
    }

    pub fn page(&mut self, progress: &Progress<'_>) -> Result<()> {
        match self.format {
            Format::Table => self.rows(&progress.findings)?,
            Format::Json => self.items(&progress.findings)?,
            Format::Summary => {}
        }
        self.findings += progress.findings.len();
        let is_first_of_many = !self.has_shown_progress && progress.remaining.is_some();
        if is_first_of_many || self.quiet_since.elapsed() >= PROGRESS_PERIOD {
            (self.has_shown_progress, self.quiet_since) = (true, Instant::now());
            let (resource, listed) = (progress.resource, progress.listed);
            let total = progress.remaining.map(|it| format!(" of {}", listed + it));
            let total = total.unwrap_or_default();
            writeln!(io::stderr(), "{resource}: {listed}{total}")?;
        }
        Ok(())
    }

    pub fn end(self, summary: &Summary) -> Result<()> {
        match self.format {
            Format::Table | Format::Summary => self.totals(summary)?,
            Format::Json => {
                let summary = plain_json(&serde_json::to_string(summary)?);
                writeln!(io::stdout(), r#"],"summary":{summary}}}"#)?;
            }
        }
        for policy in &summary.not_audited {
            terminal::warn(format_args!(
                "{policy} was not audited: it has no CREATE rule for a resource that can be listed"
            ))?;
        }
        for gap in &summary.gaps {
            terminal::write_error(&anyhow!("{gap}"))?;
        }
        let (objects, findings) = (summary.objects, self.findings);
        let (objects, findings) = (count(objects, "object"), count(findings, "finding"));
        let caveat = match summary.gaps.is_empty() {
            true => "",
            false => "; the audit is incomplete",
        };
        Ok(writeln!(io::stderr(), "{objects}, {findings}{caveat}")?)
    }

    fn items(&self, findings: &[&Finding]) -> Result<()> {
        let mut text = String::new();
        for (index, finding) in findings.iter().enumerate() {
            // It leads, so that every line is whole when progress comes between two.
            let comma = if self.findings + index > 0 { ',' } else { ' ' };
            writeln!(
                text,
                "{comma}{}",
                plain_json(&serde_json::to_string(finding)?)
            )?;
        }
        Ok(io::stdout().write_all(text.as_bytes())?)
    }

    fn rows(&mut self, findings: &[&Finding]) -> Result<()> {
        let labels: Vec<_> = findings.iter().map(|it| label(&it.object)).collect();
        self.object_width = (labels.iter().map(String::len)).fold(self.object_width, usize::max);
        let (policies, objects) = (self.policy_width, self.object_width);
        let mut text = String::new();
        if self.findings == 0 && !findings.is_empty() {
            let (result, object) = ("RESULT", "OBJECT");
            let heading =
                format!("{result:RESULT_WIDTH$}  {POLICY:policies$}  {object:objects$}  DETAIL");
            writeln!(text, "{}", paint(STRONG, heading))?;
        }
        for (finding, label) in findings.iter().zip(labels) {
            let effect = finding.effect.as_str();
            let result = match (finding.mode, finding.effect) {
                (Mode::Enforce, Effect::Changed) => paint(CAUTION, effect.to_owned()),
                (Mode::Enforce, _) => paint(BAD, effect.to_owned()),
                (mode, _) => paint(CAUTION, format!("{effect} ({})", mode.as_str())),
            };
            let (policy, label, detail) =
                (&finding.policy, plain(label), plain(finding.describe()));
            writeln!(
                text,
                "{result:RESULT_WIDTH$}  {policy:policies$}  {label:objects$}  {detail}"
            )?;
        }
        Ok(anstream::stdout().write_all(text.as_bytes())?)
    }

    fn totals(&self, summary: &Summary) -> io::Result<()> {
        let (mut out, width) = (anstream::stdout(), self.policy_width);
        if self.format == Format::Table && self.findings > 0 {
            writeln!(out)?;
        }
        let heading = format!("{POLICY:width$}  PASSED  DENIED  CHANGED  FAILED  EXEMPTED");
        writeln!(out, "{}", paint(STRONG, heading))?;
        for (policy, tally) in &summary.policies {
            writeln!(
                out,
                "{policy:width$}  {:6}  {:6}  {:7}  {:6}  {:8}",
                tally.passed, tally.denied, tally.changed, tally.failed, tally.exempted
            )?;
        }
        Ok(())
    }
}

fn label(object: &Subject) -> String {
    match object.namespace.as_str() {
        "" => format!("{} {}", object.kind, object.name),
        namespace => format!("{} {namespace}/{}", object.kind, object.name),
    }
}
