//! Admission without a cluster. A [`Simulator`] plays the API server's part for a manifest, a
//! [`suite`] compares what comes of that with what was expected, and [`check`] looks for the
//! faults that no test was written for. Start with `simulator`.

mod batch;
mod catalog;
pub mod check;
mod context;
mod diff;
mod kinds;
mod manifests;
mod prediction;
mod simulator;
mod submission;
pub mod suite;
mod unrendered;
mod workload;

pub use batch::{Batch, Entry};
pub use catalog::{Catalog, Resource};
pub use context::FileContext;
pub use diff::yaml_diff;
pub use manifests::{Manifests, read_objects};
pub use prediction::{Admission, Prediction};
pub use simulator::Simulator;
pub use submission::{Client, DEFAULT_NAMESPACE, DEFAULT_USER, Submission};
