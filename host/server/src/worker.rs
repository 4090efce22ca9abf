//! The threads that own connections. Each has a runtime of its own, so a review is read, judged
//! and answered without waking another thread, which would cost as much as running a policy.

use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, net, thread};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::AbortHandle;
use tokio::time::{interval, sleep};

use crate::connection::{self, Activity};
use crate::webhook::Webhook;

/// One timer for all of a worker's connections. Since it is always the next one due, the longer
/// timers that a review sets do not cost a system call to wake the runtime.
const SWEEP_PERIOD: Duration = Duration::from_millis(250);

/// When a worker is full, a connection that has waited less than this may just be on a busy machine.
const PATIENCE: Duration = Duration::from_secs(1);
const ROOM_CHECK_PERIOD: Duration = Duration::from_millis(10);

/// As much as a main thread has, so that what works in `wasmit run` works here.
pub(crate) const STACK_BYTES: usize = 8 << 20;

pub(crate) struct Workers {
    queues: Vec<UnboundedSender<net::TcpStream>>,
    next: usize,
    /// Nothing is sent on it: it closes when the last worker has ended.
    ended: UnboundedReceiver<()>,
}

impl Workers {
    pub fn start(
        webhook: Webhook,
        threads: NonZero<usize>,
        connections: usize,
    ) -> io::Result<Self> {
        let webhook = Arc::new(webhook);
        let (running, ended) = unbounded_channel();
        let mut queues = Vec::new();
        for _ in 0..threads.get() {
            let (queue, incoming) = unbounded_channel();
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            let worker = Worker {
                webhook: webhook.clone(),
                capacity: connections.div_ceil(threads.get()),
                connections: Vec::new(),
                _running: running.clone(),
            };
            thread::Builder::new()
                .name("wasmit-worker".to_owned())
                .stack_size(STACK_BYTES)
                .spawn(move || runtime.block_on(worker.run(incoming)))?;
            queues.push(queue);
        }
        Ok(Self {
            queues,
            next: 0,
            ended,
        })
    }

    pub fn assign(&mut self, stream: net::TcpStream) {
        self.next = (self.next + 1) % self.queues.len();
        self.queues[self.next]
            .send(stream)
            .expect("a worker runs until its queue closes");
    }

    /// Waits until every connection has been answered and closed.
    pub async fn finish(mut self) {
        self.queues.clear();
        self.ended.recv().await;
    }
}

struct Worker {
    webhook: Arc<Webhook>,
    capacity: usize,
    connections: Vec<Connection>,
    _running: UnboundedSender<()>,
}

/// Closed on drop.
struct Connection {
    task: AbortHandle,
    activity: Arc<Activity>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Worker {
    async fn run(mut self, mut incoming: UnboundedReceiver<net::TcpStream>) {
        let mut sweeps = interval(SWEEP_PERIOD);
        let mut is_closing = false;
        while !(is_closing && self.connections.is_empty()) {
            tokio::select! {
                stream = incoming.recv(), if !is_closing => match stream {
                    Some(stream) => {
                        // A flood is not kept waiting, or it would keep everybody behind it waiting.
                        while incoming.len() < self.capacity && self.is_full_of_active() {
                            sleep(ROOM_CHECK_PERIOD).await;
                        }
                        self.open(stream);
                    }
                    None => is_closing = true,
                },
                _ = sweeps.tick() => self.sweep(is_closing),
            }
        }
    }

    fn open(&mut self, stream: net::TcpStream) {
        if !self.make_room() {
            return;
        }
        let activity = Arc::new(Activity::new());
        let serving = connection::serve(stream, self.webhook.clone(), activity.clone());
        self.connections.push(Connection {
            task: tokio::spawn(serving).abort_handle(),
            activity,
        });
    }

    /// Whether making room would lose a review that is on its way. A burst has to wait instead.
    fn is_full_of_active(&mut self) -> bool {
        let is_active = |connection: &Connection| {
            (connection.activity.waiting_since()).is_none_or(|since| since.elapsed() < PATIENCE)
        };
        self.is_full() && self.connections.iter().all(is_active)
    }

    fn is_full(&mut self) -> bool {
        if self.connections.len() >= self.capacity {
            self.sweep(false);
        }
        self.connections.len() >= self.capacity
    }

    /// When full, closes the connection that has waited longest for its client, so that holding
    /// connections open keeps nobody out. False if all of them are being evaluated.
    fn make_room(&mut self) -> bool {
        if !self.is_full() {
            return true;
        }
        self.webhook.state.metrics.connections_shed.inc();
        let waiting = self
            .connections
            .iter()
            .enumerate()
            .filter_map(|(index, connection)| Some((connection.activity.waiting_since()?, index)));
        waiting
            .min()
            .map(|(_, index)| self.connections.swap_remove(index))
            .is_some()
    }

    fn sweep(&mut self, is_closing: bool) {
        let now = Instant::now();
        self.connections.retain(|connection| {
            !connection.task.is_finished() && !connection.activity.is_overdue(now, is_closing)
        });
    }
}
