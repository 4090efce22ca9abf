//! `builtin:config-checksum`: a changed ConfigMap changes the pod template that uses it.

mod uses;

use std::collections::BTreeMap;

use builtin_common::matches_any;
use sha2::{Digest, Sha256};
use wasmit_sdk::prelude::*;
use wasmit_sdk::{cluster, serde_json};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ConfigChecksum {
    /// The annotation of the pod template that holds the checksum.
    #[serde(default = "usual_annotation")]
    annotation: String,
    /// Names of ConfigMaps to leave out; `*` is a wildcard.
    #[serde(default)]
    exclude_config_maps: Vec<String>,
}

fn usual_annotation() -> String {
    "wasmit.dev/config-checksum".into()
}

impl Policy for ConfigChecksum {
    const RULES: &[Rule] = &[Rule::new(
        "apps",
        "v1",
        &["daemonsets", "deployments", "statefulsets"],
    )];

    fn mutate(&self) -> Result<Verdict> {
        let Some(template) = object().pod_template() else {
            return Ok(Verdict::Allow);
        };
        let mut used = uses::config_maps(&template.key("spec"), &object().containers())?;
        used.retain(|name, _| !matches_any(&self.exclude_config_maps, name));
        let stamp = template.at(["metadata", "annotations", &self.annotation]);
        match used.is_empty() {
            true => stamp.remove()?,
            false => stamp.set(&checksum(&used)?)?,
        }
        Ok(Verdict::Allow)
    }
}

fn checksum(used: &BTreeMap<String, uses::Need>) -> Result<String> {
    let namespace = request().key("namespace").text();
    let mut hash = Sha256::new();
    for (name, need) in used {
        // Sorted, and empty for unset, so that the checksum depends on the data alone.
        let mut contents: [BTreeMap<String, String>; 2] = Default::default();
        match cluster::find("", "configmaps", namespace.as_deref(), name)? {
            Some(found) => {
                for (key, content) in ["data", "binaryData"].into_iter().zip(&mut contents) {
                    *content = found.key(key).get()?.unwrap_or_default();
                }
            }
            None if *need == uses::Need::Required => {
                warn(&format!(
                    "ConfigMap {name:?} was not found, so the checksum counts it as empty"
                ));
            }
            None => {}
        }
        hash.update(serde_json::to_vec(&(name, contents))?);
    }
    Ok(hash
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect())
}

export!(ConfigChecksum: mutate);
