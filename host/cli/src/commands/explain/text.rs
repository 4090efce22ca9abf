//! An explanation for people: the verdict first, then the trace, then who set each field.

use std::fmt::{Display, Formatter, Result};

use wasmit_admission::Name;

use super::model::{Answer, Conflict, Denial, Explanation, Run, Setting, Step};
use crate::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, count, indented, paint, plain};

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let verdict = match (self.allowed, self.fields.len()) {
            (false, _) if self.denials.is_empty() => paint(BAD, "its Pod is denied".to_owned()),
            (false, _) => paint(BAD, "denied".to_owned()),
            (true, 0) => paint(GOOD, "admitted unchanged".to_owned()),
            (true, fields) => paint(GOOD, format!("admitted with {}", count(fields, "change"))),
        };
        let place = paint(FAINT, format!("({})", self.location));
        writeln!(
            f,
            "{} {}: {verdict} {place}",
            self.operation,
            paint(STRONG, &self.object)
        )?;
        write_denials(f, &self.denials)?;
        for warning in &self.warnings {
            writeln!(
                f,
                "  {} {}: {}",
                paint(CAUTION, "warning"),
                plain(&warning.policy),
                plain(&warning.message)
            )?;
        }
        write_phase(f, "Mutate", &self.mutate)?;
        write_phase(f, "Validate", self.validate.as_deref().unwrap_or_default())?;
        write_unmatched(f, self.mutate.iter().chain(self.validate.iter().flatten()))?;
        if !self.fields.is_empty() {
            heading(f, "Who set each field")?;
            write_settings(f, &self.fields)?;
        }
        for shadow in &self.not_enforced {
            heading(
                f,
                format_args!("If the {} policies were enforced", shadow.mode),
            )?;
            write_settings(f, &shadow.fields)?;
            write_denials(f, &shadow.denials)?;
        }
        self.pod.iter().try_for_each(|pod| write!(f, "\n{pod}"))
    }
}

fn heading(f: &mut Formatter<'_>, title: impl Display) -> Result {
    writeln!(f, "\n{}", paint(STRONG, title))
}

fn write_denials(f: &mut Formatter<'_>, denials: &[Denial]) -> Result {
    for denial in denials {
        let verb = denial.failure.map_or("denied by".to_owned(), |kind| {
            format!("failure ({kind}) of")
        });
        writeln!(
            f,
            "  {} {}: {}",
            paint(BAD, verb),
            plain(&denial.policy),
            plain(&denial.message)
        )?;
        denial
            .fields
            .iter()
            .try_for_each(|field| writeln!(f, "    at {}", plain(field)))?;
    }
    Ok(())
}

fn write_phase(f: &mut Formatter<'_>, title: &str, steps: &[Step]) -> Result {
    let runs = || {
        steps.iter().filter_map(|step| {
            if let Step::Run(run) = step {
                Some(run)
            } else {
                None
            }
        })
    };
    let Some(width) = runs().map(|run| run.policy.len()).max() else {
        return Ok(());
    };
    heading(f, title)?;
    let mut pass = 1;
    for step in without_repeats(steps) {
        match step {
            Step::Run(run) => {
                if run.pass > pass {
                    writeln!(f, "  {}", paint(FAINT, format_args!("pass {}", run.pass)))?;
                }
                pass = run.pass;
                write_run(f, run, width)?;
            }
            Step::Conflict(Conflict {
                field,
                winner,
                winning_value,
                loser,
                losing_value,
                decided_by,
            }) => {
                let text = format!(
                    "{field}: {winner} ({winning_value}) beats {loser} ({losing_value}) by {decided_by}"
                );
                writeln!(f, "  {} {}", paint(CAUTION, "conflict"), plain(text))?;
            }
            Step::Restart { reason } => {
                writeln!(f, "  {} {}", paint(CAUTION, "restart"), plain(reason))?
            }
            Step::Simulation { mode } => {
                writeln!(
                    f,
                    "  {}",
                    paint(
                        FAINT,
                        format_args!("simulating: {mode} policies enforced too")
                    )
                )?;
            }
            Step::Unmatched { .. } | Step::Exempted { .. } => {}
        }
    }
    Ok(())
}

/// A simulation runs the enforced policies over again. Only what it adds is worth reading.
fn without_repeats(steps: &[Step]) -> Vec<&Step> {
    let mut earlier: &[Step] = &[];
    let fresh = steps.iter().enumerate().filter(move |&(index, step)| {
        let ran_earlier = |policy: &Name| {
            earlier
                .iter()
                .any(|it| matches!(it, Step::Run(run) if run.policy == *policy && !run.rehearsal))
        };
        match step {
            Step::Simulation { .. } => {
                earlier = &steps[..index];
                true
            }
            Step::Run(run) => !run.rehearsal && !ran_earlier(&run.policy),
            Step::Conflict(conflict) => {
                !ran_earlier(&conflict.winner) || !ran_earlier(&conflict.loser)
            }
            _ => earlier.is_empty(),
        }
    });
    let is_heading = |step: &&Step| matches!(step, Step::Simulation { .. });
    let mut fresh = fresh.map(|(_, step)| step).peekable();
    let mut shown = Vec::new();
    while let Some(step) = fresh.next() {
        let heads_nothing = is_heading(&step) && fresh.peek().is_none_or(is_heading);
        if !heads_nothing {
            shown.push(step);
        }
    }
    shown
}

fn write_run(f: &mut Formatter<'_>, run: &Run, width: usize) -> Result {
    let time = paint(
        FAINT,
        format!("{:7.2} ms", run.microseconds as f64 / 1000.0),
    );
    write!(f, "  {:width$} {time}  ", plain(&run.policy))?;
    if run.idempotence_check {
        write!(f, "on its own output: ")?;
    }
    match &run.result {
        Answer::Denied { message } => writeln!(f, "{} {}", paint(BAD, "denied:"), plain(message)),
        Answer::Failed { failure, message } => {
            writeln!(
                f,
                "{} {}",
                paint(BAD, format_args!("failed ({failure}):")),
                plain(message)
            )
        }
        Answer::Allowed if run.changes.is_empty() => writeln!(f, "ok"),
        Answer::Allowed => writeln!(f, "{}", count(run.changes.len(), "edit")),
    }?;
    for change in &run.changes {
        let field = plain(&change.field);
        match (&change.before, &change.after) {
            (None, Some(after)) => {
                writeln!(
                    f,
                    "      {} {field}: {}",
                    paint(GOOD, "+"),
                    plain(&after.text)
                )
            }
            (Some(before), Some(after)) => {
                writeln!(
                    f,
                    "      {} {field}: {} -> {}",
                    paint(CAUTION, "~"),
                    plain(&before.text),
                    plain(&after.text)
                )
            }
            (_, None) => writeln!(f, "      {} {field}", paint(BAD, "-")),
        }?;
    }
    for dropped in &run.dropped {
        writeln!(
            f,
            "      {} {}: {}",
            paint(CAUTION, "dropped"),
            plain(&dropped.field),
            dropped.reason
        )?;
    }
    write!(f, "{}", indented("      | ", &run.log))
}

/// A policy of both phases is listed once.
fn write_unmatched<'a>(f: &mut Formatter<'_>, steps: impl Iterator<Item = &'a Step>) -> Result {
    let mut rows = Vec::new();
    for step in steps {
        let row = match step {
            Step::Unmatched { policy, reason } => (policy, reason.clone()),
            Step::Exempted {
                policy,
                exception,
                reason,
            } => (policy, format!("exempted by {exception}: {reason}")),
            _ => continue,
        };
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    let Some(width) = rows.iter().map(|(policy, _)| policy.len()).max() else {
        return Ok(());
    };
    heading(f, "Not run")?;
    rows.iter().try_for_each(|(policy, reason)| {
        writeln!(f, "  {:width$}  {}", plain(policy), plain(reason))
    })
}

fn write_settings(f: &mut Formatter<'_>, settings: &[Setting]) -> Result {
    let width = settings
        .iter()
        .map(|setting| setting.policy.len())
        .max()
        .unwrap_or_default();
    for Setting {
        field,
        value,
        policy,
        default,
    } in settings
    {
        write!(
            f,
            "  {:width$}  {}: {}",
            plain(policy),
            plain(field),
            plain(value.as_ref().map_or("removed", |value| &value.text))
        )?;
        if *default {
            write!(f, " {}", paint(FAINT, "(default)"))?;
        }
        writeln!(f)?;
    }
    Ok(())
}
