//! An exception that has been checked and is ready to match.

use wasmit_api::WasmPolicyExceptionSpec;

use crate::matching::{Globs, Matcher};
use crate::{Name, SpecError};

pub struct Exception {
    pub name: Name,
    pub reason: String,
    pub expires: Option<jiff::Timestamp>,
    policies: Globs,
    pub(crate) matcher: Matcher,
}

impl Exception {
    pub fn new(name: &str, spec: &WasmPolicyExceptionSpec) -> Result<Self, SpecError> {
        if spec.policies.is_empty() {
            return Err(SpecError::new(
                "/spec/policies",
                "list at least one policy, or \"*\" for all of them",
            ));
        }
        if spec.reason.trim().is_empty() {
            return Err(SpecError::new(
                "/spec/reason",
                "say why the exception is needed",
            ));
        }
        // k8s-openapi's times are those of an older jiff.
        let expires = (spec.expires.as_ref())
            .map(|time| jiff::Timestamp::from_nanosecond(time.0.as_nanosecond()))
            .transpose()
            .map_err(|error| SpecError::new("/spec/expires", error.to_string()))?;
        Ok(Self {
            name: name.into(),
            reason: spec.reason.clone(),
            expires,
            policies: Globs::new(&spec.policies),
            matcher: Matcher::new(spec.matching.clone())?,
        })
    }

    /// Whether it is an exception to this policy.
    pub fn names(&self, policy: &str) -> bool {
        self.policies.matches(policy)
    }

    pub fn has_expired(&self, now: jiff::Timestamp) -> bool {
        self.expires.is_some_and(|expires| expires <= now)
    }
}
