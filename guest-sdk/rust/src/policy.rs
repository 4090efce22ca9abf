//! What a policy author implements.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{Path, Result, Rule};

/// A policy is its settings. Their JSON Schema comes from the type, with doc comments as
/// descriptions, and refuses unknown settings. A unit struct takes none.
///
/// Implement [`mutate`](Self::mutate), [`validate`](Self::validate) or both, and name them in
/// [`export!`](crate::export!). Every run starts in a fresh instance.
pub trait Policy: DeserializeOwned + JsonSchema {
    /// What it matches by default. If empty, a policy's manifest has to say.
    const RULES: &[Rule];

    /// What it matches by default with these settings, where they make a difference.
    fn rules(&self) -> Vec<Rule> {
        Self::RULES.to_vec()
    }

    /// Refuses settings for reasons that a schema cannot express. It is called once, when the
    /// policy loads, with no review to read.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Edits the object. It may run again on its own output, and must then change nothing.
    fn mutate(&self) -> Result<Verdict> {
        Err("the policy exports `mutate` but does not implement it".into())
    }

    /// Judges the object as it will be stored.
    fn validate(&self) -> Result<Verdict> {
        Err("the policy exports `validate` but does not implement it".into())
    }
}

/// A policy's answer. A run that denies leaves no edit.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Allow,
    Deny {
        /// What is wrong and how to mend it. The host adds the policy's name.
        message: String,
        /// The fields at fault.
        fields: Vec<Path>,
    },
}

impl Verdict {
    /// Denies without naming a field.
    pub fn deny(message: impl Into<String>) -> Self {
        Self::Deny {
            message: message.into(),
            fields: Vec::new(),
        }
    }

    /// Denies because of one field.
    pub fn deny_at(field: Path, message: impl Into<String>) -> Self {
        Self::Deny {
            message: message.into(),
            fields: vec![field],
        }
    }
}
