//! The keys and values of a map, in order.

use indexmap::IndexMap;

use crate::{Text, Value};

/// Up to here, comparing keys beats hashing them, and a copy is one allocation.
const MAX_FEW: usize = 32;

#[derive(Clone)]
pub(crate) enum Entries {
    Few(Vec<(Text, Value)>),
    Many(Box<IndexMap<Text, Value, foldhash::fast::RandomState>>),
}

impl Entries {
    pub fn len(&self) -> usize {
        match self {
            Self::Few(pairs) => pairs.len(),
            Self::Many(map) => map.len(),
        }
    }

    #[inline]
    pub fn at(&self, index: usize) -> Option<(&Text, &Value)> {
        match self {
            Self::Few(pairs) => pairs.get(index).map(|(key, value)| (key, value)),
            Self::Many(map) => map.get_index(index),
        }
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        Some(self.at(self.position(key)?)?.1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.position(key).map(|index| self.value_mut(index))
    }

    /// The value of a key, which is added last with `null` if it is new.
    pub fn slot(&mut self, key: &Text) -> &mut Value {
        let index = self
            .position(key)
            .unwrap_or_else(|| self.push(key.clone(), Value::Null));
        self.value_mut(index)
    }

    #[inline]
    pub fn insert(&mut self, key: Text, value: Value) -> Option<Value> {
        let Some(index) = self.position(&key) else {
            self.push(key, value);
            return None;
        };
        Some(std::mem::replace(self.value_mut(index), value))
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let index = self.position(key)?;
        match self {
            Self::Few(pairs) => Some(pairs.remove(index).1),
            Self::Many(map) => Some(map.shift_remove_index(index)?.1),
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        match self {
            Self::Few(pairs) => pairs.retain(|(key, _)| keep(key)),
            Self::Many(map) => map.retain(|key, _| keep(key)),
        }
    }

    /// A copy with room for the keys that an edit is about to add.
    pub fn roomy_copy(&self) -> Self {
        let Self::Few(pairs) = self else {
            return self.clone();
        };
        let mut copy = Vec::with_capacity(pairs.len() + 2);
        copy.extend_from_slice(pairs);
        Self::Few(copy)
    }

    pub fn move_values_into(self, values: &mut Vec<Value>) {
        match self {
            Self::Few(pairs) => values.extend(pairs.into_iter().map(|(_, value)| value)),
            Self::Many(map) => values.extend(map.into_values()),
        }
    }

    #[inline]
    fn position(&self, key: &str) -> Option<usize> {
        match self {
            Self::Few(pairs) => pairs.iter().position(|(own, _)| own.as_str() == key),
            Self::Many(map) => map.get_index_of(key),
        }
    }

    fn value_mut(&mut self, index: usize) -> &mut Value {
        match self {
            Self::Few(pairs) => &mut pairs[index].1,
            Self::Many(map) => &mut map[index],
        }
    }

    /// Adds a key that is not there, and returns its index.
    #[inline]
    fn push(&mut self, key: Text, value: Value) -> usize {
        match self {
            Self::Few(pairs) if pairs.len() < MAX_FEW => pairs.push((key, value)),
            Self::Few(pairs) => {
                *self = Self::Many(Box::new(pairs.drain(..).chain([(key, value)]).collect()))
            }
            Self::Many(map) => _ = map.insert(key, value),
        }
        self.len() - 1
    }
}

impl Default for Entries {
    fn default() -> Self {
        Self::Few(Vec::new())
    }
}

/// Of duplicate keys, the last value counts.
impl FromIterator<(Text, Value)> for Entries {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter();
        let mut entries = Self::Few(Vec::with_capacity(
            pairs.size_hint().1.unwrap_or(0).min(MAX_FEW),
        ));
        pairs.for_each(|(key, value)| _ = entries.insert(key, value));
        entries
    }
}
