//! The allocator, and its upkeep in a process that lives long.

use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RETURN_PERIOD: Duration = Duration::from_secs(1);

/// By itself the allocator waits some seconds, and by then has put a few small things on each page
/// that loading or a burst took, so they would all stay resident.
pub fn return_freed_memory() {
    mimalloc::collect(true);
}

pub async fn keep_returning_freed_memory() {
    loop {
        tokio::time::sleep(RETURN_PERIOD).await;
        return_freed_memory();
    }
}
