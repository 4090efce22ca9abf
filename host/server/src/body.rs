//! Receiving a review within its size limit, its deadline and the memory that all reviews share.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};

use crate::refusal::Refusal;

/// The API server's 3 MiB request and 1.5 MiB old object can grow sixfold through JSON escapes.
pub(crate) const MAX_REVIEW_BYTES: usize = 32 << 20;

/// Up to this size, a review is parsed in well under a millisecond.
const SMALL_REVIEW_BYTES: usize = 256 << 10;

/// What is kept of a refused review: the API server puts the uid first.
const KEPT_BYTES: usize = 4 << 10;

/// A review is in memory as it was received, as the document's text, and as what policies read.
const COPIES: usize = 3;

/// How many bytes of reviews may be in the server at once.
#[derive(Clone)]
pub(crate) struct BodyBudget {
    used: Arc<AtomicUsize>,
    limit: usize,
}

impl BodyBudget {
    pub fn new(memory: usize) -> Self {
        Self {
            used: Arc::default(),
            limit: memory / COPIES,
        }
    }

    /// Large reviews leave an eighth free, so that they never crowd out small ones. A review is
    /// refused as soon as its rest would not fit, so that of several the furthest along gets through.
    fn take(&self, bytes: usize, remaining: usize, is_small: bool) -> bool {
        let limit = if is_small {
            self.limit
        } else {
            self.limit - self.limit / 8
        };
        let add = |used: usize| Some(used + bytes).filter(|used| *used + remaining <= limit);
        self.used
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, add)
            .is_ok()
    }

    fn give_back(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Ordering::Relaxed);
    }
}

/// A review's bytes. They are charged as they arrive, so announcing a size reserves nothing.
pub(crate) struct Body {
    /// The usual review arrives in one piece, which stays where hyper read it.
    whole: Option<Bytes>,
    pieces: Vec<u8>,
    charged: usize,
    budget: BodyBudget,
}

impl Body {
    pub fn new(budget: &BodyBudget) -> Self {
        Self {
            whole: None,
            pieces: Vec::new(),
            charged: 0,
            budget: budget.clone(),
        }
    }

    /// The review, or after a refusal its start.
    pub fn bytes(&self) -> &[u8] {
        self.whole.as_deref().unwrap_or(&self.pieces)
    }

    pub fn is_small(&self) -> bool {
        self.charged <= SMALL_REVIEW_BYTES
    }

    pub async fn receive(&mut self, incoming: Incoming, deadline: Instant) -> Result<(), Refusal> {
        let received = tokio::time::timeout_at(deadline.into(), self.receive_all(incoming));
        received.await.unwrap_or(Err(Refusal::Timeout))
    }

    async fn receive_all(&mut self, mut incoming: Incoming) -> Result<(), Refusal> {
        while let Some(piece) = next_piece(&mut incoming).await? {
            let remaining = usize::try_from(incoming.size_hint().lower()).unwrap_or(usize::MAX);
            if let Err(refusal) = self.charge(piece.len(), remaining) {
                self.keep_only_start(&piece);
                // Closing on a client that is still writing would lose it the reply, and a failed
                // call admits the request under `failurePolicy: Ignore`.
                while next_piece(&mut incoming).await?.is_some() {}
                return Err(refusal);
            }
            if self.pieces.is_empty() && incoming.is_end_stream() {
                self.whole = Some(piece);
            } else {
                self.pieces
                    .reserve(piece.len() + remaining.min(SMALL_REVIEW_BYTES));
                self.pieces.extend_from_slice(&piece);
            }
            if incoming.is_end_stream() {
                break;
            }
        }
        Ok(())
    }

    fn charge(&mut self, bytes: usize, remaining: usize) -> Result<(), Refusal> {
        let size = (self.charged + bytes).saturating_add(remaining);
        if size > MAX_REVIEW_BYTES {
            return Err(Refusal::TooLarge);
        }
        if !self
            .budget
            .take(bytes, remaining, size <= SMALL_REVIEW_BYTES)
        {
            return Err(Refusal::Overloaded);
        }
        self.charged += bytes;
        Ok(())
    }

    fn keep_only_start(&mut self, piece: &[u8]) {
        self.pieces = self
            .pieces
            .iter()
            .chain(piece)
            .take(KEPT_BYTES)
            .copied()
            .collect();
        self.budget.give_back(std::mem::take(&mut self.charged));
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.budget.give_back(self.charged);
    }
}

async fn next_piece(incoming: &mut Incoming) -> Result<Option<Bytes>, Refusal> {
    let frame = (incoming.frame().await.transpose())
        .map_err(|error| Refusal::Unreadable(format!("the review was cut short: {error}")))?;
    Ok(frame.and_then(|frame| frame.into_data().ok()))
}
