//! The fields in which two versions of an object differ, and taking one of them back.

use foldhash::HashMap;

use crate::adopt::is_unchanged;
use crate::collections::Item;
use crate::draft::slot;
use crate::entries::Entries;
use crate::field::Segment;
use crate::identity::{ItemId, is_single_value};
use crate::{Field, List, MAX_FIELD_DEPTH, Map, Text, Value};

/// One field that differs. None means that the field is not there.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub field: Field,
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// The field is a list whose items changed places.
    pub is_reordering: bool,
}

/// Every change from one version of an object to a later one, with outer fields before inner ones.
///
/// A map or list that comes or goes is no change of its own, only its leaves are, so parents
/// belong to nobody. A list item that comes is a change, followed by its leaves. One that goes is
/// a single change.
pub fn changes(before: &Value, after: &Value) -> Vec<Change> {
    let mut found = Vec::new();
    compare(&Field::default(), Some(before), Some(after), &mut found);
    found
}

/// The fields that [`changes`] would give if this value had just been added here.
pub fn leaves(field: &Field, value: &Value) -> impl Iterator<Item = Field> + use<> {
    let mut found = Vec::new();
    compare(field, None, Some(value), &mut found);
    found.into_iter().map(|change| change.field)
}

fn compare(field: &Field, before: Option<&Value>, after: Option<&Value>, found: &mut Vec<Change>) {
    let has_parts = |value: &Value| match value {
        Value::Map(_) => field.depth() < MAX_FIELD_DEPTH,
        Value::List(_) => field.depth() < MAX_FIELD_DEPTH && !is_single_value(field),
        _ => false,
    };
    match (before, after) {
        (Some(old), Some(new)) if has_parts(old) && old.kind() == new.kind() => {
            compare_parts(field, before, after, found)
        }
        (None, Some(only)) | (Some(only), None)
            if has_parts(only) && !only.is_empty_collection() && !field.is_item() =>
        {
            compare_parts(field, before, after, found);
        }
        _ if before == after => {}
        _ => {
            found.push(Change {
                field: field.clone(),
                before: before.cloned(),
                after: after.cloned(),
                is_reordering: false,
            });
            if after.is_some_and(has_parts) {
                compare_parts(field, None, after, found);
            }
        }
    }
}

fn compare_parts(
    field: &Field,
    before: Option<&Value>,
    after: Option<&Value>,
    found: &mut Vec<Change>,
) {
    match after.or(before) {
        Some(Value::Map(_)) => compare_maps(
            field,
            before.and_then(Value::as_map),
            after.and_then(Value::as_map),
            found,
        ),
        _ => compare_lists(field, before, after, found),
    }
}

fn compare_maps(field: &Field, before: Option<&Map>, after: Option<&Map>, found: &mut Vec<Change>) {
    for_each_difference(before, after, |key, old, new| {
        compare(&field.child(key.clone()), old, new, found)
    });
}

/// Visits the keys whose values are not plainly the same, with each side's value. Removed keys
/// come last.
pub(crate) fn for_each_difference(
    before: Option<&Map>,
    after: Option<&Map>,
    mut visit: impl FnMut(&Text, Option<&Value>, Option<&Value>),
) {
    let empty = Entries::default();
    let (before, after) = (
        before.map_or(&empty, Map::entries),
        after.map_or(&empty, Map::entries),
    );
    let mut visit_if_changed = |key, old: Option<&Value>, new| {
        if !old.is_some_and(|old| is_unchanged(old, new)) {
            visit(key, old, Some(new));
        }
    };
    if let Some(indexes) = before.indexes_edited_in(after) {
        for (index, (key, new)) in indexes.filter_map(|index| Some((index, after.at(index)?))) {
            visit_if_changed(key, before.at(index).map(|(_, old)| old), new);
        }
        return;
    }
    let mut kept = 0;
    for (key, new) in after.iter() {
        let old = before.get(key);
        kept += usize::from(old.is_some());
        visit_if_changed(key, old, new);
    }
    if before.len() > kept {
        for (key, old) in before.iter().filter(|(key, _)| after.get(key).is_none()) {
            visit(key, Some(old), None);
        }
    }
}

fn compare_lists(
    field: &Field,
    before: Option<&Value>,
    after: Option<&Value>,
    found: &mut Vec<Change>,
) {
    let (old, new) = (items(before), items(after));
    let pairing = Pairing::by_id(old, new);
    if !pairing.keeps_order() {
        found.push(Change {
            field: field.clone(),
            before: before.cloned(),
            after: after.cloned(),
            is_reordering: true,
        });
    }
    for (index, item) in new.iter().enumerate() {
        let earlier = pairing.earlier(index).map(|position| &old[position].value);
        if !earlier.is_some_and(|earlier| is_unchanged(earlier, &item.value)) {
            compare(&field.item(item, index), earlier, Some(&item.value), found);
        }
    }
    for index in pairing.removed() {
        compare(
            &field.item(&old[index], index),
            Some(&old[index].value),
            None,
            found,
        );
    }
}

fn items(list: Option<&Value>) -> &[Item] {
    list.and_then(Value::as_list)
        .map(List::items)
        .unwrap_or_default()
}

/// How the items of two versions of a list correspond.
pub(crate) struct Pairing {
    old_length: usize,
    /// For each new item, its position in the old list. None if items were only edited or appended.
    shifted: Option<Vec<Option<usize>>>,
}

impl Pairing {
    pub fn by_id(old: &[Item], new: &[Item]) -> Self {
        let is_in_place =
            old.len() <= new.len() && old.iter().zip(new).all(|(old, new)| old.id == new.id);
        let shifted = (!is_in_place).then(|| {
            let positions = positions(old);
            new.iter()
                .map(|item| positions.get(&item.id).copied())
                .collect()
        });
        Self {
            old_length: old.len(),
            shifted,
        }
    }

    /// The position in the old list of the new item at this index.
    pub fn earlier(&self, index: usize) -> Option<usize> {
        match &self.shifted {
            Some(positions) => positions[index],
            None => (index < self.old_length).then_some(index),
        }
    }

    pub fn keeps_order(&self) -> bool {
        self.shifted.iter().flatten().flatten().is_sorted()
    }

    /// The positions of the old items that are gone, in order.
    pub fn removed(&self) -> Vec<usize> {
        let Some(positions) = &self.shifted else {
            return Vec::new();
        };
        let mut is_kept = vec![false; self.old_length];
        positions
            .iter()
            .flatten()
            .for_each(|&position| is_kept[position] = true);
        (0..self.old_length)
            .filter(|&position| !is_kept[position])
            .collect()
    }
}

fn positions(items: &[Item]) -> HashMap<ItemId, usize> {
    items
        .iter()
        .enumerate()
        .map(|(position, item)| (item.id, position))
        .collect()
}

impl Change {
    pub fn adds_item(&self) -> bool {
        self.field.is_item() && self.before.is_none()
    }

    /// Takes this change back in `root`, given the version that it was made to. Other changes stay.
    pub fn revert(&self, root: &mut Value, before_root: &Value) {
        match &self.before {
            Some(before) if self.is_reordering => {
                let order = positions(items(Some(before)));
                if let Some(list) = self.field.get_mut(root).and_then(Value::as_list_mut) {
                    list.items_mut()
                        .sort_by_key(|item| order.get(&item.id).copied().unwrap_or(usize::MAX));
                }
            }
            Some(before) => {
                restore(&self.field, before, root, before_root);
            }
            None => {
                self.field.remove(root);
                self.field.prune_parents(root, before_root);
            }
        }
    }
}

fn restore(field: &Field, value: &Value, root: &mut Value, before_root: &Value) -> Option<()> {
    let (Some((list_field, Segment::Item { id, .. })), None) =
        (field.split_last(), field.get(root))
    else {
        *slot(field, root).ok()? = value.clone();
        return Some(());
    };
    let former = list_field.get(before_root)?;
    let list = slot(list_field, root).ok()?;
    if list.is_null() {
        *list = former.emptied();
    }
    let list = list.as_list_mut()?;
    // It goes back behind the nearest item that used to be before it.
    let preceding = &items(Some(former))[..former.as_list()?.position(*id)?];
    let position = preceding
        .iter()
        .rev()
        .find_map(|item| list.position(item.id))
        .map_or(0, |found| found + 1);
    list.items_mut().insert(
        position,
        Item {
            id: *id,
            value: value.clone(),
        },
    );
    Some(())
}
