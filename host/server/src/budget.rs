//! The room that reviews share: their part of the memory budget, and how many may wait at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::MemoryBudget;
use crate::refusal::Refusal;

pub(crate) struct ReviewBudget {
    bytes: Meter,
    waiting: Meter,
}

impl ReviewBudget {
    /// Only half of the connections may wait, or under overload new ones would have to be closed
    /// with no reply, which admits their requests under `failurePolicy: Ignore`.
    pub fn new(memory: MemoryBudget) -> Self {
        Self {
            bytes: Meter::new(memory.for_reviews()),
            waiting: Meter::new(memory.connections() / 2),
        }
    }
}

/// What one review holds of the budget, until it is dropped.
pub(crate) struct Share {
    budget: Arc<ReviewBudget>,
    bytes: usize,
    is_waiting: bool,
}

impl Share {
    pub fn of(budget: &Arc<ReviewBudget>) -> Self {
        Self {
            budget: budget.clone(),
            bytes: 0,
            is_waiting: false,
        }
    }

    /// Reviews that are not quick leave an eighth free, so that they never crowd out those that
    /// are. One is refused as soon as `still_to_come` would not fit, so that of several the
    /// furthest along gets through.
    pub fn grow(
        &mut self,
        bytes: usize,
        still_to_come: usize,
        is_quick: bool,
    ) -> Result<(), Refusal> {
        let meter = &self.budget.bytes;
        let reserved = if is_quick { 0 } else { meter.limit / 8 };
        if self.bytes + bytes + still_to_come + reserved > meter.limit {
            return Err(Refusal::OverBudget);
        }
        meter.take(bytes, still_to_come + reserved)?;
        self.bytes += bytes;
        Ok(())
    }

    pub fn start_waiting(&mut self) -> Result<(), Refusal> {
        self.budget.waiting.take(1, 0)?;
        self.is_waiting = true;
        Ok(())
    }

    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    pub fn stop_waiting(&mut self) {
        if std::mem::take(&mut self.is_waiting) {
            self.budget.waiting.give_back(1);
        }
    }

    /// How often any review has been refused memory.
    pub fn refusals_of_any(&self) -> usize {
        self.budget.bytes.refusals.load(Ordering::Relaxed)
    }

    pub fn release(&mut self) {
        self.budget.bytes.give_back(std::mem::take(&mut self.bytes));
        self.stop_waiting();
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.release();
    }
}

struct Meter {
    used: AtomicUsize,
    refusals: AtomicUsize,
    limit: usize,
}

impl Meter {
    fn new(limit: usize) -> Self {
        Self {
            used: AtomicUsize::new(0),
            refusals: AtomicUsize::new(0),
            limit,
        }
    }

    fn take(&self, amount: usize, leaving: usize) -> Result<(), Refusal> {
        let add = |used: usize| Some(used + amount).filter(|used| used + leaving <= self.limit);
        (self.used)
            .try_update(Ordering::Relaxed, Ordering::Relaxed, add)
            .map(drop)
            .map_err(|_| {
                self.refusals.fetch_add(1, Ordering::Relaxed);
                Refusal::Overloaded
            })
    }

    fn give_back(&self, amount: usize) {
        self.used.fetch_sub(amount, Ordering::Relaxed);
    }
}
