//! The CustomResourceDefinitions.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use kube::CustomResourceExt;

use crate::{WasmPolicy, WasmPolicyException};

/// The definitions to install. Unlike `WasmPolicy::crd()` they keep unknown fields, so that wasmit
/// can refuse a misspelt selector where the API server would drop it and widen the policy.
pub fn crds() -> [CustomResourceDefinition; 2] {
    [WasmPolicy::crd(), WasmPolicyException::crd()].map(|mut definition| {
        (definition.spec.versions.iter_mut())
            .filter_map(|version| version.schema.as_mut()?.open_api_v3_schema.as_mut())
            .for_each(keep_unknown_fields);
        definition
    })
}

fn keep_unknown_fields(schema: &mut JSONSchemaProps) {
    let is_map = matches!(
        schema.additional_properties,
        Some(JSONSchemaPropsOrBool::Schema(_))
    );
    if schema.type_.as_deref() == Some("object") && !is_map {
        schema.additional_properties = None;
        schema.x_kubernetes_preserve_unknown_fields = Some(true);
    }
    if let Some(JSONSchemaPropsOrArray::Schema(items)) = &mut schema.items {
        keep_unknown_fields(items);
    }
    (schema.properties.iter_mut())
        .flat_map(|properties| properties.values_mut())
        .for_each(keep_unknown_fields);
}
