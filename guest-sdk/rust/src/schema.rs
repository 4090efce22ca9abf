//! The JSON Schema of a policy's settings.

use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

/// The schema of `T`, in one piece, with every struct closed to unknown keys: a misspelt setting
/// must not pass for an absent one.
pub(crate) fn settings_schema<T: JsonSchema>() -> Schema {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    close(&mut schema);
    schema
}

fn close(schema: &mut Schema) {
    transform_subschemas(&mut close, schema);
    if schema.get("properties").is_none() || schema.get("additionalProperties").is_some() {
        return;
    }
    // A flattened enum shares its map with the struct around it, so only the whole can be closed.
    let keyword = match schema.as_object_mut().is_some_and(reopen_branches) {
        true => "unevaluatedProperties",
        false => "additionalProperties",
    };
    schema.insert(keyword.into(), false.into());
}

/// Whether there were any branches.
fn reopen_branches(schema: &mut serde_json::Map<String, Value>) -> bool {
    let branches = schema
        .iter_mut()
        .filter(|(keyword, _)| ["oneOf", "anyOf", "allOf"].contains(&keyword.as_str()))
        .filter_map(|(_, branches)| branches.as_array_mut())
        .flatten()
        .filter_map(Value::as_object_mut);
    let mut found = false;
    for branch in branches {
        branch.retain(|keyword, value| keyword != "additionalProperties" || *value != false);
        reopen_branches(branch);
        found = true;
    }
    found
}

#[cfg(test)]
#[expect(dead_code, reason = "only the schemas of these types are used")]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::Cel;

    #[derive(JsonSchema)]
    struct Settings {
        rewrites: Vec<Rewrite>,
        labels: BTreeMap<String, String>,
        /// When to act.
        when: Option<Cel>,
    }

    #[derive(JsonSchema)]
    struct Rewrite {
        from: String,
    }

    #[derive(JsonSchema)]
    struct Flattened {
        name: String,
        #[serde(flatten)]
        source: Source,
    }

    #[derive(JsonSchema)]
    enum Source {
        Value(String),
        Field(String),
    }

    #[test]
    fn structs_refuse_unknown_keys_at_every_depth_while_maps_stay_open() {
        let schema = settings_schema::<Settings>().to_value();
        let properties = &schema["properties"];
        assert_eq!(schema["additionalProperties"], false);
        assert_eq!(
            properties["rewrites"]["items"]["additionalProperties"],
            false
        );
        assert_eq!(
            properties["labels"]["additionalProperties"]["type"],
            "string"
        );
    }

    #[test]
    fn an_expression_is_marked_for_the_host_and_keeps_its_description() {
        let schema = settings_schema::<Settings>().to_value();
        assert_eq!(schema["properties"]["when"]["format"], "cel");
        assert_eq!(schema["properties"]["when"]["description"], "When to act.");
    }

    #[test]
    fn a_flattened_enum_is_closed_together_with_its_struct() {
        let schema = settings_schema::<Flattened>().to_value();
        assert_eq!(schema["unevaluatedProperties"], false);
        assert_eq!(schema.get("additionalProperties"), None);
        assert_eq!(schema["oneOf"][0].get("additionalProperties"), None);
    }
}
