//! A compiled module with what it says about itself, and the step from there to a policy.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::Value;
use wasmit_admission::{Description, Failure, Policy, Program, Session, SpecError, Verdict};
use wasmit_api::WasmPolicySpec;
use wasmit_sandbox::{Digest, Module, Runner};

use crate::pointer::pointer_to;
use crate::schema::Schema;
use crate::source::is_built_in;

const SETTINGS: &str = "/spec/settings";

pub(crate) struct DescribedModule {
    module: Module,
    pub digest: Digest,
    pub description: Description,
    schema: Option<Schema>,
}

impl DescribedModule {
    pub(crate) async fn new(module: Module, digest: Digest) -> Result<Self, String> {
        let description = describe(&module, None)
            .await
            .map_err(|error| error.message)?;
        let compile = match is_built_in(digest) {
            true => Schema::built_in,
            false => Schema::new,
        };
        let schema = (description.settings_schema.clone().map(compile).transpose())
            .map_err(|error| format!("the module's settingsSchema is not usable: {error}"))?;
        Ok(Self {
            module,
            digest,
            description,
            schema,
        })
    }

    pub(crate) async fn policy(
        self: Arc<Self>,
        name: &str,
        spec: &WasmPolicySpec,
    ) -> Result<Policy, Vec<SpecError>> {
        let settings = Value::Object(spec.settings.clone());
        let (expressions, description, mut faults) = match self.accept(&settings).await {
            Ok((expressions, description)) => (expressions, description, Vec::new()),
            Err(faults) => (Vec::new(), self.description.clone(), faults),
        };
        let initial_memory = self.module.initial_memory();
        let program = Arc::new(PolicyProgram {
            runner: self.module.runner(),
            _module: self,
        });
        let mut policy = match Policy::new(name, spec, &description, program) {
            Ok(policy) => policy,
            Err(error) => return Err(faults.into_iter().chain([error]).collect()),
        };
        for expression in &expressions {
            if let Err(message) = policy.prepare_expression(expression) {
                faults.push(SpecError::new(
                    find_text(&settings, SETTINGS, expression).unwrap_or(SETTINGS.into()),
                    message,
                ));
            }
        }
        if initial_memory > policy.limits.memory {
            let message = format!(
                "the module needs {}Ki just to start",
                initial_memory.div_ceil(1024)
            );
            faults.push(SpecError::new("/spec/limits/memory", message));
        }
        if faults.is_empty() {
            Ok(policy)
        } else {
            Err(faults)
        }
    }

    /// The CEL expressions among the settings, and the module's description given these settings.
    async fn accept(&self, settings: &Value) -> Result<(Vec<String>, Description), Vec<SpecError>> {
        let expressions = match &self.schema {
            Some(schema) => schema.check(settings, SETTINGS)?,
            None if settings
                .as_object()
                .is_some_and(|settings| settings.is_empty()) =>
            {
                Vec::new()
            }
            None => {
                return Err(vec![SpecError::new(
                    SETTINGS,
                    "the module takes no settings",
                )]);
            }
        };
        let description = describe(&self.module, Some(settings))
            .await
            .map_err(|error| vec![error])?;
        Ok((expressions, description))
    }
}

async fn describe(module: &Module, settings: Option<&Value>) -> Result<Description, SpecError> {
    let answer = module.describe(settings.map(Value::to_string)).await;
    let answer = answer.map_err(|failure| {
        SpecError::new(
            SpecError::MODULE,
            format!("the module's describe failed: {failure}"),
        )
    })?;
    let json = answer.map_err(|refusal| match settings {
        Some(_) => SpecError::new(SETTINGS, refusal),
        None => SpecError::new(
            SpecError::MODULE,
            format!("the module's describe returned an error: {refusal}"),
        ),
    })?;
    serde_json::from_str(&json).map_err(|error| {
        SpecError::new(
            SpecError::MODULE,
            format!("the module's description is not valid: {error}"),
        )
    })
}

/// The pointer to the first string in a value that is `text`.
fn find_text(value: &Value, pointer: &str, text: &str) -> Option<String> {
    match value {
        Value::Object(map) => map
            .iter()
            .find_map(|(key, value)| find_text(value, &pointer_to(pointer, key), text)),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| find_text(item, &format!("{pointer}/{index}"), text)),
        _ => (value == text).then(|| pointer.to_owned()),
    }
}

struct PolicyProgram {
    runner: Runner,
    /// The loader finds a module again for as long as some policy holds it.
    _module: Arc<DescribedModule>,
}

impl Program for PolicyProgram {
    fn run(
        &self,
        session: Box<Session>,
    ) -> BoxFuture<'_, (Box<Session>, Result<Verdict, Failure>)> {
        self.runner.run(session)
    }
}
