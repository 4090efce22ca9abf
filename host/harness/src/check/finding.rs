//! What `check` reports.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use wasmit_admission::Name;
use wasmit_document::Value;

use super::Scenario;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    #[serde(flatten)]
    pub fault: Fault,
    /// The request that shows the fault.
    pub scenario: Scenario,
    /// The smallest object found that does, with a Secret's values hidden.
    pub input: Value,
    /// The labels that were made up for its Namespace.
    pub namespace_labels: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct Fault {
    pub kind: Kind,
    pub severity: Severity,
    pub policies: BTreeSet<Name>,
    pub message: String,
    pub cure: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    NotIdempotent,
    DependsOnOrder,
    Conflict,
    DropsFields,
    WrongType,
    UnknownField,
    Fails,
    BlocksUpdate,
    BlocksDeletion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Fails the check.
    Error,
    /// May well be meant.
    Warning,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::NotIdempotent => "not idempotent",
            Self::DependsOnOrder => "depends on order",
            Self::Conflict => "conflict",
            Self::DropsFields => "drops fields",
            Self::WrongType => "wrong type",
            Self::UnknownField => "unknown field",
            Self::Fails => "fails",
            Self::BlocksUpdate => "blocks an update",
            Self::BlocksDeletion => "blocks a deletion",
        }
    }
}

impl Fault {
    pub(super) fn error(kind: Kind, policy: &Name, message: String, cure: &'static str) -> Self {
        Self {
            kind,
            severity: Severity::Error,
            policies: [policy.clone()].into(),
            message,
            cure,
        }
    }

    pub(super) fn warning_if(self, is_warning: bool) -> Self {
        Self {
            severity: if is_warning {
                Severity::Warning
            } else {
                self.severity
            },
            ..self
        }
    }

    /// Whether reporting this leaves nothing to say about `other`.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.policies == other.policies
            && self.severity <= other.severity
    }
}
