//! Judging one version of the object: every matching validator runs once, and every denial is reported.

use std::ops::RangeBounds;

use wasmit_api::Mode;
use wasmit_document::Value;

use crate::Outcome;
use crate::review::Review;

pub(crate) async fn validate(
    review: &mut Review<'_>,
    modes: impl RangeBounds<Mode>,
    object: &Value,
) -> Outcome {
    let mut outcome = Outcome {
        object: review.request().object.clone(),
        ..Outcome::default()
    };
    for candidate in &review.search.candidates(modes) {
        let policy = candidate.policy;
        match review.applies(candidate, object) {
            Ok(false) => {}
            Ok(true) => {
                let run = review.run(policy, object, 1).await;
                outcome.add_warnings(policy, run.warnings);
                outcome.add_verdict(policy, run.verdict);
            }
            Err(failure) => {
                review.record_failure(policy, &failure, 1);
                outcome.add_verdict(policy, Err(failure));
            }
        }
    }
    outcome
}
