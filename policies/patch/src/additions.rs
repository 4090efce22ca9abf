//! Tells whether a list already holds what a patch would add to it.

use wasmit_sdk::prelude::*;

use crate::operation::{CONTAINER_LISTS, Op, Operation, Position};

/// Values that a patch puts next to each other in one list, such as a flag and its argument.
pub struct Row {
    /// The operations that add them.
    pub operations: Vec<usize>,
    values: Vec<Value>,
}

impl Row {
    /// The row that starts with the `add` at `first`.
    pub fn starting_at(patch: &[Operation], first: usize) -> Result<Self> {
        let list = |operation: &Operation| operation.path.split_last().map(|(list, _)| list);
        let mut row = Self {
            operations: Vec::new(),
            values: Vec::new(),
        };
        for (number, operation) in patch.iter().enumerate().skip(first) {
            let (Op::Add, Some(value)) = (operation.op, &operation.value) else {
                continue;
            };
            if list(operation) != list(&patch[first]) {
                continue;
            }
            let offset = match (patch[first].position(), operation.position()) {
                (Some(Position::End), Some(Position::End)) => Some(row.values.len()),
                (Some(Position::Before(start)), Some(Position::Before(index))) => {
                    index.checked_sub(start).map(|offset| offset as usize)
                }
                _ => None,
            };
            if let Some(offset) = offset.filter(|offset| *offset <= row.values.len()) {
                row.operations.push(number);
                row.values.insert(offset, value.parse()?);
            }
        }
        Ok(row)
    }

    pub fn is_in(&self, list: &Path, list_name: &str) -> Result<bool> {
        are_in(&self.values, list, list_name)
    }
}

/// Whether a list holds these values in a row.
pub fn are_in(values: &[Value], list: &Path, list_name: &str) -> Result<bool> {
    // The API server and other policies add fields to an item, and it is still the same item.
    // A toleration is the exception: another field makes it tolerate less.
    let same = |(item, value): (&Value, &Value)| match list_name {
        "tolerations" => item == value,
        _ => includes(item, value),
    };
    let items: Vec<Value> = list.get()?.unwrap_or_default();
    Ok(items
        .windows(values.len())
        .any(|window| window.iter().zip(values).all(same)))
}

/// For the lists whose names must be unique, whether the value's name is taken. So a sidecar is
/// found even after its image was rewritten. None for other lists.
pub fn has_namesake(value: &Json, list: &Path, list_name: &str) -> Result<Option<bool>> {
    if list_name != "volumes" && !CONTAINER_LISTS.contains(&list_name) {
        return Ok(None);
    }
    let value: Value = value.parse()?;
    Ok(value["name"].as_str().map(|name| list.named(name).is_set()))
}

fn includes(item: &Value, value: &Value) -> bool {
    match (item, value) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .all(|(key, field)| includes(&item[key], field)),
        (Value::Array(items), Value::Array(values)) => {
            items.len() == values.len()
                && items
                    .iter()
                    .zip(values)
                    .all(|(item, value)| includes(item, value))
        }
        _ => item == value,
    }
}
