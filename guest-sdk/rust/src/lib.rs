//! Write wasmit admission policies in Rust.
//!
//! A policy is a struct of settings that implements [`Policy`]. The host holds the object under
//! review; a [`Path`] reads and edits it in place. Build the crate as a `cdylib` for
//! `wasm32-wasip2`.
//!
//! ```
//! use wasmit_sdk::prelude::*;
//!
//! #[derive(Deserialize, JsonSchema)]
//! struct DefaultUser {
//!     user: u32,
//! }
//!
//! impl Policy for DefaultUser {
//!     const RULES: &[Rule] = &[Rule::NEW_PODS, Rule::DEBUG_CONTAINERS];
//!
//!     fn mutate(&self) -> Result<Verdict> {
//!         for container in object().containers() {
//!             container.at(["securityContext", "runAsUser"]).set_if_unset(&self.user)?;
//!         }
//!         Ok(Verdict::Allow)
//!     }
//! }
//!
//! export!(DefaultUser: mutate);
//! ```
//!
//! What a policy prints goes to its log, as do the message and source line of a panic.

pub mod cluster;
mod edit;
#[doc(hidden)]
pub mod export;
mod json;
#[cfg(feature = "k8s")]
mod k8s;
mod library;
mod object;
mod path;
mod policy;
mod rule;
mod schema;

#[doc(hidden)]
#[allow(unsafe_code)]
pub mod bindings {
    wit_bindgen::generate!({
        world: "policy",
        pub_export_macro: true,
        export_macro_name: "export_bindings",
        default_bindings_module: "::wasmit_sdk::bindings",
        additional_derives: [PartialEq],
    });
}

pub use bindings::wasmit::policy::read::{ContainerType, Node};
pub use bindings::wasmit::policy::report::{log, warn};
pub use json::Json;
#[cfg(feature = "k8s")]
pub use k8s_openapi;
pub use library::{Cel, Image, Quantity, evaluate};
pub use object::{Container, Object, namespace, object, old_object, request, settings};
pub use path::Path;
pub use policy::{Policy, Verdict};
pub use rule::{Operation, Rule};
pub use serde_json::{self, Value, json};

/// A failure of the policy, as opposed to a denial. Any error or string converts into it.
pub type Error = Box<dyn std::error::Error>;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that most policies need.
pub mod prelude {
    pub use schemars::JsonSchema;
    pub use serde::Deserialize;

    pub use crate::{
        Cel, Container, ContainerType, Image, Json, Node, Object, Operation, Path, Policy,
        Quantity, Result, Rule, Value, Verdict, export, json, namespace, object, old_object,
        request, warn,
    };
}
