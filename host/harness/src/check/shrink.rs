//! Cuts an object down to what a fault needs.

use std::time::{Duration, Instant};

use wasmit_document::{Map, Value};

use super::examine::Examiner;
use super::{Fault, Scenario};

/// A policy that runs into its timeout would make every attempt slow.
const PATIENCE: Duration = Duration::from_secs(5);

/// Without these it would no longer look like an object of its kind.
const ESSENTIAL: [&str; 10] = [
    "apiVersion",
    "kind",
    "name",
    "generateName",
    "spec",
    "jobTemplate",
    "template",
    "containers",
    "image",
    "mountPath",
];

pub(super) async fn shrink(
    examiner: &Examiner,
    scenario: Scenario,
    mut fault: Fault,
    object: &Value,
) -> (Fault, Value) {
    let started = Instant::now();
    let mut smallest = object.clone();
    // Removals are numbered outer first, so after a success the same number is the next to try.
    let mut number = 0;
    while let Some(candidate) =
        without_part(&smallest, "", &mut { number }).filter(|_| started.elapsed() < PATIENCE)
    {
        let faults = match examiner.admit(scenario, &candidate).await {
            Ok(Some(admission)) => examiner.faults(scenario, &admission).await,
            _ => Vec::new(),
        };
        match faults.into_iter().find(|found| found.covers(&fault)) {
            Some(found) => (fault, smallest) = (found, candidate),
            None => number += 1,
        }
    }
    (fault, smallest)
}

/// The value less one of its removable parts, after skipping `skip` of them. `key` is its own key.
fn without_part(value: &Value, key: &str, skip: &mut usize) -> Option<Value> {
    let parts: Vec<(&str, &Value)> = match value {
        Value::Map(map) => map.iter().map(|(key, part)| (key.as_str(), part)).collect(),
        Value::List(list) => list.iter().map(|item| ("", item)).collect(),
        _ => return None,
    };
    let is_last_container = key == "containers" && parts.len() == 1;
    let (index, replacement) = parts.iter().enumerate().find_map(|(index, &(key, part))| {
        let names_the_object = key == "metadata" && value.get("kind").is_some();
        if !ESSENTIAL.contains(&key) && !is_last_container && !names_the_object {
            let Some(fewer) = skip.checked_sub(1) else {
                return Some((index, None));
            };
            *skip = fewer;
        }
        Some((index, Some(without_part(part, key, skip)?)))
    })?;
    let kept = parts
        .iter()
        .enumerate()
        .filter_map(|(position, &(key, part))| {
            Some((
                key.into(),
                if position == index {
                    replacement.clone()?
                } else {
                    part.clone()
                },
            ))
        });
    Some(match value {
        Value::Map(_) => Value::Map(kept.collect::<Map>()),
        _ => Value::List(kept.map(|(_, item)| item).collect()),
    })
}
