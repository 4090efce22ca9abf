//! Documents, paths and edits from a small vocabulary, so that they meet often.

use arbitrary::Unstructured;
use serde_json::{Value as Json, json};
use wasmit_document::{Draft, EditError, Field, Intent, Step, Value};

use crate::parsed;

/// Words that merging gives a meaning to, and some that need escapes. None is a quantity, whose
/// equality the other libraries do not know.
const WORDS: [&str; 18] = [
    "a",
    "b",
    "name",
    "value",
    "env",
    "args",
    "ports",
    "port",
    "protocol",
    "TCP",
    "volumeMounts",
    "mountPath",
    "a/b",
    "~1",
    "",
    "0",
    "-",
    "é\"\n",
];

/// Once the bytes are used up, every choice is the first.
pub struct Choices<'a>(Unstructured<'a>);

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn up_to(&mut self, most: usize) -> usize {
        self.0.int_in_range(0..=most).unwrap_or(0)
    }

    pub fn word(&mut self) -> &'static str {
        WORDS[self.up_to(WORDS.len() - 1)]
    }

    pub fn value(&mut self, depth: usize) -> Json {
        match self.up_to(if depth == 0 { 3 } else { 7 }) {
            0 => json!(self.word()),
            1 => json!(self.up_to(2)),
            2 => json!(self.up_to(1) == 1),
            3 => Json::Null,
            4 | 5 => (0..self.up_to(4)).map(|_| self.value(depth - 1)).collect(),
            _ => self.object(depth),
        }
    }

    pub fn object(&mut self, depth: usize) -> Json {
        let entries = (0..self.up_to(4)).map(|_| (self.word(), self.value(depth - 1)));
        entries.collect()
    }

    /// Mostly steps that exist, and then perhaps some that do not.
    pub fn path(&mut self, root: &Value) -> Vec<Step> {
        let mut steps = Vec::new();
        for _ in 0..self.up_to(5) {
            let step = match (Step::follow(root, &steps), self.up_to(7)) {
                (Some(Value::List(list)), ..=4) => Step::Index(self.up_to(list.len())),
                (Some(Value::Map(map)), ..=4) if !map.is_empty() => {
                    let entry = map.iter().nth(self.up_to(map.len() - 1));
                    Step::Key(entry.expect("it is in range").0.clone())
                }
                (_, 6) => Step::Index(self.up_to(2)),
                (_, 7) => Step::Item(parsed(&json!({self.word(): self.value(0)}))),
                _ => Step::Key(self.word().into()),
            };
            steps.push(step);
        }
        steps
    }

    pub fn edit(&mut self, draft: &mut Draft) -> Result<(), EditError> {
        let (top, steps) = (Field::default(), self.path(draft.unrecorded()));
        let value = parsed(&self.value(3));
        match self.up_to(7) {
            0 => draft.set(&top, &steps, &value),
            1 => draft.set_if_unset(&top, &steps, &value),
            2 => draft.remove(&top, &steps),
            3 => draft.insert(&top, &steps, self.up_to(3).checked_sub(1), &value),
            4 => draft.merge(&top, &steps, &value, Intent::Explicit),
            5 => draft.merge(&top, &steps, &value, Intent::Default),
            6 => draft.apply_difference(&top, &steps, &parsed(&self.value(3)), &value),
            _ => match Step::follow(draft.unrecorded(), &steps).and_then(Value::as_list) {
                Some(list) => {
                    let reversed = Value::List(list.iter().rev().cloned().collect());
                    draft.set(&top, &steps, &reversed)
                }
                None => Ok(()),
            },
        }
    }
}
