//! The allocator, and its upkeep in a process that lives long.

use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const COLLECTION_PERIOD: Duration = Duration::from_secs(1);

/// Freed memory goes back to the system some seconds later, but only when the allocator next has
/// cause to look. Steady load gives it none, and what loading or a burst took would stay resident.
pub async fn return_freed_memory() {
    loop {
        tokio::time::sleep(COLLECTION_PERIOD).await;
        mimalloc::collect(false);
    }
}
