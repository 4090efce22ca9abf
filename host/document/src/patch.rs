//! The RFC 6902 patch between two values.

use std::fmt::Write;

use crate::adopt::is_unchanged;
use crate::change::{Pairing, for_each_difference};
use crate::pointer::push_escaped;
use crate::write::write_string;
use crate::{Draft, EditError, Field, List, MAX_FIELD_DEPTH, Value};

/// Operations that a strict applier accepts: only `add`, `remove` and `replace`, with every parent
/// in place and every index exact.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    operations: Vec<Operation>,
}

#[derive(Clone, Debug, PartialEq)]
struct Operation {
    name: &'static str,
    pointer: String,
    value: Option<Value>,
}

impl Patch {
    /// It is right for any two values. It is smallest when `after` was made by editing `before`,
    /// and then takes time only for what was edited.
    pub fn between(before: &Value, after: &Value) -> Self {
        let mut differ = Differ::default();
        differ.compare(Some(before), Some(after));
        Self {
            operations: differ.operations,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }

    pub fn to_json(&self) -> String {
        let mut json = String::with_capacity(self.operations.len() * 128 + 2);
        json.push('[');
        for (
            index,
            Operation {
                name,
                pointer,
                value,
            },
        ) in self.operations.iter().enumerate()
        {
            json.extend([
                if index == 0 { "" } else { "," },
                "{\"op\":\"",
                name,
                "\",\"path\":",
            ]);
            write_string(pointer, &mut json);
            if let Some(value) = value {
                json.push_str(",\"value\":");
                value.write_json(&mut json);
            }
            json.push('}');
        }
        json + "]"
    }

    pub fn apply(&self, target: &Value) -> Result<Value, EditError> {
        let operations = Value::parse(&self.to_json()).map_err(|_| EditError::TooDeep)?;
        let mut draft = Draft::new(target.clone(), target.clone());
        draft.json_patch(&Field::default(), &[], &operations)?;
        Ok(draft.finish().0)
    }
}

#[derive(Default)]
struct Differ {
    operations: Vec<Operation>,
    pointer: String,
    depth: usize,
}

impl Differ {
    fn compare(&mut self, before: Option<&Value>, after: Option<&Value>) {
        let can_descend = self.depth + 1 < MAX_FIELD_DEPTH;
        match (before, after) {
            (Some(old), Some(new)) if is_unchanged(old, new) => {}
            (Some(Value::Map(old)), Some(Value::Map(new))) if can_descend => {
                for_each_difference(Some(old), Some(new), |key, old, new| {
                    self.within(|pointer| push_escaped(key, pointer), old, new);
                });
            }
            (Some(Value::List(old)), Some(Value::List(new))) if can_descend => {
                self.compare_lists(old, new)
            }
            _ if before == after => {}
            (None, _) => self.emit("add", after),
            (_, None) => self.emit("remove", None),
            _ => self.emit("replace", after),
        }
    }

    fn compare_lists(&mut self, old: &List, new: &List) {
        let pairing = Pairing::by_id(old.items(), new.items());
        let removed = pairing.removed();
        let is_all_new = !old.is_empty() && removed.len() == old.len();
        if is_all_new || !pairing.keeps_order() {
            let (old, new) = (Value::List(old.clone()), Value::List(new.clone()));
            if old != new {
                self.emit("replace", Some(&new));
            }
            return;
        }
        // Of two equal items, one that was removed and added again may have come back as a new one.
        if !removed.is_empty() && old.len() == new.len() && old.iter().eq(new.iter()) {
            return;
        }
        let index_token = |index: usize| {
            move |pointer: &mut String| write!(pointer, "{index}").unwrap_or_default()
        };
        // From the back, so that each removal leaves the earlier indexes as they were.
        for index in removed.into_iter().rev() {
            self.within(index_token(index), old.get(index), None);
        }
        for index in 0..new.len() {
            self.within(
                index_token(index),
                pairing
                    .earlier(index)
                    .and_then(|position| old.get(position)),
                new.get(index),
            );
        }
    }

    fn within(
        &mut self,
        push_token: impl FnOnce(&mut String),
        before: Option<&Value>,
        after: Option<&Value>,
    ) {
        let length = self.pointer.len();
        self.pointer.push('/');
        push_token(&mut self.pointer);
        self.depth += 1;
        self.compare(before, after);
        self.depth -= 1;
        self.pointer.truncate(length);
    }

    fn emit(&mut self, name: &'static str, value: Option<&Value>) {
        self.operations.push(Operation {
            name,
            pointer: self.pointer.clone(),
            value: value.cloned(),
        });
    }
}
