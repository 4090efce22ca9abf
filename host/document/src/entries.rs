//! The keys and values of a map, in order.

use indexmap::IndexMap;

use crate::expand::Source;
use crate::shared::{Content, Shared};
use crate::{Text, Value};

/// Up to here, comparing keys beats hashing them.
const MAX_FEW: usize = 32;
/// Up to here, copying the entries is as cheap as layering edits over them.
const MAX_COPIED: usize = 3;
const MAX_LAYERED_EDITS: usize = 8;

#[derive(Clone)]
pub(crate) enum Entries {
    Few(Vec<(Text, Value)>),
    Many(Box<IndexMap<Text, Value, foldhash::fast::RandomState>>),
    /// A run changes a key or two of each map on its way. Sharing the rest makes both the copy and
    /// the comparison afterwards cost only those keys.
    Layered {
        /// Never layered itself.
        base: Shared<Entries>,
        /// Each with its index in the map. Those past the end of `base` are new keys.
        edits: Vec<(usize, Text, Value)>,
        length: usize,
    },
}

impl Entries {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Few(pairs) => pairs.len(),
            Self::Many(map) => map.len(),
            Self::Layered { length, .. } => *length,
        }
    }

    #[inline]
    pub fn at(&self, index: usize) -> Option<(&Text, &Value)> {
        match self {
            Self::Few(pairs) => pairs.get(index).map(|(key, value)| (key, value)),
            Self::Many(map) => map.get_index(index),
            Self::Layered { base, edits, .. } => match edits.iter().find(|edit| edit.0 == index) {
                Some((_, key, value)) => Some((key, value)),
                None => base.content().at(index),
            },
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Text, &Value)> + ExactSizeIterator {
        (0..self.len()).map(|index| self.at(index).expect("the index is below the length"))
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        Some(self.find(key)?.1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let (index, _) = self.find(key)?;
        Some(self.value_mut(index))
    }

    /// The value of a key, which is added last with `null` if it is new.
    pub fn slot(&mut self, key: &Text) -> &mut Value {
        let index = match self.find(key) {
            Some((index, _)) => index,
            None => self.push(key.clone(), Value::Null),
        };
        self.value_mut(index)
    }

    #[inline]
    pub fn insert(&mut self, key: Text, value: Value) -> Option<Value> {
        let Some((index, _)) = self.find(&key) else {
            self.push(key, value);
            return None;
        };
        Some(std::mem::replace(self.value_mut(index), value))
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let (index, _) = self.find(key)?;
        match self {
            Self::Few(pairs) => Some(pairs.remove(index).1),
            Self::Many(map) => Some(map.shift_remove_index(index)?.1),
            Self::Layered { .. } => self.flatten().remove(key),
        }
    }

    /// The only indexes at which a later version of these entries can differ, if its layers tell.
    pub fn indexes_edited_in(&self, later: &Self) -> Option<impl Iterator<Item = usize>> {
        let Self::Layered { base, edits, .. } = later else {
            return None;
        };
        let is_kept = |(index, key, _): &(usize, Text, Value)| {
            edits.iter().any(|edit| edit.0 == *index && edit.1 == *key)
        };
        let is_descendant = match self {
            Self::Layered {
                base: own_base,
                edits: own_edits,
                ..
            } => own_base.is(base) && own_edits.iter().all(is_kept),
            _ => std::ptr::eq(self, base.content()),
        };
        is_descendant.then(|| edits.iter().map(|edit| edit.0))
    }

    #[inline]
    fn find(&self, key: &str) -> Option<(usize, &Value)> {
        match self {
            Self::Few(pairs) => pairs
                .iter()
                .position(|pair| pair.0.as_str() == key)
                .map(|index| (index, &pairs[index].1)),
            Self::Many(map) => map.get_full(key).map(|(index, _, value)| (index, value)),
            Self::Layered { base, edits, .. } => {
                match edits.iter().find(|edit| edit.1.as_str() == key) {
                    Some((index, _, value)) => Some((*index, value)),
                    None => base.content().find(key),
                }
            }
        }
    }

    fn value_mut(&mut self, index: usize) -> &mut Value {
        if matches!(self, Self::Layered { edits, .. } if edits.len() >= MAX_LAYERED_EDITS) {
            self.flatten();
        }
        match self {
            Self::Few(pairs) => &mut pairs[index].1,
            Self::Many(map) => &mut map[index],
            Self::Layered { base, edits, .. } => {
                // In order of index, so that changes come out in the order of the map.
                let position = edits
                    .binary_search_by_key(&index, |edit| edit.0)
                    .unwrap_or_else(|position| {
                        let (key, value) = base
                            .content()
                            .at(index)
                            .expect("an index that is not edited is in the base");
                        edits.insert(position, (index, key.clone(), value.clone()));
                        position
                    });
                &mut edits[position].2
            }
        }
    }

    /// Adds a key that is not there, and returns its index.
    #[inline]
    fn push(&mut self, key: Text, value: Value) -> usize {
        let index = self.len();
        match self {
            Self::Few(pairs) if pairs.len() < MAX_FEW => pairs.push((key, value)),
            Self::Few(pairs) => {
                *self = Self::Many(Box::new(pairs.drain(..).chain([(key, value)]).collect()))
            }
            Self::Many(map) => _ = map.insert(key, value),
            Self::Layered { edits, length, .. } if edits.len() < MAX_LAYERED_EDITS => {
                edits.push((index, key, value));
                *length += 1;
            }
            Self::Layered { .. } => _ = self.flatten().push(key, value),
        }
        index
    }

    fn flatten(&mut self) -> &mut Self {
        *self = self
            .iter()
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        self
    }
}

impl Content for Entries {
    fn read(source: &Source) -> Self {
        source.entries().collect()
    }

    fn copy_for_edit(shared: &Shared<Self>) -> Self {
        match shared.content() {
            Self::Few(pairs) if pairs.len() <= MAX_COPIED => {
                // With room for the key that the edit is about to add.
                let mut copy = Vec::with_capacity(pairs.len() + 1);
                copy.extend_from_slice(pairs);
                Self::Few(copy)
            }
            layered @ Self::Layered { .. } => layered.clone(),
            flat => Self::Layered {
                base: shared.clone(),
                edits: Vec::new(),
                length: flat.len(),
            },
        }
    }

    fn move_values_into(self, values: &mut Vec<Value>) {
        match self {
            Self::Few(pairs) => values.extend(pairs.into_iter().map(|(_, value)| value)),
            Self::Many(map) => values.extend(map.into_values()),
            Self::Layered { base, edits, .. } => {
                values.extend(edits.into_iter().map(|(.., value)| value));
                base.release_into(values);
            }
        }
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
