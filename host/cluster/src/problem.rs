//! Why something is not in force, in the words of a condition.

use serde::{Deserialize, Serialize};
use tracing::{info, warn};
use wasmit_admission::printable;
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

    pub fn cut_to(mut self, bytes: usize) -> Self {
        if self.message.len() > bytes {
            self.message
                .truncate(self.message.floor_char_boundary(bytes));
            self.message.push('…');
        }
        self
    }
}

impl From<LoadError> for Problem {
    fn from(error: LoadError) -> Self {
        let is_module = (error.faults.iter()).any(|fault| fault.pointer == "/spec/module");
        let reason = match is_module {
            true => Reason::ModuleNotLoaded,
            false => Reason::InvalidSpec,
        };
        Self::new(reason, error.to_string()).cut_to(MAX_MESSAGE_BYTES)
    }
}

/// Logs work that is tried again and again: a failure when it is new, and the recovery from it.
#[derive(Default)]
pub(crate) struct FailureLog {
    last: Option<String>,
}

impl FailureLog {
    /// Whether the result differs from the one before.
    pub fn record<T>(&mut self, work: &str, result: &anyhow::Result<T>) -> bool {
        let cause = result.as_ref().err().map(describe);
        match &cause {
            _ if cause == self.last => return false,
            Some(cause) => warn!(cause = %printable(cause), "cannot {work}"),
            None => info!("can {work} again"),
        }
        self.last = cause;
        true
    }
}

/// An error with its causes. Of a refusal by the API server, only its own message says anything.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    match api_status(error) {
        Some(status) => status.message.clone(),
        None => format!("{error:#}"),
    }
}

pub(crate) fn api_status(error: &anyhow::Error) -> Option<&kube::core::Status> {
    error.chain().find_map(|cause| match cause.downcast_ref()? {
        kube::Error::Api(status) => Some(&**status),
        _ => None,
    })
}
