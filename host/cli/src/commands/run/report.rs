//! What `wasmit run` prints for one object.

use std::fmt::Write;

use anyhow::Result;
use wasmit_admission::Event;
use wasmit_harness::{Admission, Prediction, yaml_diff};
use wasmit_modules::manifest::to_yaml;

use crate::terminal::{
    BAD, CAUTION, FAINT, STRONG, coloured_diff, indented, paint, plain, plain_json,
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// What policies changed, in the object and in a workload's Pod
    Diff,
    /// The admitted object, for `kubectl apply`; nothing if it is denied
    Yaml,
    /// The same as JSON
    Json,
    /// An RFC 6902 patch on one line; nothing if the object is denied
    Patch,
    /// The AdmissionReview reply on one line
    Review,
}

pub struct Report {
    /// For standard output.
    pub result: String,
    /// For standard error: what policies printed, warnings and denials.
    pub remarks: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Changed,
    Unchanged,
    Denied,
    Unmatched,
}

impl Report {
    pub fn new(location: &str, prediction: &Prediction, format: Format) -> Result<Self> {
        let is_match = |event: &Event| matches!(event, Event::Ran(_) | Event::Exempted { .. });
        let verdict = if !prediction.is_allowed() {
            Verdict::Denied
        } else if prediction.admissions().any(Admission::is_changed) {
            Verdict::Changed
        } else if prediction
            .admissions()
            .flat_map(Admission::events)
            .any(is_match)
        {
            Verdict::Unchanged
        } else {
            Verdict::Unmatched
        };
        Ok(Self {
            result: result(location, prediction, format)?,
            remarks: remarks(location, prediction)?,
            verdict,
        })
    }
}

fn result(location: &str, prediction: &Prediction, format: Format) -> Result<String> {
    Ok(match (format, &prediction.object.admitted) {
        (Format::Diff, _) => diff(location, prediction)?,
        (Format::Review, _) => plain_json(&prediction.review()) + "\n",
        _ if !prediction.is_allowed() => String::new(),
        (Format::Patch, _) => plain_json(&prediction.object.patch().to_json()) + "\n",
        (Format::Yaml, Some(object)) => format!("---\n{}", to_yaml(object)),
        (Format::Json, Some(object)) => plain_json(&serde_json::to_string_pretty(object)?) + "\n",
        (Format::Yaml | Format::Json, None) => String::new(),
    })
}

fn diff(location: &str, prediction: &Prediction) -> Result<String> {
    let mut out = String::new();
    for (label, admission) in prediction
        .labelled()
        .filter(|(_, admission)| admission.is_changed())
    {
        let (Some(before), Some(after)) = (&admission.submitted, &admission.admitted) else {
            continue;
        };
        writeln!(
            out,
            "{}",
            paint(STRONG, format_args!("--- {label} ({location})"))
        )?;
        writeln!(
            out,
            "{}",
            paint(STRONG, format_args!("+++ {label} (mutated)"))
        )?;
        write!(out, "{}", coloured_diff("", &yaml_diff(before, after)))?;
    }
    Ok(out)
}

fn remarks(location: &str, prediction: &Prediction) -> Result<String> {
    let mut out = String::new();
    for (label, admission) in prediction.labelled() {
        for run in admission.runs().filter(|run| !run.log.is_empty()) {
            let prefix = format!("{} ", paint(FAINT, format_args!("[{}]", run.policy)));
            write!(out, "{}", indented(&prefix, admission.printed(run)))?;
        }
        for warning in admission.warnings() {
            writeln!(
                out,
                "{} {}: {}",
                paint(CAUTION, "warning:"),
                plain(&label),
                plain(warning)
            )?;
        }
        if !admission.is_allowed() {
            writeln!(
                out,
                "{} {} ({})",
                paint(BAD, "denied:"),
                plain(&label),
                plain(location)
            )?;
        }
        for denial in admission.denials() {
            writeln!(out, "  {}", plain(denial))?;
            for field in &denial.fields {
                writeln!(out, "    {}", paint(FAINT, format_args!("at {field}")))?;
            }
        }
    }
    Ok(out)
}
