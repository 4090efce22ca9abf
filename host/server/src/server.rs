//! The server's life: bind, accept, drain.

use std::io;
use std::net::SocketAddr;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tracing::{info, warn};

use crate::budget::ReviewBudget;
use crate::side_threads::SideThreads;
use crate::webhook::Webhook;
use crate::worker::Workers;
use crate::{MemoryBudget, State, health};

const PAUSE_AFTER_ACCEPT_ERROR: Duration = Duration::from_millis(100);

/// The usual 128 is less than one API server opens in a burst, and the rest would retry a second later.
const LISTEN_QUEUE: u32 = 4096;

pub struct Config {
    /// For `/mutate` and `/validate`, over TLS.
    pub listen: SocketAddr,
    /// For `/metrics`, `/healthz` and `/readyz`, without TLS.
    pub metrics_listen: SocketAddr,
    pub threads: NonZero<usize>,
    pub memory: MemoryBudget,
    /// Whether a mutated object gets an annotation that says who changed it.
    pub annotate: bool,
}

pub struct Server {
    config: Config,
    state: Arc<State>,
    listener: TcpListener,
    _health: JoinSet<()>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}")]
pub struct BindError {
    address: SocketAddr,
    source: io::Error,
}

impl Server {
    /// Opens both ports. Health and metrics answer from now on, so that a slow start looks alive.
    pub async fn bind(mut config: Config, state: Arc<State>) -> Result<Self, BindError> {
        let listener = listen(&mut config.listen)?;
        let mut health = JoinSet::new();
        health.spawn(health::serve(
            listen(&mut config.metrics_listen)?,
            state.clone(),
        ));
        Ok(Self {
            config,
            state,
            listener,
            _health: health,
        })
    }

    /// Answers reviews until `shutdown` resolves, and for the delay that it gives. Returns when
    /// every request that had begun by then has its reply.
    ///
    /// A Service sends new connections here for a moment after a pod is told to stop, and the API
    /// server never retries a review on a connection that closed under it. So during the delay the
    /// server is unready, still accepts, and has each client close its connection after a reply.
    pub async fn serve(self, shutdown: impl Future<Output = Duration>) -> io::Result<()> {
        let Self {
            config,
            state,
            listener,
            _health,
        } = self;
        let webhook = Webhook {
            state: state.clone(),
            budget: Arc::new(ReviewBudget::new(config.memory)),
            large: SideThreads::start("wasmit-large", config.threads)?,
            slow: SideThreads::start("wasmit-slow", config.threads)?,
            annotate: config.annotate,
        };
        let mut workers = Workers::start(webhook, config.threads, config.memory.connections())?;
        info!(address = %config.listen, metrics = %config.metrics_listen, "serving");

        let accepting = async {
            loop {
                if let Ok(stream) = accept(&listener).await.into_std() {
                    workers.assign(stream);
                }
            }
        };
        let draining = async {
            let delay = shutdown.await;
            info!(?delay, "draining");
            state.start_draining();
            tokio::time::sleep(delay).await;
        };
        tokio::select! {
            () = accepting => {}
            () = draining => {}
        }

        // Closing the listener would reset the connections that the kernel has already accepted.
        for stream in listener.into_std()?.incoming().map_while(Result::ok) {
            stream.set_nonblocking(true)?;
            workers.assign(stream);
        }
        workers.finish().await;
        info!("stopped");
        Ok(())
    }
}

/// Binds `address`, and fills in its port if that was 0.
fn listen(address: &mut SocketAddr) -> Result<TcpListener, BindError> {
    let asked = *address;
    let error = |source| BindError {
        address: asked,
        source,
    };
    let bind = || {
        let socket = match asked {
            SocketAddr::V4(_) => TcpSocket::new_v4()?,
            SocketAddr::V6(_) => TcpSocket::new_v6()?,
        };
        socket.set_reuseaddr(true)?;
        socket.bind(asked)?;
        socket.listen(LISTEN_QUEUE)
    };
    let listener = bind().map_err(error)?;
    *address = listener.local_addr().map_err(error)?;
    Ok(listener)
}

/// The next connection. Errors, such as running out of descriptors, pass with time.
pub(crate) async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return stream,
            Err(error) => {
                warn!(%error, "cannot accept a connection");
                tokio::time::sleep(PAUSE_AFTER_ACCEPT_ERROR).await;
            }
        }
    }
}
