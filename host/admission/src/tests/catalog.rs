//! Mutators of the kinds that clusters really run.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::json;

use super::support::{ALLOW, Json, Plan, at, mutator};
use crate::{Edit, Origin};

pub const MIRROR: &str = "mirror/";
pub const OPTIONS: &str = r#"env.{"name":"OPTIONS"}.value"#;

pub fn container_default(name: &str, field: &'static str, value: Json) -> Plan {
    mutator(name, move |guest| {
        for path in guest.in_containers(field) {
            guest.default(&path, value.clone())?;
        }
        ALLOW
    })
}

pub fn container_forced(name: &str, field: &'static str, value: Json) -> Plan {
    mutator(name, move |guest| {
        for path in guest.in_containers(field) {
            guest.set(&path, value.clone())?;
        }
        ALLOW
    })
}

/// Sets `target` of every container from its `source`, where `compute` gives a value.
fn container_function(
    name: &str,
    source: &'static str,
    target: &'static str,
    compute: impl Fn(Json) -> Option<Json> + Send + Sync + 'static,
) -> Plan {
    mutator(name, move |guest| {
        for (source, target) in guest
            .in_containers(source)
            .into_iter()
            .zip(guest.in_containers(target))
        {
            if let Some(value) = compute(guest.get(&source)) {
                guest.set(&target, value)?;
            }
        }
        ALLOW
    })
}

pub fn remover(name: &str, field: &'static str) -> Plan {
    mutator(name, move |guest| guest.edit(&at(field), Edit::Remove))
}

pub fn sidecar_if_absent(
    name: &str,
    list: &'static str,
    container: &'static str,
    index: Option<u32>,
) -> Plan {
    mutator(name, move |guest| {
        if guest
            .0
            .containers(Origin::Object)?
            .iter()
            .any(|existing| existing.name == container)
        {
            return ALLOW;
        }
        let item = json!({"name": container, "image": container}).to_string();
        guest.edit(
            &at(list),
            index.map_or(Edit::Append(&item), |index| Edit::Insert(index, &item)),
        )
    })
}

pub fn declared_sidecar(name: &str) -> Plan {
    mutator(name, |guest| {
        guest.merge(
            &at("spec.containers"),
            json!([{"name": "logger", "image": "logger"}]),
        )
    })
}

pub fn registry_rewrite(name: &str) -> Plan {
    container_function(name, "image", "image", |image| {
        image
            .as_str()
            .filter(|image| !image.starts_with(MIRROR))
            .map(|image| json!(format!("{MIRROR}{image}")))
    })
}

pub fn double_limit(name: &str) -> Plan {
    container_function(
        name,
        "resources.requests.cpu",
        "resources.limits.cpu",
        |request| Some(json!(request.as_u64()? * 2)),
    )
}

pub fn clamp(name: &str, field: &'static str, most: u64) -> Plan {
    container_function(name, field, field, move |value| {
        (value.as_u64()? > most).then_some(json!(most))
    })
}

pub fn option_appender(name: &str, option: &'static str) -> Plan {
    container_function(name, OPTIONS, OPTIONS, move |options| {
        let options = options.as_str().unwrap_or_default();
        (!options.contains(option)).then(|| json!(format!("{options}{option}")))
    })
}

pub fn checksum_of(spec: &Json) -> String {
    let (mut spec, mut hasher) = (spec.clone(), DefaultHasher::new());
    spec.sort_all_objects();
    spec.to_string().hash(&mut hasher);
    hasher.finish().to_string()
}

pub fn checksum(name: &str) -> Plan {
    mutator(name, |guest| {
        let spec = guest.get(&at("spec"));
        guest.set(
            &at("metadata.annotations.checksum"),
            json!(checksum_of(&spec)),
        )
    })
}

pub fn blind_sidecar(name: &str) -> Plan {
    mutator(name, |guest| {
        guest.edit(
            &at("spec.containers"),
            Edit::Append(r#"{"name":"blind","image":"blind"}"#),
        )
    })
}

pub fn blind_option_appender(name: &str) -> Plan {
    container_function(name, OPTIONS, OPTIONS, |options| {
        Some(json!(format!(
            "{}-blind",
            options.as_str().unwrap_or_default()
        )))
    })
}

pub fn deny_without_owner(name: &str) -> Plan {
    mutator(name, |guest| {
        guest.set(&at("metadata.labels.reviewed"), json!("yes"))?;
        if guest.get(&at("metadata.labels.owner")).is_null() {
            guest.deny("no owner")
        } else {
            ALLOW
        }
    })
}
