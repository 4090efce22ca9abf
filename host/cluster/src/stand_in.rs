//! What runs in place of an active policy that this replica cannot load.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{self, BoxFuture};
use wasmit_admission::{
    Description, Failure, FailureKind, Policy, Program, Session, SpecError, Verdict,
};
use wasmit_api::Revision;

/// Matches what the revision does and fails every run, so that its `failurePolicy` decides.
pub(crate) fn stand_in(name: &str, revision: &Revision, cause: &str) -> Result<Policy, SpecError> {
    let description = Description {
        phases: revision.phases.clone(),
        rules: revision.matching.rules.clone(),
        ..Description::default()
    };
    let failure = Failure::new(FailureKind::Unavailable, cause);
    Policy::new(
        name,
        &revision.spec,
        &description,
        Arc::new(Failing(failure)),
    )
}

struct Failing(Failure);

impl Program for Failing {
    fn run(
        &self,
        session: Box<Session>,
    ) -> BoxFuture<'_, (Box<Session>, Result<Verdict, Failure>)> {
        future::ready((session, Err(self.0.clone()))).boxed()
    }
}
