//! Requests to the API server that failed: putting the error into words, and logging it once.

use tracing::{info, warn};
use wasmit_admission::printable;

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
