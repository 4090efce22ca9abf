//! Answering a review that was not evaluated. The answer is a denial with HTTP 200, because an HTTP
//! error would admit the request unchecked under `failurePolicy: Ignore`.

use std::fmt;

use hyper::StatusCode;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use tracing::warn;

use crate::body::MAX_REVIEW_BYTES;
use crate::log::shown;
use crate::metrics::Metrics;
use crate::response::{self, Response};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("the review is larger than {} MiB", MAX_REVIEW_BYTES >> 20)]
    TooLarge,
    #[error("the review could never fit the memory budget; raise the limit or --memory-budget")]
    OverBudget,
    #[error("{0}")]
    Unreadable(String),
    #[error("the review did not arrive in time")]
    Timeout,
    #[error("the review ran out of time")]
    Overdue,
    #[error("there is no room for the review in the memory budget; try again")]
    Overloaded,
    #[error("reviews are arriving faster than it can evaluate them; try again")]
    Behind,
    #[error("the policies are not loaded yet; try again")]
    NotReady,
    #[error("it hit a bug, which its log shows")]
    Panic,
}

impl Refusal {
    /// `review` is as much of its start as is to hand.
    pub fn respond(&self, review: &[u8], metrics: &Metrics) -> Response {
        let (reason, code) = match self {
            Self::TooLarge | Self::OverBudget => ("too_large", StatusCode::PAYLOAD_TOO_LARGE),
            Self::Unreadable(_) => ("unreadable", StatusCode::BAD_REQUEST),
            Self::Timeout => ("timeout", StatusCode::REQUEST_TIMEOUT),
            Self::Overdue => ("timeout", StatusCode::GATEWAY_TIMEOUT),
            Self::Overloaded | Self::Behind => ("overloaded", StatusCode::TOO_MANY_REQUESTS),
            Self::NotReady => ("not_ready", StatusCode::SERVICE_UNAVAILABLE),
            Self::Panic => ("panic", StatusCode::INTERNAL_SERVER_ERROR),
        };
        metrics.refusals.with_label_values(&[reason]).inc();
        let uid = find_uid(review);
        let logged_uid = uid.as_deref().map(shown);
        warn!(
            reason,
            uid = logged_uid,
            cause = shown(self),
            "refused a review"
        );

        let message = format!("wasmit did not evaluate this request: {self}");
        match uid {
            Some(uid) => response::json(wasmit_admission::refusal(&uid, code.as_u16(), &message)),
            None => response::text(code, shown(message) + "\n"),
        }
    }
}

/// Reads only as far as `request.uid`, so it does not matter what is wrong after that.
fn find_uid(review: &[u8]) -> Option<String> {
    let mut found = None;
    let search = Search {
        keys: &["request", "uid"],
        found: &mut found,
    };
    let _ = serde_json::Deserializer::from_slice(review).deserialize_map(search);
    found
}

struct Search<'a> {
    keys: &'a [&'a str],
    found: &'a mut Option<String>,
}

impl<'de> serde::de::DeserializeSeed<'de> for Search<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        while map
            .next_key::<String>()?
            .ok_or_else(|| Error::custom("no uid"))?
            != self.keys[0]
        {
            map.next_value::<IgnoredAny>()?;
        }
        match &self.keys[1..] {
            [] => map.next_value().map(|uid| *self.found = Some(uid)),
            keys => map.next_value_seed(Search {
                keys,
                found: self.found,
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_uid_is_found_in_a_review_that_breaks_off() {
        let review = br#"{"kind":"AdmissionReview","request":{"uid":"a\u0062","object":{"x":[[["#;
        assert_eq!(find_uid(review).as_deref(), Some("ab"));
    }

    #[test]
    fn only_the_requests_own_uid_counts() {
        let deep = "[".repeat(100_000) + &"]".repeat(100_000);
        let review =
            format!(r#"{{"uid":"a","request":{{"object":{{"uid":"b","c":{deep}}},"uid":"d"}}}}"#);
        assert_eq!(find_uid(review.as_bytes()).as_deref(), Some("d"));
        for review in [
            "",
            "[]",
            r#"{"request":{"uid":1}}"#,
            r#"{"request":{},"uid":"a"}"#,
        ] {
            assert_eq!(find_uid(review.as_bytes()), None, "{review}");
        }
    }
}
