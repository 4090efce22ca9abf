//! A location in an object that stays true while the object changes around it.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use crate::collections::Item;
use crate::identity::{ItemId, keys_of};
use crate::{Text, Value};

/// The longest path. Anything deeper is tracked, merged and patched as part of one value.
pub const MAX_FIELD_DEPTH: usize = 256;

static HASHER: LazyLock<foldhash::quality::RandomState> = LazyLock::new(Default::default);

/// Keys and list items from the top of an object; the default is the object itself. It follows a
/// list item when its index shifts, and shows as `spec.containers[name=app].image`.
#[derive(Clone, Default)]
pub struct Field(Option<Arc<Link>>);

struct Link {
    parent: Field,
    segment: Segment,
    depth: usize,
    hash: u64,
}

pub(crate) enum Segment {
    Key(Text),
    Item {
        id: ItemId,
        /// Where it was when the field was made, which is where a search for it starts.
        index: usize,
        label: Option<Label>,
    },
}

/// The key and value by which an item is shown. It takes no part in equality.
pub(crate) struct Label(pub &'static str, pub Text);

impl Field {
    pub fn from_keys(keys: &[&str]) -> Self {
        keys.iter()
            .fold(Self::default(), |field, &key| field.child(key.into()))
    }

    pub fn child(&self, key: Text) -> Self {
        let hash = HASHER.hash_one((self.cached_hash(), &key));
        self.linked(Segment::Key(key), hash)
    }

    /// The field of an item of this list.
    pub(crate) fn item(&self, item: &Item, index: usize) -> Self {
        let label =
            keys_of(self, &item.value)
                .first()
                .and_then(|&key| match item.value.get(key)? {
                    Value::String(text) | Value::Number(text) => Some(Label(key, text.clone())),
                    _ => None,
                });
        let segment = Segment::Item {
            id: item.id,
            index,
            label,
        };
        self.linked(segment, HASHER.hash_one((self.cached_hash(), item.id)))
    }

    fn linked(&self, segment: Segment, hash: u64) -> Self {
        Self(Some(Arc::new(Link {
            parent: self.clone(),
            segment,
            depth: self.depth() + 1,
            hash,
        })))
    }

    fn cached_hash(&self) -> u64 {
        self.0.as_ref().map_or(0, |link| link.hash)
    }

    pub(crate) fn split_last(&self) -> Option<(&Self, &Segment)> {
        self.0.as_ref().map(|link| (&link.parent, &link.segment))
    }

    pub fn parent(&self) -> Option<&Self> {
        self.0.as_ref().map(|link| &link.parent)
    }

    /// The last step, if it is a key.
    pub fn key(&self) -> Option<&str> {
        match self.split_last()?.1 {
            Segment::Key(key) => Some(key),
            Segment::Item { .. } => None,
        }
    }

    pub fn is_item(&self) -> bool {
        matches!(self.split_last(), Some((_, Segment::Item { .. })))
    }

    pub fn depth(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.depth)
    }

    /// This field, then its parent, and so on up to the object itself.
    pub fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |field| field.parent())
    }

    /// Whether this is `other` or lies inside it.
    pub fn is_within(&self, other: &Self) -> bool {
        self.depth()
            .checked_sub(other.depth())
            .and_then(|levels| self.ancestors().nth(levels))
            == Some(other)
    }

    /// The value here, in any version of the object that this field came from.
    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        match self.split_last() {
            None => Some(root),
            Some((parent, segment)) => segment.get(parent.get(root)?),
        }
    }

    pub(crate) fn get_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        match self.split_last() {
            None => Some(root),
            Some((parent, Segment::Key(key))) => parent.get_mut(root)?.as_map_mut()?.get_mut(key),
            Some((parent, Segment::Item { id, index, .. })) => {
                let list = parent.get_mut(root)?.as_list_mut()?;
                let position = list.position_near(*id, *index)?;
                Some(&mut list.items_mut()[position].value)
            }
        }
    }

    /// Takes the value here out of its parent.
    pub(crate) fn remove(&self, root: &mut Value) -> Option<Value> {
        // Looking first avoids copying the parents when there is nothing to remove.
        self.get(root)?;
        match self.split_last()? {
            (parent, Segment::Key(key)) => parent.get_mut(root)?.as_map_mut()?.remove(key),
            (parent, Segment::Item { id, index, .. }) => {
                let list = parent.get_mut(root)?.as_list_mut()?;
                let position = list.position_near(*id, *index)?;
                Some(list.items_mut().remove(position).value)
            }
        }
    }

    /// Removes the collections around this field that are empty and that `reference` lacks. They
    /// were made only to hold it, and some (an empty probe) would make the object invalid.
    pub fn prune_parents(&self, root: &mut Value, reference: &Value) {
        for parent in self.ancestors().skip(1) {
            let is_leftover = parent.get(root).is_none_or(Value::is_empty_collection);
            if !is_leftover || parent.get(reference).is_some() {
                break;
            }
            parent.remove(root);
        }
    }
}

impl Segment {
    fn get<'a>(&self, parent: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Key(key) => parent.get(key),
            Self::Item { id, index, .. } => parent
                .as_list()
                .and_then(|list| list.get(list.position_near(*id, *index)?)),
        }
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        let (Some(left), Some(right)) = (&self.0, &other.0) else {
            return self.0.is_none() && other.0.is_none();
        };
        let has_same_segment = || match (&left.segment, &right.segment) {
            (Segment::Key(left), Segment::Key(right)) => left == right,
            (Segment::Item { id: left, .. }, Segment::Item { id: right, .. }) => left == right,
            _ => false,
        };
        Arc::ptr_eq(left, right)
            || (left.hash == right.hash && has_same_segment() && left.parent == right.parent)
    }
}

impl Eq for Field {}

impl Hash for Field {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.cached_hash());
    }
}
