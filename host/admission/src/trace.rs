//! The record of a review, from which `explain`, the metrics and the log are all made.

use std::time::Duration;

use wasmit_api::Mode;
use wasmit_document::{Change, Field};

use crate::{Conflict, Failure, Mismatch, Name};

#[derive(Clone, Debug)]
pub enum Event {
    /// A policy never matched. Recorded only with [`crate::Options::explain`].
    Unmatched {
        policy: Name,
        reason: Mismatch,
    },
    /// A policy matched, and an exception let the request past it. Once for each policy.
    Exempted {
        policy: Name,
        exception: Name,
        reason: String,
    },
    Ran(Run),
    /// A contested field was settled, and passes resumed.
    Contested(Conflict),
    /// The chain began again from the request's object.
    Restarted(Restart),
    /// What follows is a simulation, with the policies of this mode enforced too.
    Simulating(Mode),
}

#[derive(Clone, Debug)]
pub struct Run {
    pub policy: Name,
    /// From 1. Validators have one pass.
    pub pass: usize,
    /// The run only checked that the policy leaves its own output alone; its edits were not kept.
    pub is_idempotence_check: bool,
    /// A mutator ran during validation, only to give a simulation its object.
    pub is_rehearsal: bool,
    pub duration: Duration,
    pub result: RunResult,
    /// The edits that stood.
    pub changes: Vec<Change>,
    pub dropped: Vec<DroppedEdit>,
    /// What the module printed, bounded but otherwise as it came.
    pub log: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunResult {
    Allowed,
    Denied(String),
    Failed(Failure),
}

#[derive(Clone, Debug)]
pub struct DroppedEdit {
    pub field: Field,
    pub reason: DropReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DropReason {
    LostContest,
    OutrankedDefault,
    NotIdempotent,
    /// The API server would reject the edit, or a controller would fight it.
    Immutable,
}

impl DropReason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::LostContest => "lost a contest",
            Self::OutrankedDefault => "a higher default applies",
            Self::NotIdempotent => "not idempotent",
            Self::Immutable => "this request may not change it",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Restart {
    /// A lower default got to a field before a higher one.
    OutrankedDefault {
        field: Field,
        winner: Name,
        loser: Name,
    },
    /// A policy with `failurePolicy: Ignore` failed after some of its edits had stood.
    WithoutPolicy(Name),
}
