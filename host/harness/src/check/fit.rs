//! Whether what policies wrote fits Kubernetes' types. The API server reads the patched object after
//! the webhook has answered, so no `failurePolicy` softens a value of the wrong type.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use k8s_openapi::Resource;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use k8s_openapi::api::batch::v1::{CronJob, Job};
use k8s_openapi::api::core::v1::{Pod, Service};
use k8s_openapi::schemars::{JsonSchema, SchemaGenerator};
use serde_json::Value as Schema;
use wasmit_document::{Field, Value};
use wasmit_modules::did_you_mean;

use super::{Fault, Kind};
use crate::Admission;

static TYPES: LazyLock<[Type; 7]> = LazyLock::new(|| {
    [
        Type::of::<Pod>(),
        Type::of::<Service>(),
        Type::of::<Deployment>(),
        Type::of::<StatefulSet>(),
        Type::of::<DaemonSet>(),
        Type::of::<Job>(),
        Type::of::<CronJob>(),
    ]
});

/// For the inside of a value that a type leaves open.
static ANYTHING: Schema = Schema::Null;

pub(super) fn faults(admission: &Admission) -> Vec<Fault> {
    let request = &admission.request;
    let is_its = |it: &&Type| it.group == &*request.group && it.kind == &*request.kind;
    let Some(its_type) = TYPES.iter().find(is_its) else {
        return Vec::new();
    };
    // An added item also holds what others set inside it, so the innermost change takes the blame.
    let mut changes: Vec<_> = admission.mutation.changes.iter().collect();
    changes.sort_by_cached_key(|change| Reverse(change.field.to_string().len()));
    let mut reported = BTreeSet::new();
    let mut faults = Vec::new();
    for change in changes {
        let Some(value) = &change.value else { continue };
        let name = change.field.key().unwrap_or(ITEM);
        let fit = (its_type.schema_at(&change.field))
            .and_then(|schema| its_type.fit(schema, name, value));
        if let Err(misfit) = fit
            && reported.insert(misfit.message.clone())
        {
            let message = format!("it sets {}: {}", change.field, misfit.message);
            let fault = Fault::error(misfit.kind, &change.policy, message, misfit.cure);
            faults.push(fault.warning_if(misfit.kind == Kind::UnknownField));
        }
    }
    faults
}

/// What a message calls a list item.
const ITEM: &str = "an item";

struct Type {
    group: &'static str,
    kind: &'static str,
    root: Schema,
}

struct Misfit {
    kind: Kind,
    message: String,
    cure: &'static str,
}

impl Type {
    fn of<K: Resource + JsonSchema>() -> Self {
        let schema = SchemaGenerator::default().into_root_schema_for::<K>();
        Self {
            group: K::GROUP,
            kind: K::KIND,
            root: schema.to_value(),
        }
    }

    fn schema_at(&self, field: &Field) -> Result<&Schema, Misfit> {
        match field.parent() {
            Some(parent) => self.child(self.schema_at(parent)?, field.key()),
            None => Ok(&self.root),
        }
    }

    /// The schema of a key or, with none, of a list item.
    fn child<'a>(&'a self, parent: &'a Schema, key: Option<&str>) -> Result<&'a Schema, Misfit> {
        let child = match (key, parent["properties"].as_object()) {
            (None, _) => &parent["items"],
            (Some(_), None) => &parent["additionalProperties"],
            (Some(key), Some(known)) => known
                .get(key)
                .ok_or_else(|| unknown(key, known.keys().map(String::as_str)))?,
        };
        Ok(match child["$ref"].as_str() {
            Some(reference) => (self.root.pointer(&reference[1..])).unwrap_or(&ANYTHING),
            None => child,
        })
    }

    fn fit(&self, schema: &Schema, name: &str, value: &Value) -> Result<(), Misfit> {
        let wanted = match schema["type"].as_str() {
            Some("boolean") => "a boolean",
            Some("integer" | "number") => "a number",
            Some("string") => "a string",
            Some("array") => "a list",
            Some("object") => "a map",
            _ => return Ok(()),
        };
        match value {
            Value::Null => Ok(()),
            _ if value.kind() != wanted => Err(Misfit {
                kind: Kind::WrongType,
                message: format!(
                    "{name} is {} and has to be {wanted}, so the API server refuses the request",
                    value.kind()
                ),
                cure: "write the right type; in YAML, quotes make a string",
            }),
            Value::List(items) => {
                let each = self.child(schema, None)?;
                items.iter().try_for_each(|item| self.fit(each, ITEM, item))
            }
            Value::Map(entries) => entries.iter().try_for_each(|(key, value)| {
                self.fit(self.child(schema, Some(key.as_str()))?, key.as_str(), value)
            }),
            _ => Ok(()),
        }
    }
}

fn unknown<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> Misfit {
    let hint = did_you_mean(key, known);
    Misfit {
        kind: Kind::UnknownField,
        message: format!("Kubernetes has no field {key:?} there, and drops it{hint}"),
        cure: "mend its name or its place, unless your cluster is newer and has it",
    }
}
