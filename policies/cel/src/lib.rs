//! `builtin:cel`: validation by CEL expressions.

use builtin_common::Fields;
use builtin_common::references::{self, mentions};
use wasmit_sdk::prelude::*;
use wasmit_sdk::serde_json;

#[derive(Deserialize, JsonSchema)]
struct Validations {
    /// What must hold. Every one that does not is reported.
    #[schemars(length(min = 1))]
    validations: Vec<Validation>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Validation {
    /// True for an object that may pass. It sees object, oldObject, request, namespaceObject, and
    /// of any workload podSpec and containers (init, regular and ephemeral).
    expression: Cel,
    /// What to say when it is false. The expression itself if unset.
    message: Option<String>,
    /// The message as a CEL expression, with the same variables. It comes before `message`.
    message_expression: Option<Cel>,
}

impl Policy for Validations {
    const RULES: &[Rule] = &[Rule::new("", "v1", &["pods"]), Rule::DEBUG_CONTAINERS];

    fn validate(&self) -> Result<Verdict> {
        let mut messages = Vec::new();
        for (index, validation) in self.validations.iter().enumerate() {
            if validation.is_left_alone()? {
                continue;
            }
            let expression = &validation.expression;
            let holds: bool = expression
                .evaluate(&variables(expression, &object())?)
                .map_err(|error| format!("validations[{index}]: {error}"))?;
            if !holds {
                messages.push(validation.message()?);
            }
        }
        Ok(match messages.is_empty() {
            true => Verdict::Allow,
            false => Verdict::deny(messages.join("; ")),
        })
    }
}

impl Validation {
    /// Whether this is an update of nothing that the expression looks at. One that looks at the
    /// request or the old object is about the update itself, and always counts.
    fn is_left_alone(&self) -> Result<bool> {
        let text = self.expression.as_str();
        if !old_object().is_set()
            || !object().is_set()
            || mentions(text, "request")
            || mentions(text, "oldObject")
        {
            return Ok(false);
        }
        // Compared as text, which works at any depth of nesting.
        let seen = |object: Object| -> Result<String> {
            let mut paths = Vec::new();
            for (variable, root) in [
                ("object", Some(Path::clone(&object))),
                ("podSpec", object.pod_spec()),
            ] {
                let Some(root) = root else { continue };
                paths.extend(
                    references::find(text, variable)
                        .into_iter()
                        .map(|keys| root.at(keys)),
                );
            }
            if mentions(text, "containers") {
                paths.extend(
                    object
                        .containers()
                        .iter()
                        .map(|container| Path::clone(container)),
                );
            }
            let values: Result<Vec<Option<Json>>> = paths.iter().map(Path::get).collect();
            Ok(serde_json::to_string(&values?)?)
        };
        let now = seen(object())?;
        Ok(now != "[]" && now == seen(old_object())?)
    }

    fn message(&self) -> Result<String> {
        if let Some(expression) = &self.message_expression {
            // A broken message must not turn a denial into a failure, which may be ignored.
            match expression.evaluate(&variables(expression, &object())?) {
                Ok(message) => return Ok(message),
                Err(error) => warn(&format!("messageExpression: {error}")),
            }
        }
        let fallback = || format!("failed expression: {}", self.expression.as_str().trim());
        Ok(self.message.clone().unwrap_or_else(fallback))
    }
}

/// The variables that this policy adds, as far as the expression names them.
fn variables(expression: &Cel, object: &Object) -> Result<Fields> {
    let mut variables = Fields::default();
    if mentions(expression.as_str(), "podSpec") {
        let spec: Option<Json> = object
            .pod_spec()
            .map(|spec| spec.get())
            .transpose()?
            .flatten();
        variables.insert("podSpec", Json::new(&spec)?);
    }
    if mentions(expression.as_str(), "containers") {
        let containers: Result<Vec<Option<Json>>> = object
            .containers()
            .iter()
            .map(|container| container.get())
            .collect();
        variables.insert("containers", Json::new(&containers?)?);
    }
    Ok(variables)
}

export!(Validations: validate);
