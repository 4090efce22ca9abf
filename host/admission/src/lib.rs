//! From an admission request to its outcome. [`admit`] is the one function that the server, the
//! command line, the test harness and the audit all call.
//!
//! Nothing here knows of WebAssembly, HTTP or a cluster client: a module is a [`Program`], and the
//! rest of the cluster is a [`Context`].

mod admit;
mod annotation;
mod candidate;
mod chain;
mod context;
mod defaults;
mod description;
mod exception;
mod expression;
mod image;
mod index;
mod matching;
pub mod object;
mod outcome;
mod policy;
mod program;
mod reply;
mod request;
mod review;
mod room;
mod session;
mod set;
mod shadow;
#[cfg(test)]
mod tests;
mod trace;
mod validation;
mod versions;
mod workload;

pub use admit::{Options, admit};
pub use context::{Context, NamespaceLookup, NoContext};
pub use defaults::{with_defaults, with_difference};
pub use description::Description;
pub use exception::Exception;
pub use image::Image;
pub use matching::well_known::{BuiltInKind, built_in_kinds, is_built_in_group, plural};
pub use matching::{Mismatch, covers, selects};
pub use outcome::{Conflict, Decider, Denial, FieldChange, Outcome, Shadow, Warning};
pub use policy::{Limits, Name, Policy, SpecError};
pub use program::{Failure, FailureKind, Program, Verdict};
pub use reply::{is_unprintable, printable, refusal, reply};
pub use request::{InvalidReview, Request};
pub use room::Room;
pub use session::{Container, ContainerType, Edit, Node, Origin, Path, Session};
pub use set::PolicySet;
pub use shadow::SHADOW_MODES;
pub use trace::{DropReason, DroppedEdit, Event, Restart, Run, RunResult};
pub use versions::VersionClash;
pub use wasmit_api::Phase;
pub use workload::pod_template_keys;
