//! Threads for large reviews. Parsing never yields, so on a worker it would hold up every other
//! connection there. Here the kernel interrupts it, and it takes a bounded share of the cores.

use std::io;
use std::num::NonZero;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

use crate::worker::STACK_BYTES;

pub(crate) struct LargeReviews(Option<Runtime>);

impl LargeReviews {
    pub fn start(threads: NonZero<usize>) -> io::Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(threads.get())
            .thread_name("wasmit-large")
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()?;
        Ok(Self(Some(runtime)))
    }

    /// Dropping the future, as when the client hangs up, cancels the work.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> T {
        let mut task = JoinSet::new();
        task.spawn_on(work, self.0.as_ref().expect("only drop takes it").handle());
        task.join_all().await.remove(0)
    }
}

impl Drop for LargeReviews {
    /// Simply dropping a runtime blocks, which tokio forbids inside another.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
