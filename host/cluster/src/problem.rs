//! Why something is not in force, in the words of a condition.

use serde::{Deserialize, Serialize};
use wasmit_admission::SpecError;
use wasmit_modules::LoadError;

/// With its prefixes, a message still fits the 1 KiB of an Event's note.
const MAX_MESSAGE_BYTES: usize = 800;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub reason: Reason,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reason {
    /// Nothing is wrong yet.
    Progressing,
    InvalidSpec,
    ModuleNotLoaded,
    ReadFailed,
    /// The revision is active, and some replica applies its `failurePolicy` in its place.
    Unavailable,
    NotRegistered,
    Expired,
    Exempt,
    VersionConflict,
}

impl Problem {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
        }
    }
}

impl From<LoadError> for Problem {
    fn from(error: LoadError) -> Self {
        let is_module = (error.faults.iter()).any(|fault| fault.pointer == SpecError::MODULE);
        let reason = match is_module {
            true => Reason::ModuleNotLoaded,
            false => Reason::InvalidSpec,
        };
        Self::new(reason, cut(error.to_string(), MAX_MESSAGE_BYTES))
    }
}

/// Marks the cut with an ellipsis, which takes three bytes more.
pub(crate) fn cut(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate(text.floor_char_boundary(bytes));
        text.push('…');
    }
    text
}
