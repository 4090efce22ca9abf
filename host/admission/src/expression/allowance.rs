//! When an expression has to stop.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// How long an expression may keep a thread that others wait for. Most take a few microseconds.
const QUICK: Duration = Duration::from_millis(1);
/// The thread's own clock costs a system call, so it is not read until this much time has passed.
const UNWATCHED: Duration = Duration::from_micros(500);

pub(super) struct Allowance {
    deadline: Instant,
    watched_from: Option<Instant>,
    /// By the thread's own clock, so that a busy machine does not make an expression slow.
    quick_until: OnceLock<Duration>,
}

impl Allowance {
    pub fn new(deadline: Instant, shares_thread: bool) -> Self {
        Self {
            deadline,
            watched_from: shares_thread.then(|| Instant::now() + UNWATCHED),
            quick_until: OnceLock::new(),
        }
    }
}

impl cel::Interrupt for Allowance {
    fn is_interrupted(&self) -> bool {
        let now = Instant::now();
        let is_slow = || {
            let used = Duration::try_from(clock_gettime(ClockId::ThreadCPUTime));
            let used = used.expect("a thread's time is not negative");
            used > *self.quick_until.get_or_init(|| used + (QUICK - UNWATCHED))
        };
        now >= self.deadline || (self.watched_from.is_some_and(|from| now > from) && is_slow())
    }
}
