//! Maps and lists.

use crate::entries::Entries;
use crate::expand::Source;
use crate::identity::ItemId;
use crate::shared::{Content, Shared};
use crate::{Text, Value};

/// Keys keep their order, though equality ignores it.
#[derive(Clone, Default)]
pub struct Map(Shared<Entries>);

#[derive(Clone, Default)]
pub struct List(Shared<Vec<Item>>);

#[derive(Clone)]
pub(crate) struct Item {
    /// Unique in its list, and kept when the item is edited or its index shifts.
    pub id: ItemId,
    pub value: Value,
}

impl Map {
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries().get(key)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.0.content_mut().get_mut(key)
    }

    /// A new key goes last, and an existing one keeps its position.
    pub fn insert(&mut self, key: impl Into<Text>, value: Value) -> Option<Value> {
        self.0.content_mut().insert(key.into(), value)
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.0.content_mut().remove(key)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Text, &Value)> + ExactSizeIterator {
        self.entries().iter()
    }

    pub fn len(&self) -> usize {
        self.entries().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn from_source(source: Source) -> Self {
        Self(Shared::parsed(source))
    }

    pub(crate) fn entries(&self) -> &Entries {
        self.0.content()
    }

    pub(crate) fn entries_mut(&mut self) -> &mut Entries {
        self.0.content_mut()
    }
}

impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Self {
        Self(Shared::built(entries.into_iter().collect()))
    }
}

impl List {
    pub fn get(&self, index: usize) -> Option<&Value> {
        self.items().get(index).map(|item| &item.value)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator {
        self.items().iter().map(|item| &item.value)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.items_mut().iter_mut().map(|item| &mut item.value)
    }

    pub fn push(&mut self, value: Value) {
        let id = ItemId::from_index(self.len()).or_next_free(|id| self.position(id).is_some());
        self.items_mut().push(Item { id, value });
    }

    pub fn len(&self) -> usize {
        self.items().len()
    }

    pub fn is_empty(&self) -> bool {
        self.items().is_empty()
    }

    pub(crate) fn from_source(source: Source) -> Self {
        Self(Shared::parsed(source))
    }

    pub(crate) fn from_items(items: Vec<Item>) -> Self {
        Self(Shared::built(items))
    }

    pub(crate) fn items(&self) -> &[Item] {
        self.0.content()
    }

    pub(crate) fn items_mut(&mut self) -> &mut Vec<Item> {
        self.0.content_mut()
    }

    pub(crate) fn position(&self, id: ItemId) -> Option<usize> {
        self.position_near(id, id.as_index().unwrap_or(0))
    }

    /// Searches outward from `guess`, so it costs only as much as the item has moved.
    #[inline]
    pub(crate) fn position_near(&self, id: ItemId, guess: usize) -> Option<usize> {
        let items = self.items();
        let guess = guess.min(items.len().checked_sub(1)?);
        let is_at = |index: &usize| items.get(*index).is_some_and(|item| item.id == id);
        (0..items.len()).find_map(|distance| {
            let sides = [guess + distance, guess.wrapping_sub(distance)];
            sides.into_iter().find(is_at)
        })
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        Self::from_items(numbered(values.into_iter()))
    }
}

fn numbered(values: impl Iterator<Item = Value>) -> Vec<Item> {
    values
        .enumerate()
        .map(|(index, value)| Item {
            id: ItemId::from_index(index),
            value,
        })
        .collect()
}

impl Value {
    /// Whether both are the very same collection, which proves them equal at no cost.
    #[inline]
    pub fn is_same_collection(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Map(left), Self::Map(right)) => left.0.is(&right.0),
            (Self::List(left), Self::List(right)) => left.0.is(&right.0),
            _ => false,
        }
    }

    /// The compact text of a collection that has not been edited since it was parsed.
    pub fn source_text(&self) -> Option<&str> {
        match self {
            Self::Map(map) => map.0.source()?.compact_text(),
            Self::List(list) => list.0.source()?.compact_text(),
            _ => None,
        }
    }

    pub(crate) fn release_into(self, pending: &mut Vec<Self>) {
        match self {
            Self::Map(map) => map.0.release_into(pending),
            Self::List(list) => list.0.release_into(pending),
            _ => {}
        }
    }
}

impl Content for Vec<Item> {
    fn read(source: &Source) -> Self {
        numbered(source.items())
    }

    fn copy_for_edit(shared: &Shared<Self>) -> Self {
        shared.content().clone()
    }

    fn move_values_into(self, values: &mut Vec<Value>) {
        values.extend(self.into_iter().map(|item| item.value));
    }
}
