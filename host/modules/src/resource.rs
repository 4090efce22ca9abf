//! Tells wasmit's resources from the other documents of a folder, and reads them strictly.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use wasmit_admission::SpecError;
use wasmit_admission::object::{metadata, text_at};
use wasmit_api::{WasmPolicyExceptionSpec, WasmPolicySpec};
use wasmit_document::Value;

use crate::blank::blank_limit;
use crate::pointer::{pointer_of, pointer_to};
use crate::schema::Schema;
use crate::spelling::hint;

const GROUP: &str = "wasmit.dev";
const API_VERSION: &str = "wasmit.dev/v1alpha1";
const POLICY: &str = "WasmPolicy";
const EXCEPTION: &str = "WasmPolicyException";
const SUITE: &str = "TestSuite";

const TOP_FIELDS: &[&str] = &["apiVersion", "kind", "metadata", "spec", "status"];
const METADATA_FIELDS: &[&str] = &[
    "name",
    "namespace",
    "labels",
    "annotations",
    "finalizers",
    "ownerReferences",
    "generateName",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
];

/// A `WasmPolicy` or a `WasmPolicyException`, as far as it could be read.
pub(crate) struct Resource {
    pub name: String,
    pub spec: Spec,
    pub faults: Vec<SpecError>,
}

/// None inside where the spec is at fault.
pub(crate) enum Spec {
    Policy(Option<WasmPolicySpec>),
    Exception(Option<WasmPolicyExceptionSpec>),
}

impl Resource {
    /// None for a document that is plainly something else. One that is nearly wasmit's is an
    /// error, since passing over it would switch a policy off without a word.
    pub(crate) fn read(manifest: &Value) -> Result<Option<Self>, SpecError> {
        let (api_version, kind) = (
            text_at(manifest, &["apiVersion"]),
            text_at(manifest, &["kind"]),
        );
        let group = api_version.split('/').next().unwrap_or_default();
        let is_ours = group.to_lowercase().starts_with("wasmit")
            || is_near(group, GROUP)
            || is_near(kind, POLICY)
            || is_near(kind, EXCEPTION);
        if !is_ours || kind == SUITE {
            return Ok(None);
        }
        let mut faults = check_envelope(manifest);
        if api_version != API_VERSION {
            faults.push(SpecError::new(
                "/apiVersion",
                format!("expected {API_VERSION:?}, found {api_version:?}"),
            ));
        }
        let spec = match kind {
            POLICY => Spec::Policy(read_spec(manifest, &mut faults)),
            EXCEPTION => {
                faults.extend(blank_limit(manifest));
                Spec::Exception(read_spec(manifest, &mut faults))
            }
            _ => {
                return Err(SpecError::new(
                    "/kind",
                    format!("unknown kind {kind:?}{}", hint(kind, &[POLICY, EXCEPTION])),
                ));
            }
        };
        Ok(Some(Self {
            name: metadata(manifest, "name").to_owned(),
            spec,
            faults,
        }))
    }
}

fn is_near(written: &str, name: &str) -> bool {
    strsim::osa_distance(&written.to_lowercase(), &name.to_lowercase()) <= 2
}

/// Everything outside the spec. A field that is indented wrongly ends up here.
fn check_envelope(manifest: &Value) -> Vec<SpecError> {
    let mut faults = Vec::new();
    for (pointer, map, known) in [
        ("", Some(manifest), TOP_FIELDS),
        ("/metadata", manifest.get("metadata"), METADATA_FIELDS),
    ] {
        let keys = map
            .and_then(Value::as_map)
            .into_iter()
            .flat_map(|map| map.iter())
            .map(|(key, _)| key.as_str());
        for key in keys.filter(|key| !known.contains(key)) {
            faults.push(SpecError::new(
                pointer_to(pointer, key),
                format!("unknown field{}", hint(key, known)),
            ));
        }
    }
    if !is_dns_subdomain(metadata(manifest, "name")) {
        let message = "expected a name of up to 253 lower-case letters, digits, '-' and '.', such as team-label";
        faults.push(SpecError::new("/metadata/name", message));
    }
    if !metadata(manifest, "namespace").is_empty() {
        let message =
            "this kind is cluster-scoped; to confine it to a namespace, use spec.match.namespaces";
        faults.push(SpecError::new("/metadata/namespace", message));
    }
    faults
}

fn is_dns_subdomain(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

fn read_spec<T: DeserializeOwned + JsonSchema>(
    manifest: &Value,
    faults: &mut Vec<SpecError>,
) -> Option<T> {
    let spec = manifest
        .get("spec")
        .filter(|spec| !matches!(spec, Value::Null));
    let spec = serde_json::from_str(&spec.map_or_else(|| "{}".to_owned(), Value::to_json));
    let spec = spec
        .map_err(|error| vec![SpecError::new("/spec", error)])
        .and_then(|mut spec| {
            drop_empty_fields(&mut spec);
            serde_path_to_error::deserialize(&spec).map_err(|error| {
                // Serde stops at the first fault. The type's schema finds them all, and costs more.
                let schema = Schema::built_in(schemars::schema_for!(T).to_value())
                    .expect("a derived schema is valid");
                schema.check(&spec, "/spec").err().unwrap_or_else(|| {
                    let pointer = format!("/spec{}", pointer_of(error.path()));
                    vec![SpecError::new(pointer, error.inner())]
                })
            })
        });
    spec.map_err(|errors| faults.extend(errors)).ok()
}

/// A field with nothing after its colon is absent, as it is to the API server. What `null` means
/// among the settings is up to the module, and among labels it is a mistake.
fn drop_empty_fields(value: &mut serde_json::Value) {
    if let Some(items) = value.as_array_mut() {
        items.iter_mut().for_each(drop_empty_fields);
    } else if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
        let structured = fields
            .iter_mut()
            .filter(|(name, _)| !matches!(name.as_str(), "settings" | "matchLabels"));
        structured.for_each(|(_, field)| drop_empty_fields(field));
    }
}
