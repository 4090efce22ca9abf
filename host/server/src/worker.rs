//! The threads that own connections. Each has a runtime of its own, so a review is read, judged
//! and answered without waking another thread, which would cost as much as running a policy.

use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, net, thread};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::AbortHandle;
use tokio::time::{interval, sleep};

use crate::backlog::{Backlog, Ticket};
use crate::connection::{self, Activity};
use crate::webhook::Webhook;

/// One timer for all of a worker's connections. Since it is always the next one due, the longer
/// timers that a review sets do not cost a system call to wake the runtime.
const SWEEP_PERIOD: Duration = Duration::from_millis(250);

/// When a worker is full, a connection that has waited less than this may just be on a busy machine.
const PATIENCE: Duration = Duration::from_secs(1);
const ROOM_CHECK_PERIOD: Duration = Duration::from_millis(10);

/// A worker that is behind soon frees places by shedding reviews, so connections can wait for them.
const PATIENCE_WHEN_BEHIND: Duration = Duration::from_secs(3);
const WAITING_PER_PLACE_WHEN_BEHIND: usize = 8;

/// As much as a main thread has, so that what works in `wasmit run` works here.
pub(crate) const STACK_BYTES: usize = 8 << 20;

type Accepted = (net::TcpStream, Ticket);

pub(crate) struct Workers {
    queues: Vec<(UnboundedSender<Accepted>, Arc<Backlog>)>,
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
            let backlog = Backlog::new(connections.div_ceil(threads.get()));
            let worker = Worker {
                webhook: webhook.clone(),
                backlog: backlog.clone(),
                connections: Vec::new(),
                _running: running.clone(),
            };
            thread::Builder::new()
                .name("wasmit-worker".to_owned())
                .stack_size(STACK_BYTES)
                .spawn(move || runtime.block_on(worker.run(incoming)))?;
            queues.push((queue, backlog));
        }
        Ok(Self {
            queues,
            next: 0,
            ended,
        })
    }

    pub fn assign(&mut self, stream: net::TcpStream) {
        self.next = (self.next + 1) % self.queues.len();
        let (queue, backlog) = &self.queues[self.next];
        let sent = queue.send((stream, backlog.ticket()));
        sent.expect("a worker runs until its queue closes");
    }

    /// Waits until every connection has been answered and closed.
    pub async fn finish(mut self) {
        self.queues.clear();
        self.ended.recv().await;
    }
}

struct Worker {
    webhook: Arc<Webhook>,
    backlog: Arc<Backlog>,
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
    async fn run(mut self, mut incoming: UnboundedReceiver<Accepted>) {
        let mut sweeps = interval(SWEEP_PERIOD);
        let mut is_closing = false;
        while !(is_closing && self.connections.is_empty()) {
            tokio::select! {
                accepted = incoming.recv(), if !is_closing => match accepted {
                    Some(accepted) => {
                        while self.is_worth_waiting(incoming.len()) {
                            sleep(ROOM_CHECK_PERIOD).await;
                        }
                        self.open(accepted);
                    }
                    None => is_closing = true,
                },
                _ = sweeps.tick() => self.sweep(is_closing && !self.is_behind()),
            }
        }
    }

    fn open(&mut self, (stream, ticket): Accepted) {
        if !self.make_room() {
            return;
        }
        let activity = Arc::new(Activity::new());
        let serving = connection::serve(stream, ticket, self.webhook.clone(), activity.clone());
        self.connections.push(Connection {
            task: tokio::spawn(serving).abort_handle(),
            activity,
        });
    }

    /// Whether making room would lose a review that is on its way, so that a burst has to wait
    /// instead. A flood is not kept waiting, or it would keep everybody behind it waiting.
    fn is_worth_waiting(&mut self, others_waiting: usize) -> bool {
        if !self.is_full() {
            return false;
        }
        let (patience, waiting_per_place) = match self.is_behind() {
            true => (PATIENCE_WHEN_BEHIND, WAITING_PER_PLACE_WHEN_BEHIND),
            false => (PATIENCE, 1),
        };
        let is_active = |connection: &Connection| {
            (connection.activity.waiting_since()).is_none_or(|since| since.elapsed() < patience)
        };
        others_waiting < self.backlog.places * waiting_per_place
            && self.connections.iter().all(is_active)
    }

    /// If so, a connection that seems to wait for its client may be waiting for this thread.
    fn is_behind(&self) -> bool {
        self.backlog.was_behind_within(PATIENCE)
    }

    fn is_full(&mut self) -> bool {
        if self.connections.len() >= self.backlog.places {
            self.sweep(false);
        }
        self.connections.len() >= self.backlog.places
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
