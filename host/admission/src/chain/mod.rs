//! The mutating chain: many policies, one settled object.
//!
//! The rules, numbered as in `docs/combining-policies.md`, and where each one is:
//!
//! 1. Policies take turns in order, and skip a turn if nothing of theirs changed: [`member`].
//! 2. Passes repeat until one ends with the object that it began with: [`attempt`].
//! 3. A field that two policies insist on goes to the later one: [`contest`].
//! 4. The highest default holds: [`defaults`].
//! 5. A policy that is not idempotent cannot pile up its edits: [`idempotence`].
//! 6. Only verdicts on the settled object count, and an ignored failure leaves no trace: here.
//! 7. Edits that the request may not make are dropped: [`frozen`].
//! 8. `warn` and `audit` policies only show what they would do: [`crate::shadow`].
//! 9. The outcome says who set each field: [`journal`].
//!
//! A run edits a private version of the object. Rules 3, 4, 5 and 7 then each take back some of
//! its changes, in [`screen`], before the next policy sees the rest.

mod attempt;
mod contest;
mod defaults;
mod frozen;
mod idempotence;
mod journal;
mod member;
mod screen;

use wasmit_api::{FailurePolicy, Mode};

use self::attempt::Attempt;
use self::defaults::Outranked;
use self::frozen::Frozen;
use crate::candidate::Candidate;
use crate::review::Review;
use crate::{Event, Outcome, Restart};

/// Runs the mutators of the modes up to `mode` until the object settles.
pub(crate) async fn settle(review: &mut Review<'_>, mode: Mode) -> Outcome {
    let start = review.trace.len();
    loop {
        let candidates = review.search.candidates(..=mode);
        let outcome = settle_among(review, candidates.iter().collect()).await;
        let has_found_more = review.search.add_brought_in_by(&review.trace[start..]);
        if !has_found_more || review.search.candidates(..=mode).len() == candidates.len() {
            return outcome;
        }
        review.trace.truncate(start);
    }
}

/// They are in order of (priority, name).
async fn settle_among(review: &mut Review<'_>, mut candidates: Vec<&Candidate<'_>>) -> Outcome {
    let frozen = Frozen::in_request(review.request());
    let mut outranked = Outranked::default();
    let mut outcome = Outcome::default();
    // Each restart drops a policy or one of its defaults for good, so they come to an end.
    loop {
        let mut attempt = Attempt::new(
            review.object().clone(),
            &candidates,
            &frozen,
            &mut outranked,
        );
        if let Err(restart) = attempt.run(review).await {
            review.trace.push(Event::Restarted(restart));
            continue;
        }
        let must_be_undone = |member: &member::Member<'_>| {
            member.policy().failure_policy == FailurePolicy::Ignore
                && member.has_failed()
                && member.has_left_a_mark
        };
        let Some(position) = attempt.members.iter().position(must_be_undone) else {
            attempt.conclude(review.request(), &mut outcome);
            return outcome;
        };
        let mut member = attempt.members.swap_remove(position);
        outcome.add_verdict(member.policy(), member.take_verdict());
        review.trace.push(Event::Restarted(Restart::WithoutPolicy(
            member.policy().name.clone(),
        )));
        candidates.remove(position);
        outranked = Outranked::default();
    }
}
