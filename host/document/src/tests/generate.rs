//! Random documents and edits, from a small vocabulary so that they meet often.

use fastrand::Rng;
use serde_json::json;

use super::top;
use crate::{Draft, EditError, Intent, Step, Value};

const KEYS: [&str; 12] = [
    "name",
    "a",
    "b",
    "env",
    "args",
    "volumeMounts",
    "mountPath",
    "a/b",
    "~0",
    "",
    "0",
    "é\"\n",
];

pub fn value(rng: &mut Rng, depth: usize) -> serde_json::Value {
    match rng.usize(..if depth == 0 { 6 } else { 12 }) {
        0 => json!(null),
        1 => json!(rng.bool()),
        2 => json!(rng.i8(0..3)),
        3 => json!(rng.choice([u64::MAX, (1 << 53) + 1]).unwrap()),
        4 | 5 => json!(rng.choice(KEYS).unwrap()),
        6..=8 => (0..rng.usize(..5)).map(|_| value(rng, depth - 1)).collect(),
        _ => object(rng, depth),
    }
}

pub fn object(rng: &mut Rng, depth: usize) -> serde_json::Value {
    let entries =
        (0..rng.usize(..6)).map(|_| (rng.choice(KEYS).unwrap().to_owned(), value(rng, depth - 1)));
    serde_json::Value::Object(entries.collect())
}

/// Mostly steps that exist, and then perhaps some that do not.
pub fn path(rng: &mut Rng, root: &Value) -> Vec<Step> {
    let mut steps = Vec::new();
    while steps.is_empty() || rng.u8(..4) > 0 {
        steps.push(match Step::follow(root, &steps) {
            Some(Value::List(list)) if rng.u8(..4) > 0 => Step::Index(rng.usize(..=list.len())),
            Some(Value::List(_)) => Step::Item(Value::from(&json!({"name": rng.choice(KEYS)}))),
            Some(Value::Map(map)) if !map.is_empty() && rng.u8(..4) > 0 => {
                Step::Key(rng.choice(map.iter()).unwrap().0.clone())
            }
            Some(Value::Map(_) | Value::Null) | None => Step::Key(rng.choice(KEYS).unwrap().into()),
            Some(_) => break,
        });
    }
    steps
}

pub fn edit(rng: &mut Rng, draft: &mut Draft) -> Result<(), EditError> {
    let steps = path(rng, draft.unrecorded());
    let new = Value::from(&value(rng, 2));
    match rng.u8(..8) {
        0 => draft.set(&top(), &steps, &new),
        1 => draft.set_if_unset(&top(), &steps, &new),
        2 => draft.remove(&top(), &steps),
        3 => draft.insert(&top(), &steps, rng.bool().then(|| rng.usize(..3)), &new),
        4 => draft.merge(&top(), &steps, &new, Intent::Explicit),
        5 => draft.merge(&top(), &steps, &new, Intent::Default),
        6 => {
            let old = Step::follow(draft.unrecorded(), &steps)
                .cloned()
                .unwrap_or_default();
            draft.apply_difference(&top(), &steps, &old, &new)
        }
        _ => match Step::follow(draft.unrecorded(), &steps) {
            Some(Value::List(list)) => {
                let mut items: Vec<_> = list.iter().cloned().collect();
                rng.shuffle(&mut items);
                draft.set(&top(), &steps, &Value::List(items.into_iter().collect()))
            }
            _ => Ok(()),
        },
    }
}
