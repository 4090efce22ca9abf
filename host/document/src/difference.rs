//! Carrying the difference between two values over to a third.

use foldhash::HashSet;

use crate::collections::Item;
use crate::footprint::Aspect;
use crate::identity::{align, is_single_value};
use crate::{Draft, EditError, Field, Intent, List, MAX_FIELD_DEPTH, Map, Step, Value};

/// Makes in `target` the edits that turn `before` into `after`. Whatever else `target` has or
/// lacks stays that way.
pub fn apply_difference(target: &Value, before: &Value, after: &Value) -> Result<Value, EditError> {
    let mut draft = Draft::new(target.clone(), target.clone());
    draft.apply_difference(&Field::default(), &[], before, after)?;
    Ok(draft.finish().0)
}

impl Draft {
    /// See [`apply_difference`].
    pub fn apply_difference(
        &mut self,
        base: &Field,
        steps: &[Step],
        before: &Value,
        after: &Value,
    ) -> Result<(), EditError> {
        if before == after {
            return Ok(());
        }
        self.edit_at(base, steps, Some(after), |draft, field| {
            match carry(field, field.get(&draft.root), Some(before), after) {
                Some(value) => draft.write(field, &value, Intent::Explicit),
                None => {
                    draft.footprint.touched(field.clone(), Aspect::Whole);
                    Ok(())
                }
            }
        })
    }
}

/// The new value of `target`, or none for no change.
fn carry(
    field: &Field,
    target: Option<&Value>,
    before: Option<&Value>,
    after: &Value,
) -> Option<Value> {
    let can_descend = field.depth() < MAX_FIELD_DEPTH;
    match (before, after) {
        (Some(before), _) if before.is_same_collection(after) => None,
        (Some(Value::Map(before)), Value::Map(after)) if can_descend => {
            carry_map(field, target.and_then(Value::as_map), before, after)
        }
        (Some(Value::List(before)), Value::List(after))
            if can_descend && !is_single_value(field) =>
        {
            carry_list(field, target.and_then(Value::as_list), before, after)
        }
        // A map that is new to `before` may already be in `target`, with keys of its own.
        (None, Value::Map(after))
            if can_descend && target.is_some_and(|target| target.as_map().is_some()) =>
        {
            carry_map(
                field,
                target.and_then(Value::as_map),
                &Map::default(),
                after,
            )
        }
        _ => (before != Some(after)).then(|| after.clone()),
    }
}

fn carry_map(field: &Field, target: Option<&Map>, before: &Map, after: &Map) -> Option<Value> {
    let mut result = target.cloned().unwrap_or_default();
    let is_removed = |key: &str| before.get(key).is_some() && after.get(key).is_none();
    let mut is_changed = result.iter().any(|(key, _)| is_removed(key));
    if is_changed {
        let kept = result.iter().filter(|(key, _)| !is_removed(key));
        result = kept
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
    }
    for (key, value) in after.iter() {
        if let Some(new) = carry(
            &field.child(key.clone()),
            result.get(key),
            before.get(key),
            value,
        ) {
            result.insert(key.clone(), new);
            is_changed = true;
        }
    }
    is_changed.then_some(Value::Map(result))
}

fn carry_list(field: &Field, target: Option<&List>, before: &List, after: &List) -> Option<Value> {
    if Value::List(before.clone()) == Value::List(after.clone()) {
        return None;
    }
    let target = target.map_or_default(List::items);
    let in_target = align(field, target, before.items());
    let in_before = align(field, before.items(), after.items());
    let carry_item = |(index, (item, earlier)): (usize, (&Item, Option<usize>))| {
        let Some(earlier) = earlier else {
            return Some(item.value.clone());
        };
        let existing = in_target[earlier].map(|position| &target[position].value);
        let carried = carry(
            &field.item(item, index),
            existing,
            before.get(earlier),
            &item.value,
        );
        match existing {
            Some(existing) => Some(carried.unwrap_or_else(|| existing.clone())),
            // Only a whole item makes sense in a list that lacks it.
            None => carried.map(|_| item.value.clone()),
        }
    };
    let known: HashSet<_> = in_target.iter().flatten().collect();
    let unknown = target
        .iter()
        .enumerate()
        .filter(|(position, _)| !known.contains(position));
    let carried = after
        .items()
        .iter()
        .zip(in_before)
        .enumerate()
        .filter_map(carry_item);
    Some(Value::List(
        carried
            .chain(unknown.map(|(_, item)| item.value.clone()))
            .collect(),
    ))
}
