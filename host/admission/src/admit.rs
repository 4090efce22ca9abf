//! The one function from request to outcome.

use std::borrow::Cow;
use std::ops::RangeBounds;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use wasmit_api::Mode;
use wasmit_document::Patch;

use crate::candidate::{Candidate, Search};
use crate::review::Review;
use crate::shadow::{SHADOW_MODES, Simulations};
use crate::{
    Context, Event, Outcome, Phase, PolicySet, Request, Room, annotation, chain, validation,
    with_defaults,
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
        let mut outcome = match phase {
            Phase::Mutate => mutate(&mut review, &candidates).await,
            Phase::Validate => validate(&mut review, &candidates, &mut search).await,
        };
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

/// The settled object, with what the other modes would add to it.
async fn mutate(review: &mut Review<'_>, candidates: &[Candidate<'_>]) -> Outcome {
    let mut outcome = chain::settle(review, in_modes(candidates, ..=Mode::Enforce)).await;
    let mut simulations = Simulations::default();
    for mode in SHADOW_MODES {
        if !in_modes(candidates, mode..=mode).is_empty() {
            review.trace.push(Event::Simulating(mode));
            let simulated = chain::settle(review, in_modes(candidates, ..=mode)).await;
            simulations.add(mode, simulated, review.request(), &mut outcome);
        }
    }
    outcome
}

/// The verdict, with what the other modes would add to it. Theirs is on the object as their
/// mutators would have left it, or a default and its check could not be tried out together.
async fn validate<'a>(
    review: &mut Review<'_>,
    candidates: &[Candidate<'a>],
    search: &mut Search<'a>,
) -> Outcome {
    let mut object = review.object().clone();
    let enforced = in_modes(candidates, ..=Mode::Enforce);
    let mut outcome = validation::validate(review, &enforced, &object).await;

    let mut mutations = Vec::new();
    let mut candidates = Cow::Borrowed(candidates);
    if !candidates.is_empty() && search.set.has_shadow_mutators() {
        let mutation = mutate_in_shadow(search.set, review.request(), search.options).await;
        if search.add_brought_in_by(&mutation.trace) {
            candidates = search.candidates().into();
        }
        outcome.needs_own_thread = mutation.needs_own_thread;
        mutations = mutation.shadows;
    }

    let mut simulations = Simulations::default();
    for mode in SHADOW_MODES {
        let mutated = (mutations.iter())
            .find(|shadow| shadow.mode == mode && !shadow.changes.is_empty())
            .and_then(|shadow| shadow.object.as_ref());
        // Validators do not affect each other, so only a new object makes the others run again.
        let (validators, mut denials) = match mutated {
            Some(mutated) => {
                object = with_defaults(mutated);
                (in_modes(&candidates, ..=mode), Vec::new())
            }
            None => (
                in_modes(&candidates, mode..=mode),
                simulations.last_or(&outcome).denials.clone(),
            ),
        };
        if !validators.is_empty() {
            review.trace.push(Event::Simulating(mode));
            let mut simulated = validation::validate(review, &validators, &object).await;
            simulated.denials.append(&mut denials);
            simulations.add(mode, simulated, review.request(), &mut outcome);
        }
    }
    outcome
}

/// The API server sends validators only what was enforced, so the mutators have to run again.
fn mutate_in_shadow<'a>(
    set: &'a PolicySet,
    request: &'a Arc<Request>,
    options: &'a Options,
) -> BoxFuture<'a, Outcome> {
    Box::pin(async move {
        let (search, _) = Search::begin(set, Phase::Mutate, request, options).await;
        if in_modes(&search.candidates(), Mode::Warn..).is_empty() {
            return Outcome::default();
        }
        admit(set, Phase::Mutate, request, options).await
    })
}

fn in_modes<'a, 'b>(
    candidates: &'a [Candidate<'b>],
    modes: impl RangeBounds<Mode>,
) -> Vec<&'a Candidate<'b>> {
    (candidates.iter())
        .filter(|candidate| modes.contains(&candidate.policy.mode))
        .collect()
}
