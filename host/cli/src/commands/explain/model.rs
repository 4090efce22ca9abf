//! An admission's trace as plain data: the JSON form, and the source of the text form.
//!
//! Every value passes through [`Shown`], so none of a Secret's reaches either form.

use serde::Serialize;
use wasmit_admission::{
    self as admission, Event, Name, Outcome, Request, Restart, RunResult, SHADOW_MODES,
};
use wasmit_document::Value;
use wasmit_harness::{Admission, Prediction};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub object: String,
    pub location: String,
    pub operation: &'static str,
    /// For a workload, this counts its Pod's verdict too.
    pub allowed: bool,
    pub denials: Vec<Denial>,
    pub warnings: Vec<Warning>,
    /// Who set each field.
    pub fields: Vec<Setting>,
    pub mutate: Vec<Step>,
    /// None if a mutator denied the request.
    pub validate: Option<Vec<Step>>,
    pub not_enforced: Vec<Shadow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<Box<Explanation>>,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "camelCase")]
pub enum Step {
    Unmatched {
        policy: Name,
        reason: String,
    },
    Exempted {
        policy: Name,
        exception: Name,
        reason: String,
    },
    Run(Run),
    Conflict(Conflict),
    Restart {
        reason: String,
    },
    Simulation {
        mode: &'static str,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub policy: Name,
    pub pass: usize,
    pub microseconds: u128,
    pub idempotence_check: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rehearsal: bool,
    #[serde(flatten)]
    pub result: Answer,
    pub changes: Vec<Change>,
    pub dropped: Vec<Dropped>,
    pub log: String,
}

#[derive(Serialize)]
#[serde(tag = "result", rename_all = "camelCase")]
pub enum Answer {
    Allowed,
    Denied {
        message: String,
    },
    Failed {
        failure: &'static str,
        message: String,
    },
}

#[derive(Serialize)]
pub struct Change {
    pub field: String,
    pub before: Option<Shown>,
    pub after: Option<Shown>,
}

#[derive(Serialize)]
pub struct Dropped {
    pub field: String,
    pub reason: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Conflict {
    pub field: String,
    pub winner: Name,
    pub winning_value: String,
    pub loser: Name,
    pub losing_value: String,
    pub decided_by: &'static str,
}

#[derive(Serialize)]
pub struct Setting {
    pub field: String,
    /// None if it was removed.
    pub value: Option<Shown>,
    pub policy: Name,
    pub default: bool,
}

#[derive(Serialize)]
pub struct Denial {
    pub policy: Name,
    pub message: String,
    pub fields: Vec<String>,
    pub failure: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Warning {
    pub policy: Name,
    pub message: String,
}

/// What the policies in `warn` or `audit` mode would do.
#[derive(Serialize)]
pub struct Shadow {
    pub mode: &'static str,
    pub fields: Vec<Setting>,
    pub denials: Vec<Denial>,
}

/// A value of the object: whole in JSON, short in text, and "hidden" for a Secret.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Shown {
    value: Value,
    #[serde(skip)]
    pub text: String,
}

impl Shown {
    fn new(request: &Request, value: &Value) -> Self {
        let text = request.show(Some(value));
        let value = if request.is_secret() {
            text.as_str().into()
        } else {
            value.clone()
        };
        Self { value, text }
    }
}

impl Explanation {
    pub fn new(location: &str, prediction: &Prediction) -> Self {
        let mut parts = prediction
            .labelled()
            .map(|(label, it)| Self::of(label, location, it));
        let object = parts.next().expect("a prediction starts with its object");
        Self {
            allowed: prediction.is_allowed(),
            pod: parts.next().map(Box::new),
            ..object
        }
    }

    fn of(object: String, location: &str, admission: &Admission) -> Self {
        let request = &admission.request;
        let steps = |outcome: &Outcome| {
            outcome
                .trace
                .iter()
                .map(|event| step(admission, event))
                .collect()
        };
        let shadows = SHADOW_MODES.into_iter().map(|mode| {
            let all = || {
                (admission.outcomes().flat_map(|outcome| &outcome.shadows))
                    .filter(|shadow| shadow.mode == mode)
            };
            Shadow {
                mode: mode.as_str(),
                fields: all()
                    .flat_map(|it| settings(request, &it.changes))
                    .collect(),
                denials: all().flat_map(|it| &it.denials).map(denial).collect(),
            }
        });
        let warning = |it: &admission::Warning| Warning {
            policy: it.policy.clone(),
            message: it.message.clone(),
        };
        Self {
            object,
            location: location.to_owned(),
            operation: request.operation.as_str(),
            allowed: admission.is_allowed(),
            denials: admission.denials().map(denial).collect(),
            warnings: admission.warnings().map(warning).collect(),
            fields: settings(request, &admission.mutation.changes),
            mutate: steps(&admission.mutation),
            validate: admission.validation.as_ref().map(steps),
            not_enforced: shadows
                .filter(|it| !it.fields.is_empty() || !it.denials.is_empty())
                .collect(),
            pod: None,
        }
    }
}

fn step(admission: &Admission, event: &Event) -> Step {
    match event.clone() {
        Event::Unmatched { policy, reason } => Step::Unmatched {
            policy,
            reason: reason.to_string(),
        },
        Event::Exempted {
            policy,
            exception,
            reason,
        } => Step::Exempted {
            policy,
            exception,
            reason,
        },
        Event::Ran(ran) => Step::Run(run(admission, &ran)),
        Event::Contested(conflict) => Step::Conflict(Conflict {
            field: conflict.field.to_string(),
            winner: conflict.winner,
            winning_value: conflict.winning_value,
            loser: conflict.loser,
            losing_value: conflict.losing_value,
            decided_by: conflict.decided_by.as_str(),
        }),
        Event::Restarted(Restart::OutrankedDefault {
            field,
            winner,
            loser,
        }) => Step::Restart {
            reason: format!("the default of {winner} for {field} outranks that of {loser}"),
        },
        Event::Restarted(Restart::WithoutPolicy(policy)) => Step::Restart {
            reason: format!("{policy} failed and is ignored, so its edits are undone"),
        },
        Event::Simulating(mode) => Step::Simulation {
            mode: mode.as_str(),
        },
    }
}

fn run(admission: &Admission, run: &admission::Run) -> Run {
    let show = |value: &Option<_>| {
        value
            .as_ref()
            .map(|value| Shown::new(&admission.request, value))
    };
    // The fields of a new list item follow the item itself, and would only repeat it.
    let mut changes = run.changes.clone();
    changes.dedup_by(|later, item| item.field.is_item() && later.field.is_within(&item.field));
    let changes = changes.iter().map(|change| Change {
        field: change.field.to_string(),
        before: show(&change.before),
        after: show(&change.after),
    });
    let dropped = run.dropped.iter().map(|it| Dropped {
        field: it.field.to_string(),
        reason: it.reason.as_str(),
    });
    Run {
        policy: run.policy.clone(),
        pass: run.pass,
        microseconds: run.duration.as_micros(),
        idempotence_check: run.is_idempotence_check,
        rehearsal: run.is_rehearsal,
        result: match run.result.clone() {
            RunResult::Allowed => Answer::Allowed,
            RunResult::Denied(message) => Answer::Denied { message },
            RunResult::Failed(it) => Answer::Failed {
                failure: it.kind.as_str(),
                message: it.message,
            },
        },
        changes: changes.collect(),
        dropped: dropped.collect(),
        log: admission.printed(run).to_owned(),
    }
}

fn settings(request: &Request, changes: &[admission::FieldChange]) -> Vec<Setting> {
    let setting = |change: &admission::FieldChange| Setting {
        field: change.field.to_string(),
        value: change
            .value
            .as_ref()
            .map(|value| Shown::new(request, value)),
        policy: change.policy.clone(),
        default: change.is_default,
    };
    changes.iter().map(setting).collect()
}

fn denial(denial: &admission::Denial) -> Denial {
    Denial {
        policy: denial.policy.clone(),
        message: denial.message.clone(),
        fields: denial.fields.clone(),
        failure: denial.failure.map(|kind| kind.as_str()),
    }
}
