//! JSON as the host holds it for policies.
//!
//! A [`Value`] is parsed lazily and shared between its copies, so a version of an object costs one
//! pointer and undoing a run means keeping the version before it. A [`Draft`] is one run's reads
//! and edits, and leaves a [`Footprint`] of what they depended on. [`changes`] compares two
//! versions [`Field`] by field, and [`Patch`] does so in RFC 6902.
//!
//! Parsing, writing, comparing and dropping use no recursion. Everything else recurses at most
//! [`MAX_FIELD_DEPTH`] levels, and treats what lies deeper as a single value.

mod adopt;
mod change;
mod choice;
mod collections;
mod compare;
mod convert;
mod counterpart;
mod difference;
mod draft;
mod entries;
mod error;
mod expand;
mod field;
mod footprint;
mod identity;
mod json_patch;
mod merge;
mod name;
mod patch;
mod path;
pub mod pointer;
mod quantity;
mod scan;
mod shared;
mod survey;
#[cfg(test)]
mod tests;
mod value;
mod write;

pub use change::{Change, changes, leaves};
pub use collections::{List, Map};
pub use counterpart::Counterparts;
pub use difference::apply_difference;
pub use draft::Draft;
pub use error::EditError;
pub use field::{Field, MAX_FIELD_DEPTH};
pub use footprint::{Footprint, Intent};
pub use patch::Patch;
pub use path::Step;
pub use quantity::Quantity;
pub use scan::{MAX_NESTING, ParseError};
pub use survey::count_values;
pub use value::{Text, Value};
pub use write::{shortened, write_string};
