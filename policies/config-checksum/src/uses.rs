//! Which ConfigMaps a pod uses.

use std::collections::BTreeMap;

use wasmit_sdk::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Optional,
    Required,
}

/// An item of any of the lists that can name a ConfigMap, or its `valueFrom` or `projected`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    #[serde(alias = "configMapRef", alias = "configMapKeyRef")]
    config_map: Option<Reference>,
    #[serde(alias = "projected")]
    value_from: Option<Box<Source>>,
    sources: Option<Vec<Source>>,
}

#[derive(Deserialize)]
struct Reference {
    name: Option<String>,
    optional: Option<bool>,
}

/// Those in volumes, projected volumes, `env` and `envFrom`, by name.
pub fn config_maps(spec: &Path, containers: &[Container]) -> Result<BTreeMap<String, Need>> {
    let environments = containers
        .iter()
        .flat_map(|container| [container.key("env"), container.key("envFrom")]);
    let mut pending: Vec<Source> = Vec::new();
    for list in environments.chain([spec.key("volumes")]) {
        pending.extend(list.get::<Vec<Source>>()?.unwrap_or_default());
    }
    let mut used = BTreeMap::new();
    while let Some(source) = pending.pop() {
        pending.extend(source.value_from.map(|inner| *inner));
        pending.extend(source.sources.unwrap_or_default());
        if let Some(Reference {
            name: Some(name),
            optional,
        }) = source.config_map
        {
            let need = if optional == Some(true) {
                Need::Optional
            } else {
                Need::Required
            };
            used.entry(name)
                .and_modify(|known: &mut Need| *known = need.max(*known))
                .or_insert(need);
        }
    }
    Ok(used)
}
