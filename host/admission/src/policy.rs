//! A policy that has been checked and is ready to run.

use std::sync::Arc;
use std::time::Duration;

use wasmit_api::{FailurePolicy, Mode, Rule, WasmPolicySpec};
use wasmit_document::{Quantity, Value};

use crate::expression::Expressions;
use crate::matching::Matcher;
use crate::session::Grant;
use crate::{Description, Phase, Program};

/// The name of a policy or an exception.
pub type Name = Arc<str>;

#[derive(Clone)]
pub struct Policy {
    pub name: Name,
    pub priority: i32,
    pub mode: Mode,
    pub failure_policy: FailurePolicy,
    pub phases: Vec<Phase>,
    pub limits: Limits,
    pub(crate) matcher: Matcher,
    pub(crate) settings: Value,
    pub(crate) grants: Vec<Grant>,
    pub(crate) expressions: Expressions,
    pub(crate) program: Arc<dyn Program>,
}

/// A fault in a manifest.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SpecError {
    /// The field at fault, as a JSON pointer from the top of the manifest: `/spec/limits/timeout`.
    pub pointer: String,
    pub message: String,
}

impl SpecError {
    /// The pointer of any fault in a module itself, which may pass with no change to the manifest.
    pub const MODULE: &str = "/spec/module";

    pub fn new(pointer: impl Into<String>, message: impl ToString) -> Self {
        Self {
            pointer: pointer.into(),
            message: message.to_string(),
        }
    }
}

impl Policy {
    /// Joins a manifest to its module. The caller has checked the settings against the schema.
    pub fn new(
        name: &str,
        spec: &WasmPolicySpec,
        description: &Description,
        program: Arc<dyn Program>,
    ) -> Result<Self, SpecError> {
        if description.phases.is_empty() {
            return Err(SpecError::new(
                SpecError::MODULE,
                "the module neither mutates nor validates",
            ));
        }
        let mut matching = spec.matching.clone();
        if matching.rules.is_empty() {
            matching.rules = default_rules(description)?;
        }
        let grants = spec
            .reads
            .iter()
            .enumerate()
            .map(|(index, grant)| Grant::new(grant, index));
        Ok(Self {
            name: name.into(),
            priority: spec.priority,
            mode: spec.mode,
            failure_policy: spec.failure_policy,
            phases: description.phases.clone(),
            limits: Limits::new(&spec.limits)?,
            matcher: Matcher::new(matching)?,
            settings: settings_of(spec)?,
            grants: grants.collect::<Result<_, _>>()?,
            expressions: Expressions::default(),
            program,
        })
    }

    /// Parses a CEL expression from the settings now, so that no request has to. The error says
    /// what is wrong with it, and where in the expression.
    pub fn prepare_expression(&mut self, expression: &str) -> Result<(), String> {
        self.expressions.prepare(expression)
    }

    /// The manifest's `match`, with the module's rules filled in if it gave none.
    pub fn resolved_match(&self) -> &wasmit_api::Match {
        self.matcher.spec()
    }

    /// What the policy may look up.
    pub fn reads(&self) -> impl Iterator<Item = &wasmit_api::ReadGrant> {
        self.grants.iter().map(|grant| &grant.spec)
    }
}

/// Parsed from text, since a value that has its text is handed to a module without being written anew.
fn settings_of(spec: &WasmPolicySpec) -> Result<Value, SpecError> {
    let text = serde_json::Value::Object(spec.settings.clone()).to_string();
    Value::parse(&text).map_err(|error| SpecError::new("/spec/settings", error.to_string()))
}

fn default_rules(description: &Description) -> Result<Vec<Rule>, SpecError> {
    let problem = match description.overreach() {
        Some(what) => {
            format!("the module's default match asks for {what}, which only a manifest can grant")
        }
        None if description.rules.is_empty() => "the module has no default match".to_owned(),
        None => return Ok(description.rules.clone()),
    };
    Err(SpecError::new(
        "/spec/match/rules",
        format!("{problem}: list its resources in spec.match.rules"),
    ))
}

/// What one run may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub timeout: Duration,
    /// Bytes, over all of the module's memories.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(1),
            memory: 64 << 20,
        }
    }
}

impl Limits {
    /// The longest that the API server waits for a webhook.
    pub const MAX_TIMEOUT: Duration = Duration::from_secs(30);
    pub const MAX_MEMORY: usize = 1 << 30;
    const MIN_MEMORY: usize = 64 << 10;

    fn new(spec: &wasmit_api::Limits) -> Result<Self, SpecError> {
        let mut limits = Self::default();
        if let Some(text) = &spec.timeout {
            limits.timeout = (text.parse::<jiff::SignedDuration>().ok())
                .and_then(|duration| Duration::try_from(duration).ok())
                .filter(|duration| !duration.is_zero() && *duration <= Self::MAX_TIMEOUT)
                .ok_or_else(|| {
                    let message =
                        format!("{text:?} is not a duration above 0 and up to 30s, such as 500ms");
                    SpecError::new("/spec/limits/timeout", message)
                })?;
        }
        if let Some(memory) = &spec.memory {
            let written = Value::from(&serde_json::json!(memory));
            limits.memory = Quantity::from_value(&written)
                .map(|quantity| quantity.to_f64() as usize)
                .filter(|bytes| (Self::MIN_MEMORY..=Self::MAX_MEMORY).contains(bytes))
                .ok_or_else(|| {
                    let message =
                        format!("{written} is not a quantity from 64Ki to 1Gi, such as 128Mi");
                    SpecError::new("/spec/limits/memory", message)
                })?;
        }
        Ok(limits)
    }
}
