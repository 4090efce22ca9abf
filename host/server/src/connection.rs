//! One connection: TLS, then HTTP/1.1 requests, and how long each stage may take.

use std::error::Error;
use std::net;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::BufReader;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tracing::debug;

use crate::backlog::Ticket;
use crate::webhook::Webhook;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// From one reply to the end of the next request's header. The API server keeps an idle connection
/// for 90 s, and has to be the one that closes it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

/// Once the listener has closed: enough for a request that was already on its way.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(1);

/// rustls reads 4 KiB at a time. Through this buffer, a usual review takes one system call.
const READ_BUFFER_BYTES: usize = 32 << 10;

/// Bounds a request's header, and what hyper holds on to between requests.
const HTTP_BUFFER_BYTES: usize = 32 << 10;

pub(crate) async fn serve(
    stream: net::TcpStream,
    ticket: Ticket,
    webhook: Arc<Webhook>,
    activity: Arc<Activity>,
) {
    let peer = stream.peer_addr().ok();
    let metrics = &webhook.state.metrics;
    let _open = metrics.open_connection();
    let stream = match handshake(stream, &webhook).await {
        Ok(stream) => stream,
        Err(error) => {
            metrics.handshake_failures.inc();
            debug!(?peer, %error, "the TLS handshake failed");
            return;
        }
    };
    activity.enter(Stage::Idle);

    // The API server's timeout for the first review has been running since it dialled.
    let setup_time = &Mutex::new(ticket.issued.elapsed());
    let (webhook, activity, backlog) = (&*webhook, &*activity, &ticket.backlog);
    let service = service_fn(|request| async move {
        let spent =
            std::mem::take(&mut *setup_time.lock().expect("nothing panics under this lock"));
        let mut response = webhook.respond(request, spent, activity, backlog).await;
        // After a reply is the one time when a connection can make way without losing a review.
        if webhook.state.is_draining() || backlog.is_overrun() {
            response
                .headers_mut()
                .insert(CONNECTION, HeaderValue::from_static("close"));
        }
        activity.enter(Stage::Idle);
        Ok::<_, !>(response)
    });
    let served = http1::Builder::new()
        .auto_date_header(false)
        .header_read_timeout(None)
        .max_buf_size(HTTP_BUFFER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    if let Err(error) = served.await {
        debug!(?peer, %error, "a connection broke");
    }
}

async fn handshake(
    stream: net::TcpStream,
    webhook: &Webhook,
) -> Result<tokio_rustls::server::TlsStream<BufReader<TcpStream>>, Box<dyn Error + Send + Sync>> {
    let tls = webhook
        .state
        .tls
        .load_full()
        .ok_or("there is no certificate yet")?;
    stream.set_nodelay(true)?;
    let stream = BufReader::with_capacity(READ_BUFFER_BYTES, TcpStream::from_std(stream)?);
    Ok(TlsAcceptor::from(tls.config.clone()).accept(stream).await?)
}

/// What a connection is doing and since when, for its worker to judge.
pub(crate) struct Activity(Mutex<(Stage, Instant)>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Handshake,
    Idle,
    /// This and the next stage end by the review's own deadline.
    Receiving,
    Evaluating,
}

impl Activity {
    pub fn new() -> Self {
        Self(Mutex::new((Stage::Handshake, Instant::now())))
    }

    /// Returns the time of entry.
    pub fn enter(&self, stage: Stage) -> Instant {
        let now = Instant::now();
        *self.0.lock().expect("nothing panics under this lock") = (stage, now);
        now
    }

    /// None while it is the client that waits.
    pub fn waiting_since(&self) -> Option<Instant> {
        let (stage, since) = self.current();
        (stage != Stage::Evaluating).then_some(since)
    }

    pub fn is_overdue(&self, now: Instant, is_closing: bool) -> bool {
        let (stage, since) = self.current();
        let timeout = match stage {
            Stage::Receiving | Stage::Evaluating => return false,
            _ if is_closing => CLOSING_TIMEOUT,
            Stage::Handshake => HANDSHAKE_TIMEOUT,
            Stage::Idle => IDLE_TIMEOUT,
        };
        now > since + timeout
    }

    fn current(&self) -> (Stage, Instant) {
        *self.0.lock().expect("nothing panics under this lock")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_overdue(stage: Stage, seconds: u64, is_closing: bool) -> bool {
        let activity = Activity::new();
        activity.is_overdue(
            activity.enter(stage) + Duration::from_secs(seconds),
            is_closing,
        )
    }

    #[test]
    fn an_idle_connection_outlasts_the_api_servers_pool() {
        assert!(!is_overdue(Stage::Idle, 100, false));
        assert!(is_overdue(Stage::Idle, 121, false));
    }

    #[test]
    fn a_stalled_handshake_is_closed() {
        assert!(!is_overdue(Stage::Handshake, 9, false));
        assert!(is_overdue(Stage::Handshake, 11, false));
    }

    #[test]
    fn closing_waits_only_for_requests_that_have_begun() {
        assert!(is_overdue(Stage::Idle, 2, true));
        assert!(!is_overdue(Stage::Receiving, 20, true));
        assert!(!is_overdue(Stage::Evaluating, 20, true));
    }
}
