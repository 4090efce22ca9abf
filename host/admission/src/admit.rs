//! The one function from request to outcome.

use std::sync::Arc;
use std::time::{Duration, Instant};

use wasmit_api::Mode;
use wasmit_document::{Patch, Value};

use crate::defaults::with_defaults_since;
use crate::review::Review;
use crate::shadow::{SHADOW_MODES, Simulations};
use crate::{
    Context, Event, Outcome, Phase, PolicySet, Request, Room, annotation, chain, validation,
};

pub struct Options {
    pub context: Arc<dyn Context>,
    /// When the answer is due. A policy that is still running then, or has yet to run, fails.
    pub deadline: Instant,
    /// The time that policies see, and by which exceptions expire.
    pub now: jiff::Timestamp,
    /// Also record why policies did not match, which takes time for each policy in the set.
    pub explain: bool,
    /// Record on a changed object which policy set which field.
    pub annotate: bool,
    pub room: Room,
}

impl Options {
    /// Options for a review that starts now and may take `budget`.
    pub fn new(context: Arc<dyn Context>, budget: Duration) -> Self {
        Self {
            context,
            deadline: Instant::now() + budget,
            now: jiff::Timestamp::now(),
            explain: false,
            annotate: false,
            room: Room::default(),
        }
    }
}

/// Runs one phase of one request. It cannot fail: whatever goes wrong with a policy is part of the
/// outcome. Given the same policies, request and context, the outcome is the same.
pub async fn admit(
    set: &PolicySet,
    phase: Phase,
    request: &Arc<Request>,
    options: &Options,
) -> Outcome {
    let mut review = Review::begin(set, phase, request, options).await;
    let mut outcome = match phase {
        Phase::Mutate => mutate(&mut review).await,
        Phase::Validate => validate(&mut review).await,
    };
    if let (Some(before), Some(after)) = (&request.object, &mut outcome.object) {
        if options.annotate {
            annotation::record(after, &outcome.changes);
        }
        outcome.patch = Patch::between(before, after);
    }
    review.finish(&mut outcome);
    outcome
}

/// What is enforced comes first, so that no simulation can take its time.
async fn mutate(review: &mut Review<'_>) -> Outcome {
    let mut outcome = chain::settle(review, Mode::Enforce).await;
    let mut simulations = Simulations::default();
    for mode in SHADOW_MODES {
        if review.search.has_found(mode) {
            review.trace.push(Event::Simulating(mode));
            let simulated = chain::settle(review, mode).await;
            simulations.add(mode, simulated, review.request(), &mut outcome);
        }
    }
    outcome
}

/// A simulation judges the object as its mode's mutators would have left it, or a default and its
/// check could not be tried out together.
async fn validate(review: &mut Review<'_>) -> Outcome {
    let mut object = review.object().clone();
    let mut outcome = validation::validate(review, ..=Mode::Enforce, &object).await;
    let mut simulations = Simulations::default();
    for mode in SHADOW_MODES {
        let start = review.trace.len();
        let mut mutated = None;
        if review.search.set.rehearses_mutators() {
            mutated = Box::pin(rehearse_mutators(review, mode)).await;
        }
        // Validators do not affect each other, so only a new object makes the others run again.
        let (first_mode, mut denials) = match mutated.filter(|mutated| *mutated != object) {
            Some(mutated) => {
                object = mutated;
                (Mode::Enforce, Vec::new())
            }
            None if review.trace.len() == start && !review.search.has_found(mode) => continue,
            None => (mode, simulations.last_or(&outcome).denials.clone()),
        };
        review.trace.insert(start, Event::Simulating(mode));
        let mut simulated = validation::validate(review, first_mode..=mode, &object).await;
        simulated.denials.append(&mut denials);
        simulations.add(mode, simulated, review.request(), &mut outcome);
    }
    outcome
}

/// The API server sends validators only what was enforced, so the mutators have to run again. It
/// gives no object if none of this mode covers the request, or if they would deny it.
async fn rehearse_mutators(review: &mut Review<'_>, mode: Mode) -> Option<Value> {
    let (set, options) = (review.search.set, review.options);
    let request = Arc::clone(review.request());
    let mut mutation = Review::begin(set, Phase::Mutate, &request, options).await;
    if !mutation.search.has_found(mode) {
        return None;
    }
    let mut outcome = chain::settle(&mut mutation, mode).await;
    mutation.finish(&mut outcome);
    review.adopt_runs(&mut outcome);
    let mutated = outcome.object.as_ref().filter(|_| outcome.is_allowed())?;
    Some(with_defaults_since(review.object(), mutated))
}
