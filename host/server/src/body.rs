//! Receiving a review within its size limit, its deadline and the memory that all reviews share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use tokio::time::timeout_at;
use wasmit_admission::Request;
use wasmit_document::count_values;

use crate::budget::{ReviewBudget, Share};
use crate::refusal::Refusal;

/// The API server's 3 MiB request and 1.5 MiB old object can grow sixfold through JSON escapes.
pub(crate) const MAX_REVIEW_BYTES: usize = 32 << 20;

/// Up to this size, a review is parsed in well under a millisecond.
const SMALL_REVIEW_BYTES: usize = 256 << 10;

/// What is kept of a refused review: the API server puts the uid first.
const KEPT_BYTES: usize = 4 << 10;

/// How often a review that is still arriving has to show progress.
const PATIENCE: Duration = Duration::from_secs(1);

/// About what a value takes once a policy has read it and CEL has converted it.
const VALUE_BYTES: usize = 128;

/// A review's bytes. They are charged as they arrive, so announcing a size reserves nothing.
pub(crate) struct Body {
    /// The usual review arrives in one piece, which stays where hyper read it.
    whole: Option<Bytes>,
    pieces: Vec<u8>,
    length: usize,
    share: Share,
}

impl Body {
    pub fn new(budget: &Arc<ReviewBudget>) -> Self {
        Self {
            whole: None,
            pieces: Vec::new(),
            length: 0,
            share: Share::of(budget),
        }
    }

    /// The review, or only its start once it has been refused or a large one has been parsed.
    pub fn bytes(&self) -> &[u8] {
        self.whole.as_deref().unwrap_or(&self.pieces)
    }

    pub fn is_small(&self) -> bool {
        self.length <= SMALL_REVIEW_BYTES
    }

    /// Enough to answer it by.
    pub fn start(&self) -> Vec<u8> {
        self.bytes().iter().take(KEPT_BYTES).copied().collect()
    }

    /// A large review first pays for its values, and then makes room for them by giving up its text.
    pub fn parse(&mut self) -> Result<Request, Refusal> {
        if self.is_small() {
            return parse(self.bytes());
        }
        self.charge_values()?;
        let request = parse(self.bytes());
        self.pieces = self.start();
        request
    }

    /// Most reviews are answered without a pause, so each thread holds just one. Only a review that
    /// pauses is worth the time that it takes to count its values.
    pub fn prepare_to_wait(&mut self) -> Result<(), Refusal> {
        if self.share.is_waiting() {
            return Ok(());
        }
        self.share.start_waiting()?;
        if self.is_small() {
            (self.charge_values()).inspect_err(|_| self.share.stop_waiting())?;
        }
        Ok(())
    }

    pub async fn receive(
        &mut self,
        mut incoming: Incoming,
        started: Instant,
        deadline: Instant,
    ) -> Result<(), Refusal> {
        let mut check = started;
        let refusal = loop {
            check = deadline.min(check + PATIENCE);
            let (length, refusals) = (self.length, self.share.refusals_of_any());
            match timeout_at(check.into(), self.receive_rest(&mut incoming)).await {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(refusal)) => break refusal,
                Err(_) if check == deadline => return Err(Refusal::Timeout),
                Err(_) => {}
            }
            // The API server sends a review at once, so one that dawdles gives way to others.
            let is_slow = self.length - length < SMALL_REVIEW_BYTES;
            if is_slow && self.share.refusals_of_any() != refusals {
                break Refusal::Overloaded;
            }
        };
        self.pieces = self.start();
        self.share.release();
        // Closing on a client that is still writing would lose it the reply, and a failed call
        // admits the request under `failurePolicy: Ignore`.
        let draining = async {
            while let Ok(Some(piece)) = next_piece(&mut incoming).await {
                self.keep_if_start(&piece);
            }
        };
        let _ = timeout_at(deadline.into(), draining).await;
        Err(refusal)
    }

    async fn receive_rest(&mut self, incoming: &mut Incoming) -> Result<(), Refusal> {
        while let Some(piece) = next_piece(incoming).await? {
            let remaining = usize::try_from(incoming.size_hint().lower()).unwrap_or(usize::MAX);
            (self.charge(piece.len(), remaining)).inspect_err(|_| self.keep_if_start(&piece))?;
            if self.pieces.is_empty() && incoming.is_end_stream() {
                self.whole = Some(piece);
            } else {
                // Growing in steps would leave as much again behind in the allocator.
                let ahead = if self.is_small() {
                    remaining.min(SMALL_REVIEW_BYTES)
                } else {
                    remaining
                };
                if self.pieces.capacity() < self.length {
                    self.pieces.reserve(piece.len() + ahead);
                }
                self.pieces.extend_from_slice(&piece);
            }
            if incoming.is_end_stream() {
                break;
            }
        }
        Ok(())
    }

    fn charge(&mut self, bytes: usize, remaining: usize) -> Result<(), Refusal> {
        let size = (self.length + bytes).saturating_add(remaining);
        if size > MAX_REVIEW_BYTES {
            return Err(Refusal::TooLarge);
        }
        let is_small = size <= SMALL_REVIEW_BYTES;
        (self.share).grow(memory_for(bytes), memory_for(remaining), is_small)?;
        self.length += bytes;
        Ok(())
    }

    fn charge_values(&mut self) -> Result<(), Refusal> {
        (self.share).grow(count_values(self.bytes()) * VALUE_BYTES, 0, false)
    }

    fn keep_if_start(&mut self, piece: &[u8]) {
        let lacking = KEPT_BYTES.saturating_sub(self.pieces.len());
        self.pieces.extend(piece.iter().take(lacking));
    }
}

/// A review is in memory twice: first as it was received and as the document's text, and then as
/// that text and as what policies read. The rest is for the copy that a guest is being handed.
fn memory_for(text_bytes: usize) -> usize {
    text_bytes * 5 / 2
}

fn parse(review: &[u8]) -> Result<Request, Refusal> {
    let review = str::from_utf8(review)
        .map_err(|error| Refusal::Unreadable(format!("the review is not UTF-8: {error}")))?;
    Request::parse_review(review).map_err(|error| Refusal::Unreadable(error.to_string()))
}

async fn next_piece(incoming: &mut Incoming) -> Result<Option<Bytes>, Refusal> {
    let frame = (incoming.frame().await.transpose())
        .map_err(|error| Refusal::Unreadable(format!("the review was cut short: {error}")))?;
    Ok(frame.and_then(|frame| frame.into_data().ok()))
}
