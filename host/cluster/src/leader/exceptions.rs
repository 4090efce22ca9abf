//! The status of an exception.

use jiff::Timestamp;
use wasmit_api::{READY, WasmPolicyExceptionStatus, is_glob};

use super::conditions::{Assessment, StatusUpdate};
use crate::exceptions::{ParsedException, StoredException};
use crate::problem::{Problem, Reason};
use crate::watches::StoredPolicy;

pub(super) fn judge(stored: &StoredException, policies: &[StoredPolicy]) -> StatusUpdate {
    let ready = (stored.parsed.as_ref().map_err(Problem::clone)).and_then(|it| check(it, policies));
    let ready = Assessment::new(READY, "Active", ready);
    let object = &stored.object;
    let before: WasmPolicyExceptionStatus = object.part(&["status"]).unwrap_or_default();
    let after = WasmPolicyExceptionStatus {
        observed_generation: Some(object.generation()),
        conditions: vec![ready.stamp(object.generation(), &before.conditions)],
    };
    StatusUpdate::new(object, &before, &after, ready)
}

/// An unknown name is no fault, since the policy may be applied a moment later.
fn check(parsed: &ParsedException, policies: &[StoredPolicy]) -> Result<String, Problem> {
    if let Some(time) = parsed.exception.expires
        && parsed.exception.has_expired(Timestamp::now())
    {
        return Err(Problem::new(
            Reason::Expired,
            format!("it expired at {time}"),
        ));
    }
    let exists = |name: &str| policies.iter().any(|policy| policy.object.name() == name);
    let unknown = (parsed.policies.iter()).find(|name| !is_glob(name) && !exists(name));
    Ok(match unknown {
        Some(name) => format!("it applies, but no policy is named {name:?}"),
        None => "it applies".to_owned(),
    })
}
