//! From an HTTP request to the reply to its review.

use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{ALLOW, HeaderValue};
use hyper::{Method, StatusCode};
use tokio::time::timeout_at;
use wasmit_admission::Phase;

use crate::State;
use crate::backlog::Backlog;
use crate::body::Body;
use crate::budget::ReviewBudget;
use crate::call::{Call, GRACE};
use crate::connection::{Activity, Stage};
use crate::refusal::Refusal;
use crate::response::{Response, text};
use crate::side_threads::SideThreads;

/// The API server's default, and its most.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_TIMEOUT: Duration = Duration::from_secs(30);

/// The API server rounds the time left up to a whole second, and the reply has to travel back.
const TIMEOUT_MARGIN: Duration = Duration::from_millis(1250);

/// For `?timeout=1s`, where the margin would leave nothing.
const MIN_BUDGET: Duration = Duration::from_millis(250);

pub(crate) struct Webhook {
    pub state: Arc<State>,
    pub budget: Arc<ReviewBudget>,
    pub large: SideThreads,
    /// Apart from `large`, or a slow policy would hold up large reviews that it does not match.
    pub slow: SideThreads,
    pub annotate: bool,
}

impl Webhook {
    /// `spent` is how much of the request's timeout went on setting up its connection.
    pub async fn respond(
        &self,
        request: hyper::Request<Incoming>,
        spent: Duration,
        activity: &Activity,
        backlog: &Arc<Backlog>,
    ) -> Response {
        let phase = match request.uri().path() {
            "/mutate" => Phase::Mutate,
            "/validate" => Phase::Validate,
            _ => {
                return text(
                    StatusCode::NOT_FOUND,
                    "the paths are /mutate and /validate\n",
                );
            }
        };
        if request.method() != Method::POST {
            let mut response = text(StatusCode::METHOD_NOT_ALLOWED, "POST an AdmissionReview\n");
            response
                .headers_mut()
                .insert(ALLOW, HeaderValue::from_static("POST"));
            return response;
        }
        let started = activity.enter(Stage::Receiving);
        let budget = time_budget(request.uri().query());
        let left = budget.saturating_sub(spent + backlog.time_queued());
        let deadline = started + left.max(MIN_BUDGET);

        let mut body = Body::new(&self.budget);
        if let Err(refusal) = body.receive(request.into_body(), started, deadline).await {
            return refusal.respond(body.bytes(), &self.state.metrics);
        }
        activity.enter(Stage::Evaluating);
        let call = Call {
            phase,
            started,
            deadline,
            annotate: self.annotate,
            is_shed: backlog.must_shed(backlog.time_queued(), budget),
        };
        if body.is_small() {
            return call.answer(&self.state, &mut body, Some(&self.slow)).await;
        }
        let (state, start) = (self.state.clone(), body.start());
        let answering = (self.large).run(async move { call.answer(&state, &mut body, None).await });
        (timeout_at((deadline + GRACE).into(), answering).await)
            .unwrap_or_else(|_| Refusal::Overdue.respond(&start, &self.state.metrics))
    }
}

/// How long a review may take, given the query in which the API server says how long it will wait.
fn time_budget(query: Option<&str>) -> Duration {
    let mut parameters = query.unwrap_or_default().split('&');
    let timeout = (parameters.find_map(|parameter| parameter.strip_prefix("timeout=")))
        .and_then(|text| text.parse::<jiff::SignedDuration>().ok())
        .and_then(|timeout| Duration::try_from(timeout).ok())
        .unwrap_or(DEFAULT_TIMEOUT);
    timeout
        .min(MAX_TIMEOUT)
        .saturating_sub(TIMEOUT_MARGIN)
        .max(MIN_BUDGET)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_ends_before_the_api_server_gives_up() {
        for (query, milliseconds) in [
            (Some("timeout=10s"), 8750),
            (Some("other=1&timeout=2s"), 750),
            (Some("timeout=1s"), 250),
            (Some("timeout=1h0m0s"), 28_750),
            (Some("timeout=-5s"), 8750),
            (Some("timeout=soon"), 8750),
            (None, 8750),
        ] {
            assert_eq!(time_budget(query).as_millis(), milliseconds, "{query:?}");
        }
    }
}
