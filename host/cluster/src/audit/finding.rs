//! What an audit says. It owns its text, so that it keeps no page of objects in memory.

use serde::Serialize;
use wasmit_admission::Name;
use wasmit_api::Mode;

/// What one policy would do to one object, were it created now.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub object: Subject,
    pub policy: Name,
    /// Unless it is `enforce`, the effect is what enforcing the policy would have.
    pub mode: Mode,
    pub effect: Effect,
    /// Empty for a change. No value of a change is given, since it may come from a Secret.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The fields at fault, or those that would change.
    pub fields: Vec<String>,
}

/// An object, in the form of an `ObjectReference`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    pub api_version: String,
    pub kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Denied,
    Changed,
    /// The policy gave no answer, whatever its `failurePolicy`.
    Failed,
}

impl Effect {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Denied => "denied",
            Self::Changed => "changed",
            Self::Failed => "failed",
        }
    }
}

impl Finding {
    /// The message, or for a change its fields.
    pub fn describe(&self) -> String {
        match self.effect {
            Effect::Changed => format!("would change {}", self.fields.join(", ")),
            Effect::Denied | Effect::Failed => self.message.clone(),
        }
    }
}

/// How many objects had each result.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    pub passed: usize,
    pub denied: usize,
    pub changed: usize,
    pub failed: usize,
    pub exempted: usize,
}

impl Tally {
    pub(super) fn add(&mut self, effect: Effect) {
        *match effect {
            Effect::Denied => &mut self.denied,
            Effect::Changed => &mut self.changed,
            Effect::Failed => &mut self.failed,
        } += 1;
    }
}
