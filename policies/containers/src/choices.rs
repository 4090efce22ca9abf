//! Merging around the maps that hold one choice, such as a probe with its one handler. Merged key
//! by key they could end up with two, which the API server rejects.

use std::borrow::Cow;

use builtin_common::Fields;
use wasmit_sdk::prelude::*;

use crate::fit::mentions;

const HANDLERS: &[&str] = &["exec", "grpc", "httpGet", "sleep", "tcpSocket"];
const PROFILE: &[&str] = &["localhostProfile", "type"];

struct Choice {
    /// The map is the field `outer`, or is under `inner` in it.
    outer: String,
    inner: Option<&'static str>,
    /// The keys that make the choice.
    keys: &'static [&'static str],
    value: Fields,
}

/// Merges, and removes what is left of any choice that the fields make anew.
pub fn merge(target: &Path, fields: &Fields) -> Result<()> {
    if fields.is_empty() {
        return Ok(());
    }
    target.merge(fields)?;
    for choice in Choice::all_in(fields)? {
        for rival in choice
            .keys
            .iter()
            .filter(|key| !choice.value.contains_key(key))
        {
            choice.path(target).key(rival).remove()?;
        }
    }
    Ok(())
}

/// Merges where unset, with each choice as one value.
pub fn merge_if_unset(target: &Path, mut fields: Cow<Fields>) -> Result<()> {
    for choice in Choice::all_in(&fields)? {
        choice.path(target).set_if_unset(&choice.value)?;
        match choice.inner {
            Some(inner) => fields
                .to_mut()
                .retain_within(&choice.outer, |key| key != inner)?,
            None => fields.to_mut().retain(|key| key != choice.outer),
        }
    }
    match fields.is_empty() {
        true => Ok(()),
        false => target.merge_if_unset(&fields),
    }
}

impl Choice {
    fn all_in(fields: &Fields) -> Result<Vec<Self>> {
        let mut choices = Vec::new();
        for (outer, json) in fields.iter() {
            let (inners, keys): (&[_], _) = match outer {
                "livenessProbe" | "readinessProbe" | "startupProbe" => (&[None], HANDLERS),
                "lifecycle" => (&[Some("postStart"), Some("preStop")], HANDLERS),
                "securityContext" if mentions(json, "Profile") => {
                    (&[Some("appArmorProfile"), Some("seccompProfile")], PROFILE)
                }
                _ => continue,
            };
            let map: Fields = json.parse()?;
            for &inner in inners {
                let value = match inner {
                    Some(inner) => map
                        .get(inner)
                        .map(Json::parse)
                        .transpose()?
                        .unwrap_or_default(),
                    None => map.clone(),
                };
                if keys.iter().any(|key| value.contains_key(key)) {
                    choices.push(Self {
                        outer: outer.into(),
                        inner,
                        keys,
                        value,
                    });
                }
            }
        }
        Ok(choices)
    }

    fn path(&self, target: &Path) -> Path {
        target.at(std::iter::once(self.outer.as_str()).chain(self.inner))
    }
}
