//! Why a push or a pull failed.

use reqwest::StatusCode;

/// A pull's errors reach logs and a policy's status. They quote no body of a reply, which
/// might echo credentials, and no URL, which might be signed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The registry gave no usable answer: it is down, slow or garbled.
    #[error("{0}")]
    Unavailable(String),
    /// The registry or the settings said no.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    pub(crate) fn status(host: &str, status: StatusCode) -> Self {
        let message = format!("{host} answered {status}");
        if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS {
            Self::Refused(message)
        } else {
            Self::Unavailable(message)
        }
    }

    pub(crate) fn transport(host: &str, error: reqwest::Error) -> Self {
        Self::Unavailable(format!("cannot reach {host}: {}", root_cause(error)))
    }

    pub(crate) fn garbled(host: &str, what: &str) -> Self {
        Self::Unavailable(format!("{host} sent {what}"))
    }
}

pub(crate) fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    causes.last().map_or_default(ToString::to_string)
}
