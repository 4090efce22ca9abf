//! The one function from request to outcome.

use std::sync::Arc;
use std::time::{Duration, Instant};

use wasmit_api::Mode;
use wasmit_document::Patch;

use crate::candidate::{Candidate, Search};
use crate::review::Review;
use crate::{
    Context, Event, Outcome, Phase, PolicySet, Request, Room, annotation, chain, shadow, validation,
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
    let (mut search, namespace) = Search::begin(set, phase, request, options).await;
    loop {
        let candidates = search.candidates();
        let mut review = Review::new(phase, request, namespace.clone(), options);
        if options.explain {
            review.trace.extend(search.unmatched());
        }
        let mut outcome = evaluate_in_every_mode(&mut review, &candidates).await;
        if search.add_brought_in_by(&review.trace) {
            continue;
        }
        if let (Some(before), Some(after)) = (&request.object, &mut outcome.object) {
            if options.annotate {
                annotation::record(after, &outcome.changes);
            }
            outcome.patch = Patch::between(before, after);
        }
        review.finish(&candidates, &mut outcome);
        return outcome;
    }
}

/// The enforced outcome, with what the other modes would add to it.
async fn evaluate_in_every_mode(review: &mut Review<'_>, candidates: &[Candidate<'_>]) -> Outcome {
    let mut outcome = evaluate(review, candidates, Mode::Enforce).await;

    let mut previous_simulation = None;
    for mode in [Mode::Warn, Mode::Audit] {
        if candidates
            .iter()
            .any(|candidate| candidate.policy.mode == mode)
        {
            review.trace.push(Event::Simulating(mode));
            let simulated = evaluate(review, candidates, mode).await;
            let (shadow, warnings) = shadow::compare(
                mode,
                review.request(),
                previous_simulation.as_ref().unwrap_or(&outcome),
                &simulated,
            );
            outcome.shadows.extend(shadow);
            outcome.warnings.extend(warnings);
            previous_simulation = Some(simulated);
        }
    }
    outcome
}

/// The outcome with the policies of `mode` enforced.
async fn evaluate(review: &mut Review<'_>, candidates: &[Candidate<'_>], mode: Mode) -> Outcome {
    match review.phase() {
        Phase::Mutate => {
            let members: Vec<_> = candidates
                .iter()
                .filter(|candidate| candidate.policy.mode <= mode)
                .collect();
            chain::settle(review, members).await
        }
        // Validators do not affect each other, so those of the other modes need not run again.
        Phase::Validate => {
            let members: Vec<_> = candidates
                .iter()
                .filter(|candidate| candidate.policy.mode == mode)
                .collect();
            validation::validate(review, &members).await
        }
    }
}
