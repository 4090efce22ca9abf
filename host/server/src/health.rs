//! The plain HTTP port: `/healthz`, `/readyz` and `/metrics`.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;

use crate::State;
use crate::response::{Response, respond, text};
use crate::server::accept;

/// Each connection serves one request. Past this many, the oldest makes way.
const MAX_CONNECTIONS: usize = 64;
const TIMEOUT: Duration = Duration::from_secs(30);
const HTTP_BUFFER_BYTES: usize = 16 << 10;

pub(crate) async fn serve(listener: TcpListener, state: Arc<State>) {
    let mut connections = VecDeque::<AbortHandle>::new();
    loop {
        let stream = accept(&listener).await;
        connections.retain(|connection| !connection.is_finished());
        if connections.len() == MAX_CONNECTIONS
            && let Some(oldest) = connections.pop_front()
        {
            oldest.abort();
        }
        let answering = tokio::time::timeout(TIMEOUT, answer(stream, state.clone()));
        connections.push_back(tokio::spawn(answering).abort_handle());
    }
}

async fn answer(stream: TcpStream, state: Arc<State>) -> hyper::Result<()> {
    let service =
        service_fn(|request| std::future::ready(Ok::<_, !>(route(request.uri().path(), &state))));
    http1::Builder::new()
        .keep_alive(false)
        .max_buf_size(HTTP_BUFFER_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .await
}

fn route(path: &str, state: &State) -> Response {
    match path {
        "/healthz" => text(StatusCode::OK, "ok\n"),
        "/readyz" if state.is_ready() => text(StatusCode::OK, "ok\n"),
        "/readyz" => text(StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
        "/metrics" => {
            let policies = state.policies.load_full();
            let metrics = state
                .metrics
                .render(policies.as_ref().map(|policies| &policies.metrics));
            respond(StatusCode::OK, prometheus::TEXT_FORMAT, metrics.into())
        }
        _ => text(
            StatusCode::NOT_FOUND,
            "the paths are /healthz, /readyz and /metrics\n",
        ),
    }
}
