//! Counts a run's memories and tables against its limit. Passing it ends the run at once, since a
//! guest that is merely refused memory dies in some way that hides the cause.

use wasmit_admission::{Failure, FailureKind};
use wasmtime::ResourceLimiter;

use crate::pool::{MAX_TABLE_ELEMENTS, MemoryShare};
use crate::{failure, quantity};

/// Python has 14 modules, and an instance or two for each and for each imported interface.
const MAX_CORE_INSTANCES: usize = 128;

pub(crate) struct Limiter {
    limit: usize,
    used: usize,
    /// What the host holds for the run. It counts against the budget, not the policy's own limit.
    in_host: usize,
    pub share: Option<MemoryShare>,
}

impl Limiter {
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            limit,
            used: 0,
            in_host: 0,
            share: None,
        }
    }

    fn take(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.used = self.used.saturating_add(bytes);
        if self.used > self.limit {
            let message = format!(
                "needed more than its memory limit of {}",
                quantity(self.limit)
            );
            return Err(Failure::new(FailureKind::Memory, message).into());
        }
        self.cover(self.in_host)?;
        Ok(true)
    }

    pub(crate) fn cover(&mut self, in_host: usize) -> wasmtime::Result<()> {
        self.in_host = in_host;
        let total = self.used.saturating_add(in_host);
        if (self.share.as_mut()).is_some_and(|share| !share.grow_to(total)) {
            return Err(failure::over_budget(total).into());
        }
        Ok(())
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.take(desired.saturating_sub(current))
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if desired > MAX_TABLE_ELEMENTS {
            let message = format!("grew a table past {MAX_TABLE_ELEMENTS} elements");
            return Err(Failure::new(FailureKind::Memory, message).into());
        }
        self.take(desired.saturating_sub(current) * size_of::<usize>())
    }

    fn instances(&self) -> usize {
        MAX_CORE_INSTANCES
    }
}
