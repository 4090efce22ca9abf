//! Maps and lists that are built on first read and copied on first write.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use crate::expand::Source;
use crate::identity::ItemId;
use crate::{Text, Value};

/// Keys keep their order, though equality ignores it.
#[derive(Clone, Default)]
pub struct Map(Shared<Entries>);

#[derive(Clone, Default)]
pub struct List(Shared<Vec<Item>>);

pub(crate) type Entries = IndexMap<Text, Value, foldhash::fast::RandomState>;

#[derive(Clone)]
pub(crate) struct Item {
    /// Unique in its list, and kept when the item is edited or its index shifts.
    pub id: ItemId,
    pub value: Value,
}

impl Map {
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
        self.0.content_mut().shift_remove(key)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Text, &Value)> + ExactSizeIterator {
        self.entries().iter()
    }

    pub fn len(&self) -> usize {
        self.entries().len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    pub(crate) fn from_source(source: Source) -> Self {
        Self(Shared::lazy(source))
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
        Self(Shared::lazy(source))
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
        let items = self.items();
        let unmoved = id
            .as_index()
            .filter(|&index| items.get(index).is_some_and(|item| item.id == id));
        unmoved.or_else(|| items.iter().position(|item| item.id == id))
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
    pub fn is_same_collection(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Map(left), Self::Map(right)) => Arc::ptr_eq(&left.0.0, &right.0.0),
            (Self::List(left), Self::List(right)) => Arc::ptr_eq(&left.0.0, &right.0.0),
            _ => false,
        }
    }

    /// The compact text of a collection that has not been edited since it was parsed.
    pub(crate) fn source_text(&self) -> Option<&str> {
        match self {
            Self::Map(map) => map.0.0.source.as_ref()?.compact_text(),
            Self::List(list) => list.0.0.source.as_ref()?.compact_text(),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
struct Shared<C: Content>(Arc<Node<C>>);

/// At least one of the two is there, unless the collection is empty.
#[derive(Clone, Default)]
struct Node<C: Content> {
    source: Option<Source>,
    content: OnceLock<C>,
}

trait Content: Clone + Default {
    fn read(source: &Source) -> Self;
    fn into_values(self) -> impl Iterator<Item = Value>;
}

impl Content for Entries {
    fn read(source: &Source) -> Self {
        // Collecting first sizes the table once, instead of rehashing as it grows.
        source.entries().collect::<Vec<_>>().into_iter().collect()
    }

    fn into_values(self) -> impl Iterator<Item = Value> {
        IndexMap::into_values(self)
    }
}

impl Content for Vec<Item> {
    fn read(source: &Source) -> Self {
        numbered(source.items())
    }

    fn into_values(self) -> impl Iterator<Item = Value> {
        self.into_iter().map(|item| item.value)
    }
}

impl<C: Content> Shared<C> {
    fn lazy(source: Source) -> Self {
        Self(Arc::new(Node {
            source: Some(source),
            content: OnceLock::new(),
        }))
    }

    fn built(content: C) -> Self {
        Self(Arc::new(Node {
            source: None,
            content: content.into(),
        }))
    }

    fn content(&self) -> &C {
        self.0
            .content
            .get_or_init(|| self.0.source.as_ref().map(C::read).unwrap_or_default())
    }

    fn content_mut(&mut self) -> &mut C {
        // Building before copying lets both versions share their children.
        self.content();
        let node = Arc::make_mut(&mut self.0);
        node.source = None;
        node.content
            .get_mut()
            .expect("the content was built just above")
    }
}

impl<C: Content> Node<C> {
    /// Moves out the children whose drop could go deeper, and drops the others.
    fn release_into(&mut self, pending: &mut Vec<Value>) {
        let holds_more = |value: &Value| match value {
            Value::Map(map) => map.0.0.content.get().is_some(),
            Value::List(list) => list.0.0.content.get().is_some(),
            _ => false,
        };
        if let Some(content) = self.content.take() {
            pending.extend(content.into_values().filter(holds_more));
        }
    }
}

impl<C: Content> Drop for Node<C> {
    fn drop(&mut self) {
        let mut pending = Vec::new();
        self.release_into(&mut pending);
        while let Some(value) = pending.pop() {
            match value {
                Value::Map(map) => {
                    Arc::into_inner(map.0.0).map(|mut node| node.release_into(&mut pending))
                }
                Value::List(list) => {
                    Arc::into_inner(list.0.0).map(|mut node| node.release_into(&mut pending))
                }
                _ => None,
            };
        }
    }
}
