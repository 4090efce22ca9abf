//! Merging a value into the object without dropping or reordering what is there.

use foldhash::HashMap;

use crate::adopt::{Newcomers, adopt, is_unchanged};
use crate::choice::{
    exclusive_keys, has_exclusive_sources, have_different_sources, is_whole_profile,
};
use crate::collections::Item;
use crate::draft::{Deadline, slot};
use crate::footprint::Aspect;
use crate::identity::{Identity, is_single_value, keys_of};
use crate::value::present;
use crate::{Draft, EditError, Field, Footprint, Intent, List, MAX_FIELD_DEPTH, Map, Step, Value};

impl Draft {
    /// With [`Intent::Default`], each value applies only where the field is unset.
    pub fn merge(
        &mut self,
        base: &Field,
        steps: &[Step],
        addition: &Value,
        intent: Intent,
    ) -> Result<(), EditError> {
        self.edit_at(base, steps, Some(addition), |draft, field| {
            let mut merge = Merge {
                original: &draft.original,
                footprint: &mut draft.footprint,
                intent,
                deadline: draft.deadline,
            };
            if let Some(merged) = merge.value(field, field.get(&draft.root), addition)? {
                *slot(field, &mut draft.root)? = merged;
            }
            Ok(())
        })
    }
}

/// The new value, or none for no change.
type Merged = Result<Option<Value>, EditError>;

/// It goes down to every leaf of the addition even where nothing is there yet, so that the run
/// depends on those leaves alone and not on the parents that it happened to create.
struct Merge<'a> {
    original: &'a Value,
    footprint: &'a mut Footprint,
    intent: Intent,
    deadline: Deadline,
}

impl Merge<'_> {
    fn value(&mut self, field: &Field, current: Option<&Value>, addition: &Value) -> Merged {
        let current = present(current);
        match (current, addition) {
            (_, Value::Null) => Err(EditError::NullInMerge(field.clone())),
            (_, Value::Map(_) | Value::List(_)) if field.depth() >= MAX_FIELD_DEPTH => {
                Err(EditError::TooDeep)
            }
            (_, Value::List(list)) if self.is_one_value(field, list) => {
                self.whole(field, current, addition)
            }
            (_, Value::Map(map)) if is_whole_profile(field, map) => {
                self.whole(field, current, addition)
            }
            (None | Some(Value::Map(_)), Value::Map(map)) => {
                self.map(field, current.and_then(Value::as_map), map)
            }
            (None | Some(Value::List(_)), Value::List(list)) => {
                self.list(field, current.and_then(Value::as_list), list)
            }
            (Some(found @ (Value::Map(_) | Value::List(_))), _)
            | (Some(found), Value::Map(_) | Value::List(_))
                if self.intent == Intent::Explicit =>
            {
                Err(EditError::wrong_kind(field, found, addition.kind()))
            }
            _ => self.whole(field, current, addition),
        }
    }

    fn is_one_value(&self, field: &Field, list: &List) -> bool {
        let has_no_keys = || list.iter().any(|item| keys_of(field, item).is_empty());
        is_single_value(field) || (self.intent == Intent::Default && has_no_keys())
    }

    fn whole(&mut self, field: &Field, current: Option<&Value>, addition: &Value) -> Merged {
        if holds_null(addition) {
            return Err(EditError::NullInMerge(field.clone()));
        }
        if let (Some(found), Intent::Default) = (current, self.intent) {
            self.footprint.touched(field.clone(), Aspect::Whole);
            self.footprint.yield_default(field, found, addition);
            return Ok(None);
        }
        self.footprint
            .wrote(field.clone(), Aspect::Whole, self.intent);
        let adopted = adopt(field, current, addition);
        Ok((!current.is_some_and(|current| is_unchanged(current, &adopted))).then_some(adopted))
    }

    fn map(&mut self, field: &Field, current: Option<&Map>, addition: &Map) -> Merged {
        let mut merged = current.is_none().then(Map::default);
        if addition.is_empty() {
            self.empty_collection(field, current.is_none());
        }
        let exclusive = exclusive_keys(field);
        for (key, value) in addition.iter() {
            let (child, found) = (
                field.child(key.clone()),
                current.and_then(|current| current.get(key)),
            );
            let new = if exclusive.contains(&key.as_str()) {
                let rival = self.rival(field, current, key, value);
                match (self.intent, rival) {
                    (Intent::Default, Some(_)) => None,
                    (Intent::Default, None) => self.whole(&child, present(found), value)?,
                    (Intent::Explicit, rival) => {
                        if let Some(rival) = rival {
                            merged
                                .get_or_insert_with(|| current.cloned().unwrap_or_default())
                                .remove(rival);
                        }
                        self.value(&child, found, value)?
                    }
                }
            } else {
                self.value(&child, found, value)?
            };
            if let Some(new) = new {
                merged
                    .get_or_insert_with(|| current.cloned().unwrap_or_default())
                    .insert(key.clone(), new);
            }
        }
        Ok(merged.map(Value::Map))
    }

    /// The key that is there instead of `key`, of those that exclude each other.
    fn rival(
        &mut self,
        field: &Field,
        current: Option<&Map>,
        key: &str,
        value: &Value,
    ) -> Option<&'static str> {
        let mut rival = None;
        for &other in exclusive_keys(field).iter().filter(|&&other| other != key) {
            let other_field = field.child(other.into());
            if let Some(found) = present(current.and_then(|current| current.get(other))) {
                rival = Some(other);
                if self.intent == Intent::Default {
                    self.footprint.yield_default(&other_field, found, value);
                }
            }
            self.footprint.touched(other_field, Aspect::Kind);
        }
        rival
    }

    fn empty_collection(&mut self, field: &Field, is_new: bool) {
        if is_new {
            self.footprint
                .wrote(field.clone(), Aspect::Kind, self.intent);
        } else {
            self.footprint.touched(field.clone(), Aspect::Kind);
        }
    }

    fn list(&mut self, field: &Field, current: Option<&List>, addition: &List) -> Merged {
        if addition.is_empty() {
            self.empty_collection(field, current.is_none());
        }
        let mut merged = current.cloned().unwrap_or_default();
        let mut is_changed = current.is_none();
        let mut newcomers = Newcomers::to(field, merged.items(), self.original);
        // Of duplicates, the last counts: that is the `env` value that a container gets.
        let mut positions: HashMap<_, _> = merged
            .iter()
            .enumerate()
            .map(|(position, item)| (Identity::of(field, item), position))
            .collect();
        let last_of_key = self.last_of_each_key(field, addition)?;
        // An item goes by the name that this merge leaves it with, or a repeat would not find it.
        let intent = self.intent;
        let is_named = |item: &Value, wanted: Option<&Value>| {
            let index = last_of_key.get(&Identity::of(field, item));
            let new = index.and_then(|&index| addition.get(index)?.get("name"));
            let own = present(item.get("name"));
            wanted
                == if intent == Intent::Default {
                    own.or(new)
                } else {
                    new.or(own)
                }
        };
        for (index, value) in addition.iter().enumerate() {
            self.deadline.check(index)?;
            let identity = Identity::of(field, value);
            if (last_of_key.get(&identity)).is_some_and(|&last| last != index) {
                continue;
            }
            let found = (positions.get(&identity).copied())
                .or_else(|| position_by_name(field, &merged, value, is_named));
            let position = found.unwrap_or(merged.len());
            let item = match found {
                Some(position) => merged.items()[position].clone(),
                None => Item {
                    id: newcomers.id_for(identity),
                    value: value.clone(),
                },
            };
            let item_field = field.item(&item, position);
            let existing = found.map(|_| &item.value);
            let Some(value) = self.item(&item_field, existing, value, identity)? else {
                continue;
            };
            is_changed = true;
            positions.insert(identity, position);
            match merged.items_mut().get_mut(position) {
                Some(existing) => existing.value = value,
                None => merged.items_mut().push(Item { id: item.id, value }),
            }
        }
        Ok(is_changed.then_some(Value::List(merged)))
    }

    /// Of items with the same key, only the last is merged: mixing them could give another result
    /// when the merge is repeated.
    fn last_of_each_key(
        &self,
        field: &Field,
        addition: &List,
    ) -> Result<HashMap<Identity, usize>, EditError> {
        let mut last = HashMap::default();
        if addition.len() > 1 {
            for (index, item) in addition.iter().enumerate() {
                self.deadline.check(index)?;
                if !keys_of(field, item).is_empty() {
                    last.insert(Identity::of(field, item), index);
                }
            }
        }
        Ok(last)
    }

    fn item(
        &mut self,
        field: &Field,
        current: Option<&Value>,
        addition: &Value,
        identity: Identity,
    ) -> Merged {
        let is_exclusive = field.parent().is_some_and(has_exclusive_sources);
        let has_other_source =
            || current.is_some_and(|current| have_different_sources(current, addition));
        if !identity.is_keyed
            || (is_exclusive && (self.intent == Intent::Default || has_other_source()))
        {
            return self.whole(field, current, addition);
        }
        if current.is_none() {
            self.footprint
                .wrote(field.clone(), Aspect::Kind, self.intent);
        }
        self.value(field, current, addition)
    }
}

fn holds_null(mut value: &Value) -> bool {
    let mut pending = Vec::new();
    loop {
        match value {
            Value::Null => return true,
            Value::Map(map) => pending.extend(map.iter().map(|(_, value)| value)),
            Value::List(list) => pending.extend(list.iter()),
            _ => {}
        }
        match pending.pop() {
            Some(next) => value = next,
            None => return false,
        }
    }
}

/// An item that gives only its name, in a list that has other keys: a port or a mount.
fn position_by_name(
    field: &Field,
    list: &List,
    item: &Value,
    is_named: impl Fn(&Value, Option<&Value>) -> bool,
) -> Option<usize> {
    let has_other_keys = list
        .get(0)
        .is_some_and(|first| keys_of(field, first) != ["name"]);
    if keys_of(field, item) != ["name"] || !has_other_keys {
        return None;
    }
    list.iter()
        .position(|other| is_named(other, item.get("name")))
}
