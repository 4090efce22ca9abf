//! The resources of the `wasmit.dev` API group. The same types describe a file in a folder and an
//! object in a cluster, and they work with `kube::Api`. Start at [`WasmPolicySpec`].
//!
//! Every spec refuses unknown fields: a misspelt selector that was ignored would widen a policy.

#![allow(
    clippy::duplicated_attributes,
    reason = "printer columns of one type are taken for duplicates"
)]

mod crds;
mod exception;
mod matching;
mod policy;
mod status;

pub use crds::crds;
pub use exception::{WasmPolicyException, WasmPolicyExceptionSpec};
pub use matching::{
    LabelSelector, Match, MatchCondition, Operation, Rule, Scope, SelectorOperator,
    SelectorRequirement, is_glob,
};
pub use policy::{FailurePolicy, Limits, Mode, ReadGrant, WasmPolicy, WasmPolicySpec};
pub use status::{Phase, REACHABLE, READY, Revision, WasmPolicyExceptionStatus, WasmPolicyStatus};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
