//! Takes a value from a policy into the object, as a new version of what was there.
//!
//! What stays equal keeps its old form and list items keep their ids, so replacing a whole
//! container to change its image changes one field.

use foldhash::{HashMap, HashSet};

use crate::collections::Item;
use crate::identity::{Identity, ItemId, align};
use crate::quantity::is_equivalent;
use crate::{Field, List, MAX_FIELD_DEPTH, Map, Text, Value};

/// Returns `old` itself, not a copy, if `new` is no change.
pub(crate) fn adopt(field: &Field, old: Option<&Value>, new: &Value) -> Value {
    match (old, new) {
        (Some(old), _) if old.is_same_collection(new) => old.clone(),
        (_, Value::Map(map)) if field.depth() < MAX_FIELD_DEPTH => adopt_map(field, old, map),
        (_, Value::List(list)) if field.depth() < MAX_FIELD_DEPTH => adopt_list(field, old, list),
        (Some(old), _) if is_equivalent(field, old, new) => old.clone(),
        _ => new.clone(),
    }
}

/// Whether [`adopt`] gave back the old value. Unlike `==`, it never looks inside a collection.
pub(crate) fn is_unchanged(old: &Value, adopted: &Value) -> bool {
    match old {
        Value::Map(_) | Value::List(_) => old.is_same_collection(adopted),
        _ => old == adopted,
    }
}

fn adopt_map(field: &Field, old: Option<&Value>, new: &Map) -> Value {
    let adopt_entry = |(key, value): (&Text, &Value)| {
        (
            key.clone(),
            adopt(
                &field.child(key.clone()),
                old.and_then(|old| old.get(key)),
                value,
            ),
        )
    };
    let adopted: Map = new.iter().map(adopt_entry).collect();
    let Some(old) = old.and_then(Value::as_map) else {
        return Value::Map(adopted);
    };
    let is_kept = |(key, value): (&Text, &Value)| {
        adopted.get(key).is_some_and(|new| is_unchanged(value, new))
    };
    if old.len() == adopted.len() && old.iter().all(is_kept) {
        return Value::Map(old.clone());
    }
    // Old keys keep their order, so that output shows only real changes.
    let kept = old
        .iter()
        .filter_map(|(key, _)| Some((key.clone(), adopted.get(key)?.clone())));
    Value::Map(
        kept.chain(
            adopted
                .iter()
                .map(|(key, value)| (key.clone(), value.clone())),
        )
        .collect(),
    )
}

fn adopt_list(field: &Field, old: Option<&Value>, new: &List) -> Value {
    let old = old.and_then(Value::as_list);
    let old_items = old.map_or_default(List::items);
    let mut ids = FreshIds::beside(old_items);
    let pairs = align(field, old_items, new.items());
    let adopt_item = |(index, (value, pair)): (usize, (&Value, Option<usize>))| {
        let former = pair.map(|position| &old_items[position]);
        let id = former.map_or_else(|| ids.take(Identity::of(field, value)), |former| former.id);
        let item_field = field.item(
            &Item {
                id,
                value: value.clone(),
            },
            index,
        );
        Item {
            id,
            value: adopt(&item_field, former.map(|former| &former.value), value),
        }
    };
    let items: Vec<_> = new.iter().zip(pairs).enumerate().map(adopt_item).collect();
    let is_kept =
        |(old, new): (&Item, &Item)| old.id == new.id && is_unchanged(&old.value, &new.value);
    match old {
        Some(old) if old.len() == items.len() && old_items.iter().zip(&items).all(is_kept) => {
            Value::List(old.clone())
        }
        _ => Value::List(List::from_items(items)),
    }
}

/// Ids for new items of a list.
struct FreshIds {
    taken: HashSet<ItemId>,
    /// Counting equal items keeps a long run of them from searching for a free id each time.
    seen: HashMap<Identity, u64>,
}

impl FreshIds {
    fn beside(items: &[Item]) -> Self {
        Self {
            taken: items.iter().map(|item| item.id).collect(),
            seen: HashMap::default(),
        }
    }

    fn take(&mut self, identity: Identity) -> ItemId {
        let count = self.seen.entry(identity).or_default();
        loop {
            let id = identity.item_id().nth_after(*count);
            *count += 1;
            if self.taken.insert(id) {
                return id;
            }
        }
    }
}

/// Gives ids to items that are added to a list one by one.
pub(crate) struct Newcomers<'a> {
    ids: FreshIds,
    /// Items of the request's object that have since been removed from this list.
    departed: HashMap<Identity, &'a Item>,
}

impl<'a> Newcomers<'a> {
    pub fn to(list: &Field, items: &[Item], original_root: &'a Value) -> Self {
        let ids = FreshIds::beside(items);
        let originals = list
            .get(original_root)
            .and_then(Value::as_list)
            .map(List::items)
            .unwrap_or_default();
        let departed = originals
            .iter()
            .rev()
            .filter(|item| !ids.taken.contains(&item.id));
        Self {
            departed: departed
                .map(|item| (Identity::of(list, &item.value), item))
                .collect(),
            ids,
        }
    }

    /// An item that comes back is the same field as before, so that removing and adding it again
    /// is no change.
    pub fn id_for(&mut self, identity: Identity) -> ItemId {
        self.departed
            .remove(&identity)
            .map_or_else(|| self.ids.take(identity), |item| item.id)
    }
}
