//! The CustomResourceDefinitions.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use kube::CustomResourceExt;

use crate::{WasmPolicy, WasmPolicyException};

/// The definitions to install. Unlike `WasmPolicy::crd()` they keep unknown fields, so that wasmit
/// can refuse a misspelt selector where the API server would drop it and widen the policy. For the
/// same reason they keep a `null` in an exception's match.
pub fn crds() -> [CustomResourceDefinition; 2] {
    let (mut policy, mut exception) = (WasmPolicy::crd(), WasmPolicyException::crd());
    (schemas(&mut policy).chain(schemas(&mut exception))).for_each(keep_unknown_fields);
    schemas(&mut exception)
        .filter_map(|schema| property(property(schema, "spec")?, "match"))
        .for_each(keep_null);
    [policy, exception]
}

fn schemas(
    definition: &mut CustomResourceDefinition,
) -> impl Iterator<Item = &mut JSONSchemaProps> {
    (definition.spec.versions.iter_mut())
        .filter_map(|version| version.schema.as_mut()?.open_api_v3_schema.as_mut())
}

fn property<'a>(schema: &'a mut JSONSchemaProps, name: &str) -> Option<&'a mut JSONSchemaProps> {
    schema.properties.as_mut()?.get_mut(name)
}

/// In a field and the optional ones below it. The API server refuses a null item or required field.
fn keep_null(field: &mut JSONSchemaProps) {
    field.nullable = Some(true);
    if let Some(JSONSchemaPropsOrBool::Schema(values)) = &mut field.additional_properties {
        keep_null(values);
    }
    let object = match &mut field.items {
        Some(JSONSchemaPropsOrArray::Schema(item)) => item,
        _ => field,
    };
    (object.properties.iter_mut().flatten())
        .filter(|(name, _)| !object.required.iter().flatten().any(|it| it == *name))
        .for_each(|(_, optional)| keep_null(optional));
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
