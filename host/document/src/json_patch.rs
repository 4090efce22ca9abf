//! Strict RFC 6902, as edits of a draft.

use crate::footprint::Aspect;
use crate::{
    Draft, EditError, Field, Intent, MAX_FIELD_DEPTH, Step, Text, Value, count_values, pointer,
};

type Applied<T = ()> = Result<T, EditError>;

/// Each `copy` can double the object, so a short patch could otherwise make it of any size.
const MAX_COPIED_BYTES: usize = 8 << 20;
/// Tiny values take far more memory than their text.
const MIN_VALUE_BYTES: usize = 32;

impl Draft {
    /// Applies all of the operations or none. Their pointers start at the given location.
    pub fn json_patch(&mut self, base: &Field, steps: &[Step], operations: &Value) -> Applied {
        let operations = operations
            .as_list()
            .ok_or(EditError::InvalidPatch("a JSON patch has to be a list"))?;
        let (base, []) = self.locate(base, steps) else {
            return Err(EditError::Missing(base.clone()));
        };
        self.atomically(|draft| {
            let mut patcher = Patcher { draft, base };
            operations
                .iter()
                .enumerate()
                .try_for_each(|(index, operation)| {
                    patcher.draft.deadline.check(index)?;
                    patcher.apply(operation).map_err(|cause| {
                        let part = |key| operation.get(key).and_then(Value::as_str).unwrap_or("?");
                        let operation = format!("{} {}", part("op"), part("path"));
                        EditError::InOperation {
                            index,
                            operation,
                            cause: Box::new(cause),
                        }
                    })
                })
        })
    }
}

struct Patcher<'a> {
    draft: &'a mut Draft,
    base: Field,
}

impl Patcher<'_> {
    fn apply(&mut self, operation: &Value) -> Applied {
        let path = pointer(
            operation.get("path"),
            "\"path\" has to be a JSON pointer, such as /spec/replicas",
        )?;
        let from = || {
            pointer(
                operation.get("from"),
                "\"from\" has to be a JSON pointer, such as /spec/replicas",
            )
        };
        let value = || {
            operation
                .get("value")
                .ok_or(EditError::InvalidPatch("\"value\" is missing"))
        };
        match operation.get("op").and_then(Value::as_str) {
            Some("add") => self.add(&path, value()?),
            Some("remove") => {
                let field = self.existing(&path)?;
                self.remove(field)
            }
            Some("replace") => {
                let field = self.existing(&path)?;
                self.draft.write(&field, value()?, Intent::Explicit)
            }
            Some("test") if self.read(&path)?.1 == *value()? => Ok(()),
            Some("test") => Err(EditError::InvalidPatch(
                "the value there is a different one",
            )),
            Some("copy") => self.copy(&from()?, &path),
            Some("move") => self.move_value(&from()?, &path),
            _ => Err(EditError::InvalidPatch(
                "\"op\" has to be add, remove, replace, move, copy or test",
            )),
        }
    }

    fn add(&mut self, path: &[Text], value: &Value) -> Applied {
        let Some((last, parent)) = path.split_last() else {
            return self.draft.write(&self.base, value, Intent::Explicit);
        };
        let parent = self.existing(parent)?;
        match parent.get(&self.draft.root) {
            Some(Value::Map(_)) => {
                self.draft
                    .write(&parent.child(last.clone()), value, Intent::Explicit)
            }
            Some(Value::List(_)) => {
                let index = (last != "-").then(|| index(last)).transpose()?;
                let item = self.draft.insert_item(&parent, index, value)?;
                self.draft
                    .footprint
                    .wrote(item, Aspect::Whole, Intent::Explicit);
                Ok(())
            }
            other => Err(EditError::wrong_kind(
                &parent,
                other.unwrap_or(&Value::Null),
                "a map or a list",
            )),
        }
    }

    fn remove(&mut self, field: Field) -> Applied {
        field
            .remove(&mut self.draft.root)
            .ok_or(EditError::RemovesRoot)?;
        self.draft
            .footprint
            .wrote(field, Aspect::Whole, Intent::Explicit);
        Ok(())
    }

    fn copy(&mut self, from: &[Text], path: &[Text]) -> Applied {
        let (_, value) = self.read(from)?;
        self.count_copy(&value)?;
        self.add(path, &value)
    }

    fn count_copy(&mut self, value: &Value) -> Applied {
        let json = value.to_json();
        self.draft.copied_bytes +=
            (count_values(json.as_bytes()) * MIN_VALUE_BYTES).max(json.len());
        if self.draft.copied_bytes > MAX_COPIED_BYTES {
            return Err(EditError::InvalidPatch(
                "the run has copied more than 8 MiB",
            ));
        }
        Ok(())
    }

    fn move_value(&mut self, from: &[Text], path: &[Text]) -> Applied {
        let (field, value) = self.read(from)?;
        if from == path {
            return Ok(());
        }
        if path.starts_with(from) {
            return Err(EditError::InvalidPatch("a value cannot move into itself"));
        }
        self.count_copy(&value)?;
        self.remove(field)?;
        self.add(path, &value)
    }

    fn read(&mut self, path: &[Text]) -> Applied<(Field, Value)> {
        let field = self.existing(path)?;
        let value = self.draft.read(&field, &[]).cloned().unwrap_or_default();
        Ok((field, value))
    }

    /// The field of a pointer to something that exists.
    fn existing(&mut self, path: &[Text]) -> Applied<Field> {
        if self.base.depth() + path.len() >= MAX_FIELD_DEPTH {
            return Err(EditError::TooDeep);
        }
        let mut field = self.base.clone();
        for token in path {
            let length = field
                .get(&self.draft.root)
                .and_then(Value::as_list)
                .map(|list| list.len());
            let Some(length) = length else {
                field = field.child(token.clone());
                continue;
            };
            let index = index(token)?;
            field = match self.draft.locate(&field, &[Step::Index(index)]) {
                (item, []) => item,
                (list, _) => {
                    return Err(EditError::PastTheEnd {
                        list,
                        index,
                        length,
                    });
                }
            };
        }
        // Whatever the operation then does, it fails once this is gone and may pass once it is there.
        let first_missing = field
            .ancestors()
            .take_while(|field| field.get(&self.draft.root).is_none())
            .last();
        self.draft
            .footprint
            .touched(first_missing.unwrap_or(&field).clone(), Aspect::Kind);
        first_missing.map_or(Ok(field.clone()), |missing| {
            Err(EditError::Missing(missing.clone()))
        })
    }
}

fn pointer(text: Option<&Value>, problem: &'static str) -> Applied<Vec<Text>> {
    let text = text
        .and_then(Value::as_str)
        .filter(|text| text.is_empty() || text.starts_with('/'));
    let has_valid_escapes = |text: &&str| {
        text.split('~')
            .skip(1)
            .all(|rest| rest.starts_with(['0', '1']))
    };
    let text = text
        .filter(has_valid_escapes)
        .ok_or(EditError::InvalidPatch(problem))?;
    Ok(pointer::tokens(text).map(Text::from).collect())
}

fn index(token: &str) -> Applied<usize> {
    let is_canonical = token == "0" || token.starts_with(|first| matches!(first, '1'..='9'));
    token
        .parse()
        .ok()
        .filter(|_| is_canonical)
        .ok_or(EditError::InvalidPatch("a list needs an index such as 0"))
}
