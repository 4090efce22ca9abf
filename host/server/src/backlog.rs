//! How far a worker is behind, and so when it has to stop running policies.
//!
//! The API server opens another connection whenever all are busy. Under overload, reviews therefore
//! queue out of sight, as connections whose turn has not come, until replies are late or lost.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// How long there may be more connections than places, so that a burst is served in full.
const BURST: Duration = Duration::from_millis(250);

/// With less work than this in the queue, it is not the work that keeps connections open.
const SHORT_QUEUE: Duration = Duration::from_millis(10);

/// A review on a new connection queues three times, twice of them for its handshake.
const QUEUES_PER_BUDGET: u32 = 4;

pub(crate) struct Backlog {
    /// How many connections the worker may have open.
    pub places: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Those that are open, and those that wait for a place.
    connections: usize,
    crowded_since: Option<Instant>,
    /// When a marker joined the queue of tasks. Every task that runs before it has waited that long.
    marked: Option<Instant>,
    last_behind: Option<Instant>,
}

/// Counts a connection until it is dropped.
pub(crate) struct Ticket {
    pub backlog: Arc<Backlog>,
    pub issued: Instant,
}

impl Backlog {
    pub fn new(places: usize) -> Arc<Self> {
        Arc::new(Self {
            places,
            state: Mutex::default(),
        })
    }

    pub fn ticket(self: &Arc<Self>) -> Ticket {
        let mut state = self.state();
        state.connections += 1;
        if state.connections > self.places {
            state.crowded_since.get_or_insert_with(Instant::now);
        }
        Ticket {
            backlog: self.clone(),
            issued: Instant::now(),
        }
    }

    /// How long the calling task was queued, at the least. Only for the worker's own thread.
    pub fn time_queued(self: &Arc<Self>) -> Duration {
        let mut state = self.state();
        if let Some(marked) = state.marked {
            return marked.elapsed();
        }
        let (marked, backlog) = (Instant::now(), self.clone());
        state.marked = Some(marked);
        tokio::spawn(async move {
            let mut state = backlog.state();
            state.marked = None;
            if marked.elapsed() > SHORT_QUEUE {
                state.last_behind = Some(Instant::now());
            }
        });
        Duration::ZERO
    }

    pub fn was_behind_within(self: &Arc<Self>, period: Duration) -> bool {
        self.time_queued() > SHORT_QUEUE
            || (self.state().last_behind).is_some_and(|last| last.elapsed() < period)
    }

    /// Whether to skip the policies of a review that was `queued` and has `budget` in all.
    pub fn must_shed(&self, queued: Duration, budget: Duration) -> bool {
        queued > budget / QUEUES_PER_BUDGET || (queued > SHORT_QUEUE && self.is_overrun())
    }

    /// Whether connections are waiting for a place, and it is no mere burst.
    pub fn is_overrun(&self) -> bool {
        let state = self.state();
        state.connections > self.places * 3 / 2
            || (state.crowded_since).is_some_and(|since| since.elapsed() > BURST)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut state = self.backlog.state();
        state.connections -= 1;
        if state.connections <= self.backlog.places {
            state.crowded_since = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: Duration = Duration::from_secs(8);

    fn must_shed(backlog: &Backlog, queued_milliseconds: u64) -> bool {
        backlog.must_shed(Duration::from_millis(queued_milliseconds), BUDGET)
    }

    #[test]
    fn with_places_to_spare_only_a_review_that_would_be_late_is_shed() {
        let backlog = Backlog::new(10);
        assert!(!must_shed(&backlog, 1900));
        assert!(must_shed(&backlog, 2100));
    }

    #[test]
    fn a_crowd_causes_shedding_only_while_it_lasts_and_work_is_queued() {
        let backlog = Backlog::new(10);
        let mut tickets: Vec<_> = (0..16).map(|_| backlog.ticket()).collect();
        assert!(must_shed(&backlog, 20));
        assert!(!must_shed(&backlog, 5));

        tickets.truncate(11);
        backlog.state().crowded_since = Some(Instant::now() - 2 * BURST);
        assert!(must_shed(&backlog, 20));
        tickets.pop();
        assert!(!must_shed(&backlog, 20));
    }

    #[tokio::test]
    async fn a_task_has_been_queued_for_as_long_as_those_before_it_took() {
        let (backlog, work) = (Backlog::new(1), Duration::from_millis(20));
        let task = |backlog: Arc<Backlog>| async move {
            let queued = backlog.time_queued();
            std::thread::sleep(work);
            queued
        };
        let tasks = [(); 3].map(|()| tokio::spawn(task(backlog.clone())));
        let queued = futures::future::try_join_all(tasks).await.unwrap();
        assert!(queued[0].is_zero() && queued[1] >= work && queued[2] >= 2 * work);
        assert!(backlog.time_queued().is_zero());
        assert!(backlog.was_behind_within(Duration::MAX));
    }
}
