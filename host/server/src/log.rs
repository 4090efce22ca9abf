//! What the log says about a review. One that is simply admitted shows only at debug level.

use std::fmt::Display;
use std::time::Duration;

use tracing::{Level, debug, enabled, info, warn};
use wasmit_admission::{Event, Outcome, Phase, Request, RunResult, printable};
use wasmit_document::shortened;

use crate::metrics::ReviewOutcome;

const SHOWN_CHARS: usize = 2000;
/// A pod with thousands of containers could otherwise write a line for each.
const SHOWN_CONFLICTS: usize = 32;

/// Logs an event with the fields that identify the review. They are built only if it is logged.
macro_rules! about {
    ($level:ident, $phase:expr, $request:expr, $($fields:tt)+) => {
        $level!(
            uid = shown(&$request.uid),
            phase = $phase.as_str(),
            operation = $request.operation.as_str(),
            kind = shown(&$request.kind),
            namespace = shown(&$request.namespace),
            name = shown(&$request.name),
            $($fields)+
        )
    };
}

pub(crate) fn review(phase: Phase, request: &Request, outcome: &Outcome, duration: Duration) {
    for event in &outcome.trace {
        let Event::Ran(run) = event else { continue };
        let policy = &*run.policy;
        // Whatever a module prints about a Secret may hold its values.
        let output = (!run.log.is_empty() && !request.is_secret()).then_some(&run.log);
        if let RunResult::Failed(failure) = &run.result {
            let (output, cause, failure) =
                (output.map(shown), shown(failure), failure.kind.as_str());
            about!(
                warn,
                phase,
                request,
                policy,
                failure,
                cause,
                output,
                "a policy failed"
            );
        } else if let Some(output) = output {
            about!(
                debug,
                phase,
                request,
                policy,
                output = shown(output),
                "a policy printed"
            );
        }
    }
    for conflict in outcome.conflicts.iter().take(SHOWN_CONFLICTS) {
        about!(
            info,
            phase,
            request,
            conflict = shown(conflict),
            "policies conflict"
        );
    }
    for policy in &outcome.not_idempotent {
        about!(
            warn,
            phase,
            request,
            policy = &**policy,
            "a policy is not idempotent"
        );
    }
    for denial in &outcome.denials {
        let policy = &*denial.policy;
        about!(
            info,
            phase,
            request,
            policy,
            cause = shown(&denial.message),
            "denied"
        );
    }
    if enabled!(Level::INFO) {
        shadows(phase, request, outcome);
    }
    about!(
        debug,
        phase,
        request,
        outcome = ReviewOutcome::of(outcome).as_str(),
        ?duration,
        "reviewed"
    );
}

fn shadows(phase: Phase, request: &Request, outcome: &Outcome) {
    for shadow in &outcome.shadows {
        let mode = shadow.mode.as_str();
        for denial in &shadow.denials {
            let policy = &*denial.policy;
            about!(
                info,
                phase,
                request,
                mode,
                policy,
                cause = shown(&denial.message),
                "would deny"
            );
        }
        for changes in shadow
            .changes
            .chunk_by(|one, next| one.policy == next.policy)
        {
            let policy = &*changes[0].policy;
            let fields: Vec<_> = (changes.iter())
                .map(|change| format!("{}: {}", change.field, request.show(change.value.as_ref())))
                .collect();
            about!(
                info,
                phase,
                request,
                mode,
                policy,
                fields = shown(fields.join(", ")),
                "would change"
            );
        }
        for conflict in shadow.conflicts.iter().take(SHOWN_CONFLICTS) {
            about!(
                info,
                phase,
                request,
                mode,
                conflict = shown(conflict),
                "would conflict"
            );
        }
    }
}

/// Text from a requester, a policy or a file, made short and harmless.
pub(crate) fn shown(text: impl Display) -> String {
    printable(&shortened(&text.to_string(), SHOWN_CHARS)).into_owned()
}
