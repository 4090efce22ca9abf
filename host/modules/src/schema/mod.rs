//! Checks a value against a JSON Schema, and words what is wrong for the author of a manifest.

mod references;

use std::cell::RefCell;

use boon::{Compiler, ErrorKind, Format, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::Value;
use wasmit_admission::SpecError;

use crate::pointer::pointer_to;
use crate::spelling::hint;

thread_local! {
    /// The strings that validation has met under `"format": "cel"`. A format's check is a plain
    /// function, with nowhere else to put them.
    static EXPRESSIONS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct Schema {
    source: Value,
    compiled: Schemas,
    root: SchemaIndex,
}

impl Schema {
    pub(crate) fn new(source: Value) -> Result<Self, String> {
        references::check(&source)?;
        Self::compile(source, "wasmit:///schema")
    }

    /// For a schema that is part of this program, and so was checked by its tests.
    ///
    /// boon checks a schema against its draft unless the URL is on the drafts' own host, and
    /// preparing for that check takes a quarter of a short command's time. boon does not promise
    /// this; without it the result is the same, only slower. Nothing is fetched from the URL.
    pub(crate) fn built_in(source: Value) -> Result<Self, String> {
        Self::compile(source, "https://json-schema.org/wasmit")
    }

    fn compile(source: Value, url: &str) -> Result<Self, String> {
        let mut compiler = Compiler::new();
        // With no schemes, a `$schema` can reach neither files nor the network.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.enable_format_assertions();
        compiler.register_format(Format {
            name: "cel",
            func: |value| {
                EXPRESSIONS
                    .with_borrow_mut(|found| found.extend(value.as_str().map(str::to_owned)));
                Ok(())
            },
        });
        let mut compiled = Schemas::new();
        let explain = |error| format!("{error:#}");
        compiler
            .add_resource(url, source.clone())
            .map_err(explain)?;
        let root = compiler.compile(url, &mut compiled).map_err(explain)?;
        Ok(Self {
            source,
            compiled,
            root,
        })
    }

    /// The value's CEL expressions, or all of its faults, with pointers that start with `base`.
    pub(crate) fn check(&self, value: &Value, base: &str) -> Result<Vec<String>, Vec<SpecError>> {
        let result = self.compiled.validate(value, self.root);
        let expressions = EXPRESSIONS.take();
        let Err(error) = result else {
            return Ok(expressions);
        };
        let faults = self.explain(&error, value).into_iter();
        Err(faults
            .map(|fault| SpecError::new(format!("{base}{}", fault.pointer), fault.message))
            .collect())
    }

    fn explain(&self, error: &ValidationError, root: &Value) -> Vec<SpecError> {
        let pointer = error.instance_location.to_string();
        let value = root.pointer(&pointer).unwrap_or(&Value::Null);
        let schema = error
            .schema_url
            .split_once('#')
            .map_or("", |(_, fragment)| fragment);
        let example = self.source.pointer(&format!("{schema}/examples/0"));
        let message = match &error.kind {
            // Where a string has a form of its own, a number would be just as wrong in quotes.
            ErrorKind::Type { got, .. } if let Some(example) = example => {
                format!("expected a value such as {example}, found {got}")
            }
            ErrorKind::Format { want, .. } if let Some(example) = example => {
                format!("expected a {want} such as {example}")
            }
            ErrorKind::AdditionalProperties { got } => {
                return got
                    .iter()
                    .map(|key| self.unknown_field(pointer_to(&pointer, key), schema))
                    .collect();
            }
            ErrorKind::FalseSchema => match schema.strip_suffix("/unevaluatedProperties") {
                Some(parent) => return vec![self.unknown_field(pointer, parent)],
                None => "is not allowed".to_owned(),
            },
            ErrorKind::AnyOf | ErrorKind::OneOf(None) => {
                return self.explain_alternatives(error, root);
            }
            ErrorKind::Enum { .. } | ErrorKind::Const { .. } => not_among(value, &choices(error)),
            ErrorKind::Required { want } => format!("needs {}", want.join(" and ")),
            ErrorKind::Type { got, want } => {
                let wanted: Vec<_> = want
                    .iter()
                    .map(|kind| kind.to_string())
                    .filter(|kind| kind != "null")
                    .collect();
                let is_unquoted =
                    (value.is_boolean() || value.is_number()) && want.contains(boon::Type::String);
                let cure = if is_unquoted {
                    ": put it in quotes"
                } else {
                    ""
                };
                let wanted = if wanted.is_empty() {
                    "null".to_owned()
                } else {
                    wanted.join(" or ")
                };
                format!("expected {wanted}, found {got}{cure}")
            }
            kind if error.causes.is_empty() => kind.to_string(),
            _ => {
                return error
                    .causes
                    .iter()
                    .flat_map(|cause| self.explain(cause, root))
                    .collect();
            }
        };
        vec![SpecError::new(pointer, message)]
    }

    /// Speaks of the alternative that the author most likely meant, and not of all of them.
    fn explain_alternatives(&self, error: &ValidationError, root: &Value) -> Vec<SpecError> {
        let pointer = error.instance_location.to_string();
        let choices = choices(error);
        if let Some(value) = root
            .pointer(&pointer)
            .filter(|value| !choices.is_empty() && !value.is_object())
        {
            return vec![SpecError::new(pointer, not_among(value, &choices))];
        }
        let ranked = error.causes.iter().map(|cause| {
            let is_other_type = matches!(cause.kind, ErrorKind::Type { .. }) && is_at(cause, error);
            (is_other_type, self.explain(cause, root))
        });
        match ranked.min_by_key(|(is_other_type, faults)| (*is_other_type, faults.len())) {
            Some((_, faults)) => faults,
            None => vec![SpecError::new(pointer, &error.kind)],
        }
    }

    fn unknown_field(&self, pointer: String, schema: &str) -> SpecError {
        let mut names = Vec::new();
        let mut pending: Vec<_> = self.source.pointer(schema).into_iter().collect();
        while let Some(schema) = pending.pop() {
            names.extend(
                schema["properties"]
                    .as_object()
                    .into_iter()
                    .flat_map(|map| map.keys())
                    .map(String::as_str),
            );
            pending.extend(
                ["allOf", "anyOf", "oneOf"]
                    .iter()
                    .filter_map(|keyword| schema[keyword].as_array())
                    .flatten(),
            );
        }
        let message = format!(
            "unknown field{}",
            hint(pointer.rsplit('/').next().unwrap_or_default(), &names)
        );
        SpecError::new(pointer, message)
    }
}

fn is_at(cause: &ValidationError, error: &ValidationError) -> bool {
    cause.instance_location.tokens.len() == error.instance_location.tokens.len()
}

/// The fixed values that would have passed where the error is.
fn choices<'s>(error: &ValidationError<'s, '_>) -> Vec<&'s Value> {
    match error.kind {
        ErrorKind::Enum { want } => want.iter().filter(|choice| !choice.is_null()).collect(),
        ErrorKind::Const { want } => vec![want],
        _ => error
            .causes
            .iter()
            .filter(|cause| is_at(cause, error))
            .flat_map(choices)
            .collect(),
    }
}

fn not_among(value: &Value, choices: &[&Value]) -> String {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let names: Vec<_> = choices.iter().copied().map(text).collect();
    format!(
        "{value} is not allowed{}",
        hint(
            &text(value),
            &names.iter().map(String::as_str).collect::<Vec<_>>()
        )
    )
}
