//! What came of one phase of one request.

use std::fmt;

use wasmit_api::{FailurePolicy, Mode};
use wasmit_document::{Field, Patch, Value};

use crate::{Event, Failure, FailureKind, Name, Policy, Verdict};

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The settled object. It is the request's own after validation or a denial, and none on DELETE.
    pub object: Option<Value>,
    /// From the request's object to the settled one.
    pub patch: Patch,
    /// The request is admitted if there are none.
    pub denials: Vec<Denial>,
    /// Everything for the client to see, including conflicts and what `warn` policies would do.
    pub warnings: Vec<Warning>,
    /// Who set each field in which the settled object differs from the request's.
    pub changes: Vec<FieldChange>,
    pub conflicts: Vec<Conflict>,
    pub not_idempotent: Vec<Name>,
    /// What `warn` and `audit` policies would have done.
    pub shadows: Vec<Shadow>,
    /// What happened, in order.
    pub trace: Vec<Event>,
    /// An expression failed only because it was too slow for a shared thread.
    pub needs_own_thread: bool,
}

impl Outcome {
    /// Each event with the mode whose turn it was, bar rehearsals. A simulation repeats the policies
    /// of earlier modes, so only an event at its own mode's turn tells what a policy did.
    pub fn turns(&self) -> impl Iterator<Item = (Mode, &Event)> {
        let mut turn = Mode::Enforce;
        self.trace.iter().filter_map(move |event| match event {
            Event::Simulating(mode) => {
                turn = *mode;
                None
            }
            Event::Ran(run) if run.is_rehearsal => None,
            _ => Some((turn, event)),
        })
    }

    pub fn is_allowed(&self) -> bool {
        self.denials.is_empty()
    }

    /// Counts a policy's answer on the settled object, or its failure to give one.
    pub(crate) fn add_verdict(&mut self, policy: &Policy, verdict: Result<Verdict, Failure>) {
        let (message, fields, failure) = match (verdict, policy.failure_policy) {
            (Ok(Verdict::Allow), _) => return,
            (Ok(Verdict::Deny { message, fields }), _) => (message, fields, None),
            (Err(failure), FailurePolicy::Fail) => {
                (failure.message, Vec::new(), Some(failure.kind))
            }
            (Err(Failure { kind, message }), FailurePolicy::Ignore) => {
                return self.add_warnings(
                    policy,
                    [format!(
                        "failed ({}) and was ignored: {message}",
                        kind.as_str()
                    )],
                );
            }
        };
        self.denials.push(Denial {
            policy: policy.name.clone(),
            message,
            fields,
            failure,
        });
    }

    pub(crate) fn add_warnings(
        &mut self,
        policy: &Policy,
        messages: impl IntoIterator<Item = String>,
    ) {
        self.warnings
            .extend(messages.into_iter().map(|message| Warning {
                policy: policy.name.clone(),
                message,
            }));
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Denial {
    pub policy: Name,
    pub message: String,
    /// The fields at fault, such as `spec.containers[name=app].image`.
    pub fields: Vec<String>,
    /// Set if the policy failed under `failurePolicy: Fail` instead of answering.
    pub failure: Option<FailureKind>,
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.failure {
            Some(kind) => write!(
                f,
                "{} failed ({}): {}",
                self.policy,
                kind.as_str(),
                self.message
            ),
            None => write!(f, "{}: {}", self.policy, self.message),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Warning {
    pub policy: Name,
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.policy, self.message)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldChange {
    pub policy: Name,
    /// An added list item is one field, apart from what other policies then set inside it.
    pub field: Field,
    /// None if the field was removed. Show it through [`crate::Request::show`], which hides Secrets.
    pub value: Option<Value>,
    /// Whether it was set only because it was unset.
    pub is_default: bool,
}

/// A field that two policies both insist on. The loser's edit was dropped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Conflict {
    pub field: Field,
    pub winner: Name,
    pub loser: Name,
    /// The values as text that is safe to show: short, and hidden for a Secret.
    pub winning_value: String,
    pub losing_value: String,
    pub decided_by: Decider,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Decider {
    Priority,
    /// At equal priority, the loser wrote the field without reading it and the winner read it.
    Reading,
    /// Only the order of their names.
    Name,
}

impl Decider {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Priority => "priority",
            Self::Reading => "reading",
            Self::Name => "name",
        }
    }
}

impl Conflict {
    /// The message without the loser's name in front, as a [`Warning`] holds it.
    pub(crate) fn loss(&self) -> String {
        let Self {
            field,
            winner,
            loser,
            winning_value,
            losing_value,
            ..
        } = self;
        let (reason, cure) = match self.decided_by {
            Decider::Priority => (
                "by priority",
                format!("Narrow the match of {loser}, or stop it writing this field"),
            ),
            Decider::Reading => (
                "since it builds on the value",
                format!("Have {loser} write the final value"),
            ),
            Decider::Name => (
                "only by name order",
                "Give the one that should win a higher priority".to_owned(),
            ),
        };
        format!(
            "lost {field} ({losing_value}) to {winner} ({winning_value}), which wins {reason}. {cure}"
        )
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.loser, self.loss())
    }
}

/// The difference that enforcing the policies of one mode would make. It includes what enforced
/// policies would do in response. Those in `audit` are judged on top of those in `warn`.
#[derive(Clone, Debug)]
pub struct Shadow {
    pub mode: Mode,
    pub changes: Vec<FieldChange>,
    pub denials: Vec<Denial>,
    pub conflicts: Vec<Conflict>,
}
