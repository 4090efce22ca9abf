//! What the chain needs from a module: run it once, and say how that ended.

use std::fmt;

use futures::future::BoxFuture;
use serde::Serialize;

use crate::Session;

/// A module that is ready to run.
pub trait Program: Send + Sync {
    /// Runs the export for `session.phase()` in a fresh instance, within `session.memory_limit()`
    /// and `session.deadline()`. The session comes back even from a failure, because what a failed
    /// run read decides whether it is tried again.
    fn run(&self, session: Box<Session>)
    -> BoxFuture<'_, (Box<Session>, Result<Verdict, Failure>)>;
}

/// A policy's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    /// Made by [`Session::deny`], which bounds the text and names the fields.
    Deny {
        message: String,
        fields: Vec<String>,
    },
}

/// A policy's lack of an answer. Its `failurePolicy` decides what follows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The module returned an error.
    Error,
    /// The module crashed, or misused the interface.
    Trap,
    Timeout,
    Memory,
    Stack,
    /// Too many host calls or edits, or too much data through them.
    Limit,
    /// The host had no room to run the module in time.
    Overloaded,
    /// The module could not be loaded.
    Unavailable,
    /// A match condition gave an error instead of a boolean.
    Condition,
    /// The policy needs a Namespace that the host does not have.
    MissingContext,
    /// The policy was still changing the object when the passes ran out.
    Unsettled,
}

impl FailureKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Trap => "trap",
            Self::Timeout => "timeout",
            Self::Memory => "memory",
            Self::Stack => "stack",
            Self::Limit => "limit",
            Self::Overloaded => "overloaded",
            Self::Unavailable => "unavailable",
            Self::Condition => "condition",
            Self::MissingContext => "missing_context",
            Self::Unsettled => "unsettled",
        }
    }
}
