//! An admission request, parsed once at the edge.

use wasmit_api::Operation;
use wasmit_document::{Map, ParseError, Text, Value};

use crate::Outcome;
use crate::defaults::with_defaults_since;

const SHOWN_VALUE_CHARS: usize = 60;

/// Cheap to clone: every part shares the review's text.
#[derive(Clone, Debug)]
pub struct Request {
    pub uid: Text,
    pub operation: Operation,
    /// The group, version and plural name of the resource, as the API server converted it.
    pub group: Text,
    pub version: Text,
    pub resource: Text,
    /// Empty for the resource itself.
    pub sub_resource: Text,
    /// The kind of the object, such as `Scale` for `deployments/scale`.
    pub kind: Text,
    /// Empty for a cluster-scoped object. A Namespace has its own name here.
    pub namespace: Text,
    /// Empty while the API server has yet to generate it.
    pub name: Text,
    pub object: Option<Value>,
    pub old_object: Option<Value>,
    /// Everything but the two objects, as policies see it.
    pub fields: Value,
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidReview {
    #[error("the review is not JSON: {0}")]
    Json(#[from] ParseError),
    #[error("the review's apiVersion is {0}, and only admission.k8s.io/v1 is supported")]
    Version(String),
    #[error("the review's {field} must be {expected}")]
    Field {
        field: &'static str,
        expected: &'static str,
    },
}

impl Request {
    /// Parses the text of an AdmissionReview.
    pub fn parse_review(text: &str) -> Result<Self, InvalidReview> {
        Self::from_review(&Value::parse(text)?)
    }

    pub fn from_review(review: &Value) -> Result<Self, InvalidReview> {
        let version = required(review, "apiVersion", &["apiVersion"])?;
        if version != "admission.k8s.io/v1" {
            return Err(InvalidReview::Version(
                Value::String(version).abridged(SHOWN_VALUE_CHARS),
            ));
        }
        Self::from_value(review.get("request").unwrap_or(&Value::Null))
    }

    /// Reads a bare AdmissionRequest.
    pub fn from_value(request: &Value) -> Result<Self, InvalidReview> {
        let entries = request.as_map().ok_or(invalid("request", "a map"))?;
        let optional = |keys: &[&str]| {
            request
                .at(keys)
                .and_then(Value::as_text)
                .cloned()
                .unwrap_or_default()
        };
        let operation = match &*optional(&["operation"]) {
            "CREATE" => Operation::Create,
            "UPDATE" => Operation::Update,
            "DELETE" => Operation::Delete,
            "CONNECT" => Operation::Connect,
            _ => {
                return Err(invalid(
                    "request.operation",
                    "CREATE, UPDATE, DELETE or CONNECT",
                ));
            }
        };
        let object = object_at(request, "object", "request.object")?;
        if object.is_none() && matches!(operation, Operation::Create | Operation::Update) {
            return Err(invalid("request.object", "a map on CREATE and UPDATE"));
        }
        let mut name = optional(&["name"]);
        if name.is_empty() {
            // Deleting a collection gives each item's name only in the old object.
            name = optional(&["oldObject", "metadata", "name"]);
        }
        let fields = entries
            .iter()
            .filter(|(key, _)| !matches!(key.as_str(), "object" | "oldObject"));
        Ok(Self {
            uid: required(request, "request.uid", &["uid"])?,
            operation,
            group: optional(&["resource", "group"]),
            version: required(
                request,
                "request.resource.version",
                &["resource", "version"],
            )?,
            resource: required(
                request,
                "request.resource.resource",
                &["resource", "resource"],
            )?,
            sub_resource: optional(&["subResource"]),
            kind: required(request, "request.kind.kind", &["kind", "kind"])?,
            namespace: optional(&["namespace"]),
            name,
            object: object.filter(|_| operation != Operation::Delete),
            old_object: object_at(request, "oldObject", "request.oldObject")?,
            fields: Value::Map(
                fields
                    .map(|(key, value)| (key.clone(), value.clone()))
                    .collect::<Map>(),
            ),
        })
    }

    /// The same request with another object, as the validating call sees it after mutation.
    pub fn with_object(&self, object: Option<Value>) -> Self {
        Self {
            object,
            ..self.clone()
        }
    }

    /// A request that a cluster sent, as its validators would get it. The API server gives its
    /// defaults to whatever a webhook adds.
    pub fn after(&self, mutation: &Outcome) -> Self {
        match (&self.object, &mutation.object) {
            (Some(before), Some(after)) if !mutation.patch.is_empty() => {
                self.with_object(Some(with_defaults_since(before, after)))
            }
            _ => self.clone(),
        }
    }

    pub fn is_dry_run(&self) -> bool {
        self.fields.get("dryRun") == Some(&Value::Bool(true))
    }

    pub fn is_secret(&self) -> bool {
        self.is_for("", "secrets")
    }

    pub(crate) fn is_for(&self, group: &str, resource: &str) -> bool {
        self.group == group && self.resource == resource
    }

    /// A value of this request's object for a message: short, and hidden if the object is a Secret.
    pub fn show(&self, value: Option<&Value>) -> String {
        match value {
            None => "removed".to_owned(),
            Some(_) if self.is_secret() => "hidden".to_owned(),
            Some(value) => value.abridged(SHOWN_VALUE_CHARS),
        }
    }
}

fn invalid(field: &'static str, expected: &'static str) -> InvalidReview {
    InvalidReview::Field { field, expected }
}

fn required(value: &Value, field: &'static str, keys: &[&str]) -> Result<Text, InvalidReview> {
    value
        .at(keys)
        .and_then(Value::as_text)
        .cloned()
        .ok_or(invalid(field, "a string"))
}

fn object_at(
    request: &Value,
    key: &str,
    field: &'static str,
) -> Result<Option<Value>, InvalidReview> {
    match request.get(key) {
        None | Some(Value::Null) => Ok(None),
        Some(object @ Value::Map(_)) => Ok(Some(object.clone())),
        Some(_) => Err(invalid(field, "a map or null")),
    }
}
