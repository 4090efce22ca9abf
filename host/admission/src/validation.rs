//! The validating phase: every matching validator runs once, and every denial is reported.

use wasmit_document::Value;

use crate::Outcome;
use crate::candidate::Candidate;
use crate::review::Review;

pub(crate) async fn validate(
    review: &mut Review<'_>,
    validators: &[&Candidate<'_>],
    object: &Value,
) -> Outcome {
    let mut outcome = Outcome {
        object: review.request().object.clone(),
        ..Outcome::default()
    };
    for candidate in validators {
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
