//! What a guest prints or logs: the start of it for the session, and the end of standard error to
//! explain a crash.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use bytes::Bytes;
use tokio::io::AsyncWrite;
use wasmit_admission::{Failure, FailureKind};
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};

use crate::quantity;

/// More than a session's log takes.
const KEPT_BYTES: usize = 64 << 10;
const LAST_WORDS_BYTES: usize = 600;
const LAST_WORDS_LINES: usize = 6;
/// Past this it is a flood, and the run fails.
const MAX_BYTES: usize = 8 << 20;

/// Standard error, to which the `log` function writes too, unless it is from [`Self::stdout`].
#[derive(Clone, Default)]
pub(crate) struct Output {
    buffers: Arc<Mutex<Buffers>>,
    is_stdout: bool,
}

#[derive(Default)]
struct Buffers {
    start: Vec<u8>,
    end_of_stderr: Vec<u8>,
    written: usize,
}

impl Output {
    pub(crate) fn stdout(&self) -> Self {
        Self {
            buffers: self.buffers.clone(),
            is_stdout: true,
        }
    }

    pub(crate) fn append(&self, bytes: &[u8]) -> Result<(), Failure> {
        let mut buffers = self.buffers();
        let room = KEPT_BYTES - buffers.start.len();
        buffers
            .start
            .extend_from_slice(&bytes[..bytes.len().min(room)]);
        if !self.is_stdout {
            let end = &mut buffers.end_of_stderr;
            end.extend_from_slice(&bytes[bytes.len().saturating_sub(LAST_WORDS_BYTES)..]);
            end.drain(..end.len().saturating_sub(LAST_WORDS_BYTES));
        }
        buffers.written += bytes.len();
        if buffers.written > MAX_BYTES {
            return Err(Failure::new(
                FailureKind::Limit,
                format!("printed more than {}", quantity(MAX_BYTES)),
            ));
        }
        Ok(())
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.buffers().start).into_owned()
    }

    /// The last lines of standard error, on one line.
    pub(crate) fn last_words(&self) -> String {
        let text = String::from_utf8_lossy(&self.buffers().end_of_stderr).into_owned();
        // Rust's advice on backtraces cannot be followed with no environment.
        let is_news = |line: &&str| !line.is_empty() && !line.contains("RUST_BACKTRACE");
        let lines: Vec<_> = text.lines().map(str::trim).filter(is_news).collect();
        lines[lines.len().saturating_sub(LAST_WORDS_LINES)..].join(" ")
    }

    fn buffers(&self) -> MutexGuard<'_, Buffers> {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl IsTerminal for Output {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Output {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }
}

impl OutputStream for Output {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.append(&bytes)
            .map_err(|failure| StreamError::Trap(failure.into()))
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(KEPT_BYTES)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Output {
    async fn ready(&mut self) {}
}

impl AsyncWrite for Output {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<std::io::Result<usize>> {
        Poll::Ready(
            self.append(bytes)
                .map(|()| bytes.len())
                .map_err(std::io::Error::other),
        )
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<std::io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<std::io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
