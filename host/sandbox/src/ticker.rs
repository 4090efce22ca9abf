//! The thread that interrupts guests and tidies their slots. It sleeps while none is running.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

use crate::pool::Pool;

/// Each tick takes a core from a review for a moment, so they are sparse while every run is short.
const CALM_TICK: Duration = Duration::from_millis(4);
/// For this many ticks after a run was found to be long, other reviews wait only this long for it.
const QUICK_TICK: Duration = Duration::from_millis(1);
const QUICK_TICKS: usize = 1000;
/// Counted in ticks and not in time, so that a quiet server does not meet cold slots at every review.
const TICKS_PER_RELEASE: u64 = 250;

static QUICK_TICKS_LEFT: AtomicUsize = AtomicUsize::new(0);

/// Called by a run that has outlasted a tick.
pub(crate) fn hurry() {
    QUICK_TICKS_LEFT.store(QUICK_TICKS, SeqCst);
}

pub(crate) struct Ticker {
    state: Arc<State>,
    thread: Thread,
}

#[derive(Default)]
struct State {
    running: AtomicUsize,
    /// Whether a run began since the last tick. Under load it keeps the thread from parking in the
    /// gaps between runs, which would cost a system call for each.
    began: AtomicBool,
    stopped: AtomicBool,
}

/// Keeps the ticks coming.
pub(crate) struct Ticking<'a>(&'a State);

impl Ticker {
    pub(crate) fn start(engine: Engine, pool: Arc<Pool>) -> std::io::Result<Self> {
        let state = Arc::new(State::default());
        let shared = state.clone();
        let thread = thread::Builder::new()
            .name("wasmit-ticker".to_owned())
            .spawn(move || shared.tick_until_stopped(&engine, &pool))?;
        Ok(Self {
            state,
            thread: thread.thread().clone(),
        })
    }

    pub(crate) fn tick(&self) -> Ticking<'_> {
        self.state.running.fetch_add(1, SeqCst);
        if !self.state.began.swap(true, SeqCst) {
            self.thread.unpark();
        }
        Ticking(&self.state)
    }
}

impl State {
    fn tick_until_stopped(&self, engine: &Engine, pool: &Pool) {
        let mut ticks_since_release = 0;
        while !self.stopped.load(SeqCst) {
            if !self.began.swap(false, SeqCst) && self.running.load(SeqCst) == 0 {
                thread::park();
                continue;
            }
            let count_down = |left: usize| left.checked_sub(1);
            let is_quick = (QUICK_TICKS_LEFT.try_update(SeqCst, SeqCst, count_down)).is_ok();
            thread::sleep(if is_quick { QUICK_TICK } else { CALM_TICK });
            engine.increment_epoch();

            ticks_since_release += 1;
            if ticks_since_release >= TICKS_PER_RELEASE && pool.release_pages(engine) {
                ticks_since_release = 0;
            }
        }
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.state.stopped.store(true, SeqCst);
        self.thread.unpark();
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.running.fetch_sub(1, SeqCst);
    }
}
