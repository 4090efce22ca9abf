//! Evaluating one review that has arrived, as far as the server has room for it.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use futures::{FutureExt, poll};
use tokio::time::timeout_at;
use wasmit_admission::{Options, Outcome, Phase, PolicySet, Request, Room, admit, reply};

use crate::body::Body;
use crate::refusal::Refusal;
use crate::response::{Response, json};
use crate::side_threads::SideThreads;
use crate::{State, log};

/// Policies stop at the deadline, but the host's own work on a large review does not, nor does
/// looking up a Namespace. They get this much of the time that is kept for the reply.
pub(crate) const GRACE: Duration = Duration::from_millis(150);

#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub phase: Phase,
    pub started: Instant,
    pub deadline: Instant,
    pub annotate: bool,
    pub is_shed: bool,
}

impl Call {
    /// On a worker, `slow` is where the review moves to if it would keep the thread for long.
    pub async fn answer(
        self,
        state: &State,
        body: &mut Body,
        slow: Option<&SideThreads>,
    ) -> Response {
        let evaluation = AssertUnwindSafe(self.evaluate(state, body, slow)).catch_unwind();
        match evaluation.await.unwrap_or(Err(Refusal::Panic)) {
            Ok(reply) => json(reply),
            Err(refusal) => refusal.respond(body.bytes(), &state.metrics),
        }
    }

    async fn evaluate(
        self,
        state: &State,
        body: &mut Body,
        slow: Option<&SideThreads>,
    ) -> Result<String, Refusal> {
        let policies = state.policies.load_full().ok_or(Refusal::NotReady)?;
        let request = Arc::new(body.parse()?);
        let room = match slow {
            _ if self.is_shed => Room::for_no_runs(),
            Some(_) => Room::on_a_shared_thread(),
            None => Room::default(),
        };
        let options = self.options(state, room);
        let mut outcome = (self.admit(&policies.set, &request, &options, body)).await?;

        // If it cannot move, or not in time, then only the slow policy has failed.
        if let Some(slow) = slow.filter(|_| outcome.needs_own_thread && !self.is_shed)
            && body.prepare_to_wait().is_ok()
        {
            let (policies, request) = (policies.clone(), request.clone());
            let options = self.options(state, Room::default());
            let again = async move { admit(&policies.set, self.phase, &request, &options).await };
            let in_full = timeout_at(self.deadline.into(), Box::pin(slow.run(again))).await;
            if let Some(in_full) = in_full.ok().filter(|_| Instant::now() < self.deadline) {
                outcome = in_full;
            }
        }
        let reply = reply(&request, &outcome);

        let duration = self.started.elapsed();
        state.metrics.record_review(self.phase, &outcome, duration);
        policies.metrics.record(&outcome);
        log::review(self.phase, &request, &outcome, duration);
        Ok(reply)
    }

    fn options(self, state: &State, room: Room) -> Options {
        Options {
            context: Arc::clone(&**state.context.load()),
            deadline: self.deadline,
            now: jiff::Timestamp::now(),
            explain: false,
            annotate: self.annotate,
            room,
        }
    }

    /// A review that finds no room is still admitted if no policy that fails closed needs any.
    async fn admit(
        self,
        set: &PolicySet,
        request: &Arc<Request>,
        options: &Options,
        body: &mut Body,
    ) -> Result<Outcome, Refusal> {
        let mut admitting = pin!(admit(set, self.phase, request, options));
        match poll!(&mut admitting) {
            Poll::Ready(outcome) if outcome.is_allowed() || !self.is_shed => return Ok(outcome),
            _ if self.is_shed => return Err(Refusal::Behind),
            _ => {}
        }
        if let Err(refusal) = body.prepare_to_wait() {
            options.room.stop_waiting();
            return admitting.now_or_never().ok_or(refusal);
        }
        let in_time = timeout_at((self.deadline + GRACE).into(), admitting);
        in_time.await.map_err(|_| Refusal::Overdue)
    }
}
