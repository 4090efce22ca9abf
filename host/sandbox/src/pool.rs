//! Who may run now. A run waits here for its slots, so wasmtime's pool is never found empty.

use std::sync::Arc;

use tokio::sync::{AcquireError, OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use tokio::task::coop::unconstrained;
use wasmtime::Engine;

/// A slot is a stack, one memory and this many tables.
pub(crate) const TABLES_PER_SLOT: u32 = 4;
/// The most slots that one run may take. JavaScript has two memories.
pub(crate) const MAX_WEIGHT: u32 = 4;
/// Python's table has about 8,000 elements.
pub(crate) const MAX_TABLE_ELEMENTS: usize = 1 << 16;
/// The memory that comes with a slot and stays resident in it. A policy in Rust or C rarely needs
/// more, so it runs even while others have used up the budget.
pub(crate) const SLOT_MEMORY: usize = 1 << 20;
/// Each reserves 4 GiB of address space, which spares guests their bounds checks.
const MAX_SLOTS: usize = 128;
const MIN_SLOTS: usize = 16;
/// The unit that the budget is counted in: a WebAssembly page.
const PAGE: usize = 64 << 10;

pub(crate) struct Pool {
    pub slots: u32,
    free_slots: Semaphore,
    cores: usize,
    /// Pages of the memory budget beyond what comes with the slots.
    budget: Option<(usize, Arc<Semaphore>)>,
}

/// What an instance of a module needs to start.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    /// In slots.
    pub weight: u32,
    pub memory: usize,
}

impl Pool {
    pub(crate) fn new(is_large: bool, memory_budget: Option<usize>) -> Self {
        let most = if is_large { MAX_SLOTS } else { MIN_SLOTS };
        let slots = memory_budget.map_or(most, |bytes| {
            (bytes / 4 / SLOT_MEMORY).clamp(MIN_SLOTS, most)
        });
        let pages = memory_budget.map(|bytes| bytes.saturating_sub(slots * SLOT_MEMORY) / PAGE);
        Self {
            slots: slots as u32,
            free_slots: Semaphore::new(slots),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            budget: pages.map(|pages| (pages, Arc::new(Semaphore::new(pages)))),
        }
    }

    /// How many runs of one policy may be under way. A run that ends within a tick never overlaps
    /// another on its thread, so this binds only a slow policy: it keeps to a quarter of the pool,
    /// and adds about two ticks to the wait of everything else.
    pub(crate) fn runs_per_policy(&self, footprint: Footprint) -> usize {
        (2 * self.cores)
            .max(4)
            .min((self.slots / 4 / footprint.weight) as usize)
    }

    /// Whether the budget could ever hold an instance.
    pub(crate) fn fits(&self, footprint: Footprint) -> bool {
        self.budget
            .as_ref()
            .is_none_or(|(pages, _)| pages_beyond_slot(footprint.memory) <= *pages)
    }

    /// Waits for one of a policy's `turns`, then for memory, then for slots, so that a run which
    /// waits behind its own policy holds nothing that others need.
    pub(crate) async fn admit<'a>(
        &'a self,
        turns: &'a Semaphore,
        footprint: Footprint,
    ) -> (Permits<'a>, Option<MemoryShare>) {
        let admission = async {
            let turn = turns.acquire().await?;
            let mut share = None;
            if let Some((_, budget)) = &self.budget {
                let pages = pages_beyond_slot(footprint.memory) as u32;
                share = Some(MemoryShare(budget.clone().acquire_many_owned(pages).await?));
            }
            Ok::<_, AcquireError>((
                [turn, self.free_slots.acquire_many(footprint.weight).await?],
                share,
            ))
        };
        // Otherwise tokio makes a task yield now and then even when there is room.
        unconstrained(admission)
            .await
            .expect("the semaphores are never closed")
    }

    /// A slot keeps every page that a run has written, and wipes them all again after each later
    /// run, however small. This gives them back, and is false if it has to be tried again.
    pub(crate) fn release_pages(&self, engine: &Engine) -> bool {
        // Wasmtime takes the slots out meanwhile, and a run could find its pool empty.
        let all_slots = self.free_slots.try_acquire_many(self.slots);
        all_slots
            .map(|_held| engine.release_idle_pool_memory())
            .is_ok()
    }
}

pub(crate) type Permits<'a> = [SemaphorePermit<'a>; 2];

/// A run's part of the memory budget.
pub(crate) struct MemoryShare(OwnedSemaphorePermit);

impl MemoryShare {
    /// False if the budget has no room. It does not wait, as runs would then wait for each other.
    pub(crate) fn grow_to(&mut self, bytes: usize) -> bool {
        let lacking = pages_beyond_slot(bytes).saturating_sub(self.0.num_permits());
        lacking == 0
            || self
                .0
                .semaphore()
                .clone()
                .try_acquire_many_owned(lacking as u32)
                .map(|more| self.0.merge(more))
                .is_ok()
    }

    /// Splits off enough for `bytes` that outlive the run and its slot, or none if there is no room.
    pub(crate) fn split_off(&mut self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        (self.grow_to(SLOT_MEMORY + bytes)).then(|| self.0.split(bytes.div_ceil(PAGE)))?
    }
}

fn pages_beyond_slot(bytes: usize) -> usize {
    bytes.saturating_sub(SLOT_MEMORY).div_ceil(PAGE)
}

#[cfg(test)]
mod tests {
    use wasmtime::{Instance, Module, Store};

    use super::*;

    #[test]
    fn written_pages_are_given_back_but_never_while_a_run_has_a_slot() {
        let pool = Pool::new(false, None);
        let engine = crate::engine::new(Some(&pool)).unwrap();
        let module = wat::parse_str(r#"(module (memory (export "memory") 8))"#).unwrap();
        let module = Module::new(&engine, module).unwrap();
        let mut store = Store::new(&engine, ());
        let instance = Instance::new(&mut store, &module, &[]).unwrap();
        let memory = instance.get_memory(&mut store, "memory").unwrap();
        memory.data_mut(&mut store).fill(1);
        drop(store);
        let metrics = engine.pooling_allocator_metrics().unwrap();

        let slot = pool.free_slots.try_acquire().unwrap();
        assert!(!pool.release_pages(&engine));
        assert_eq!(metrics.unused_memory_bytes_resident(), 8 * PAGE);

        drop(slot);
        assert!(pool.release_pages(&engine));
        assert_eq!(metrics.unused_memory_bytes_resident(), 0);
        assert_eq!(pool.free_slots.available_permits(), pool.slots as usize);
    }
}
