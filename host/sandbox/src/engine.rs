//! How wasmtime is set up. The compiler needs no pool, and its code fits a pool of any size.

use std::num::NonZeroUsize;

use wasmit_admission::Limits;
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig, WasmBacktraceDetails};

use crate::pool::{MAX_TABLE_ELEMENTS, MAX_WEIGHT, Pool, SLOT_MEMORY, TABLES_PER_SLOT};

pub(crate) const GUEST_STACK: usize = 1 << 20;
/// Host calls run on the guest's stack, and have this much of it to themselves.
const HOST_STACK: usize = 3 << 20;
/// Enough to see past the frames of a panic to the code that caused it.
const BACKTRACE_FRAMES: usize = 48;

pub(crate) fn new(pool: Option<&Pool>) -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(GUEST_STACK)
        .async_stack_size(GUEST_STACK + HOST_STACK)
        .relaxed_simd_deterministic(true)
        .wasm_backtrace_details(WasmBacktraceDetails::Enable)
        .wasm_backtrace_max_frames(NonZeroUsize::new(BACKTRACE_FRAMES))
        // Only native debuggers and profilers read it, and it slows loading.
        .native_unwind_info(false);
    if let Some(pool) = pool {
        config.allocation_strategy(pooling(pool.slots));
    }
    Engine::new(&config)
}

fn pooling(slots: u32) -> PoolingAllocationConfig {
    let can_scan = PoolingAllocationConfig::is_pagemap_scan_available()
        && std::env::var_os("WASMIT_PAGEMAP_SCAN").is_none_or(|setting| setting != "off");
    let mut pooling = PoolingAllocationConfig::new();
    pooling
        .total_memories(slots)
        .total_stacks(slots)
        .total_tables(slots * TABLES_PER_SLOT)
        // Instances are only counted, and the pool's own count of slots is the one that can wait.
        .total_component_instances(u32::MAX)
        .total_core_instances(u32::MAX)
        .max_memories_per_module(MAX_WEIGHT)
        .max_tables_per_module(MAX_WEIGHT * TABLES_PER_SLOT)
        .max_memory_size(Limits::MAX_MEMORY)
        .table_elements(MAX_TABLE_ELEMENTS)
        .table_keep_resident(64 << 10)
        // A scan finds the pages that a run wrote. Without it, all that is kept has to be wiped.
        .linear_memory_keep_resident(if can_scan {
            SLOT_MEMORY
        } else {
            SLOT_MEMORY / 2
        })
        .pagemap_scan(if can_scan { Enabled::Yes } else { Enabled::No });
    pooling
}
