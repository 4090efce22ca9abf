//! What an overloaded host can still afford. A run that it cannot afford fails as `overloaded`, so
//! the policy's mode and `failurePolicy` decide the request, as after any other failure.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

pub(crate) const NO_ROOM: &str = "the host is too busy; try again";

/// By default there is room for everything.
#[derive(Debug, Default)]
pub struct Room {
    pub(crate) shares_thread: bool,
    pub(crate) forbids_runs: bool,
    forbids_waiting: AtomicBool,
}

impl Room {
    /// For a review that others queue behind. CEL cannot pause, so an expression that is not quick
    /// fails, and the outcome [says so](crate::Outcome::needs_own_thread).
    pub fn on_a_shared_thread() -> Self {
        Self {
            shares_thread: true,
            ..Self::default()
        }
    }

    pub fn for_no_runs() -> Self {
        Self {
            shares_thread: true,
            forbids_runs: true,
            forbids_waiting: true.into(),
        }
    }

    /// From its next poll on, the review gives up whatever would wait for a turn or a Namespace,
    /// or pause for other tasks. It keeps the runs that it has finished.
    pub fn stop_waiting(&self) {
        self.forbids_waiting.store(true, Ordering::Relaxed);
    }

    /// None if the work was given up.
    pub(crate) async fn wait_for<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        poll_fn(|task| match work.as_mut().poll(task) {
            Poll::Pending if self.forbids_waiting.load(Ordering::Relaxed) => Poll::Ready(None),
            poll => poll.map(Some),
        })
        .await
    }
}
