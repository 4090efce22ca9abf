//! Threads for reviews whose work cannot pause: parsing a large one, or a slow CEL expression. On a
//! worker it would hold up every other connection there. Here the kernel interrupts it, and it
//! takes a bounded share of the cores.

use std::io;
use std::num::NonZero;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

use crate::worker::STACK_BYTES;

pub(crate) struct SideThreads(Option<Runtime>);

impl SideThreads {
    pub fn start(name: &str, threads: NonZero<usize>) -> io::Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(threads.get())
            .thread_name(name)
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

impl Drop for SideThreads {
    /// Simply dropping a runtime blocks, which tokio forbids inside another.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
