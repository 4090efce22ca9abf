//! Waiting for something that has no signal of its own.

use std::time::{Duration, Instant};

/// Generous, because tests share a few cores with API servers and the compiler of modules.
const PATIENCE: Duration = Duration::from_secs(180);

/// Asks until `condition` holds, and panics if it never does. The pause is a twentieth of the time
/// waited so far, which keeps a timed wait accurate and a long one cheap.
pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let start = Instant::now();
    while !condition().await {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep((start.elapsed() / 20).min(Duration::from_millis(250))).await;
    }
}
