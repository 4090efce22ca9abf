//! A WASI that grants nothing: no files, network, environment or input, and a fixed time and seed.

use std::time::{Duration, Instant};

use rand::rngs::{SmallRng, StdRng};
use rand::{RngExt, SeedableRng};
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, ResourceTable, WasiCtx, WasiCtxView};

use crate::output::Output;

pub(crate) const MAX_RESOURCES: usize = 1024;
const MAX_RANDOM_BYTES: u64 = 64 << 10;

pub(crate) struct Wasi {
    context: WasiCtx,
    table: ResourceTable,
}

impl Wasi {
    /// `now` is the time since the Unix epoch.
    pub(crate) fn new(now: Duration, seed: u64, output: &Output) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let clock = Clock {
            now,
            started: Instant::now(),
        };
        let context = WasiCtx::builder()
            .stdout(output.stdout())
            .stderr(output.clone())
            .wall_clock(clock)
            .monotonic_clock(clock)
            .insecure_random_seed(random.random())
            .insecure_random(SmallRng::from_rng(&mut random))
            .secure_random(random)
            .max_random_size(MAX_RANDOM_BYTES)
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_RESOURCES);
        Self { context, table }
    }

    pub(crate) fn view(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: &mut self.context,
            table: &mut self.table,
        }
    }
}

#[derive(Clone, Copy)]
struct Clock {
    now: Duration,
    started: Instant,
}

impl HostWallClock for Clock {
    fn resolution(&self) -> Duration {
        Duration::from_nanos(1)
    }

    fn now(&self) -> Duration {
        self.now
    }
}

/// It has to advance for a sleep to end. It starts from the wall time so that it is never zero,
/// which Go refuses, nor behind a reading that a pre-initialised module took when it was built.
impl HostMonotonicClock for Clock {
    fn resolution(&self) -> u64 {
        1
    }

    fn now(&self) -> u64 {
        (self.now + self.started.elapsed()).as_nanos() as u64
    }
}
