//! What makes a list item the same item: Kubernetes' merge keys, else its name, else its value.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use foldhash::HashMap;

use crate::collections::Item;
use crate::compare::Magnitude;
use crate::value::present;
use crate::{Field, MAX_FIELD_DEPTH, Value};

/// Equal hashes are taken for equal items, so the key is one that no requester can know.
static SECRET_HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// Follows an item through versions of its list.
///
/// A parsed item's id is its index. An added item's id comes from its identity, so that it is the
/// same field when it is removed and added again, or added again after the chain restarts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ItemId(u64);

impl ItemId {
    pub fn from_index(index: usize) -> Self {
        Self(index as u64)
    }

    pub fn as_index(self) -> Option<usize> {
        usize::try_from(self.0).ok()
    }

    pub fn or_next_free(mut self, is_taken: impl Fn(Self) -> bool) -> Self {
        while is_taken(self) {
            self = self.nth_after(1);
        }
        self
    }

    pub fn nth_after(self, count: u64) -> Self {
        Self(self.0.wrapping_add(count))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    hash: u64,
    /// False if the item's whole value is all that identifies it.
    pub is_keyed: bool,
}

impl Identity {
    pub fn of(list: &Field, item: &Value) -> Self {
        let keys = keys_of(list, item);
        let mut hasher = SECRET_HASHER.build_hasher();
        for &key in keys {
            key.hash(&mut hasher);
            match present(item.get(key)) {
                Some(value) => hash_value(value, 0, &mut hasher),
                None if key == "protocol" => hash_value(&"TCP".into(), 0, &mut hasher),
                None => {}
            }
        }
        if keys.is_empty() {
            hash_value(item, 0, &mut hasher);
        }
        Self {
            hash: hasher.finish(),
            is_keyed: !keys.is_empty(),
        }
    }

    pub fn item_id(self) -> ItemId {
        ItemId(self.hash)
    }
}

/// The fields that identify this item of this list. The first is there; the others may not be.
pub(crate) fn keys_of(list: &Field, item: &Value) -> &'static [&'static str] {
    let candidates: &[&[&str]] = match list.key() {
        Some("volumeMounts") => &[&["mountPath"]],
        Some("volumeDevices") => &[&["devicePath"]],
        Some("ports") => &[&["containerPort", "protocol"], &["port", "protocol"]],
        Some("hostAliases" | "podIPs" | "hostIPs") => &[&["ip"]],
        Some("topologySpreadConstraints") => &[&["topologyKey", "whenUnsatisfiable"]],
        Some("conditions") => &[&["type"]],
        Some("ownerReferences") => &[&["uid"]],
        Some("resizePolicy") => &[&["resourceName"]],
        Some("subjects") => &[&["name", "kind", "namespace"]],
        _ => &[],
    };
    let by_name: &[&str] = &["name"];
    let mut all = candidates.iter().copied().chain([by_name]);
    // Merging into a collection can change it, and a key has to hold still.
    let is_collection = |value: &Value| matches!(value, Value::Map(_) | Value::List(_));
    all.find(|keys| {
        present(item.get(keys[0])).is_some_and(|first| !is_collection(first))
            && !(keys[1..].iter()).any(|key| item.get(key).is_some_and(is_collection))
    })
    .unwrap_or_default()
}

/// A list whose items mean nothing apart from their order, and so is one value.
pub(crate) fn is_single_value(list: &Field) -> bool {
    matches!(list.key(), Some("command" | "args"))
}

/// For each new item, the position of the old item that it is a version of.
pub(crate) fn align(list: &Field, old: &[Item], new: &[Item]) -> Vec<Option<usize>> {
    let mut waiting: HashMap<Identity, VecDeque<usize>> = HashMap::default();
    for (position, item) in old.iter().enumerate() {
        waiting
            .entry(Identity::of(list, &item.value))
            .or_default()
            .push_back(position);
    }
    let mut is_paired = vec![false; old.len()];
    let mut pair = |item: &Item| {
        let position = waiting
            .get_mut(&Identity::of(list, &item.value))?
            .pop_front()?;
        is_paired[position] = true;
        Some(position)
    };
    let mut pairs: Vec<_> = new.iter().map(&mut pair).collect();

    // An edit changes the identity of an item with no keys. If as many went as came, they are
    // taken to be the same ones, edited.
    let is_unkeyed_map =
        |item: &Item| item.value.as_map().is_some() && keys_of(list, &item.value).is_empty();
    let went: Vec<_> = (0..old.len())
        .filter(|&at| !is_paired[at] && is_unkeyed_map(&old[at]))
        .collect();
    let came: Vec<_> = (0..new.len())
        .filter(|&at| pairs[at].is_none() && is_unkeyed_map(&new[at]))
        .collect();
    if went.len() == came.len() {
        for (new_position, old_position) in came.into_iter().zip(went) {
            pairs[new_position] = Some(old_position);
        }
    }
    pairs
}

fn hash_value(value: &Value, depth: usize, hasher: &mut impl Hasher) {
    std::mem::discriminant(value).hash(hasher);
    match value {
        Value::Null => {}
        Value::Bool(flag) => flag.hash(hasher),
        Value::Number(digits) => Magnitude::of(digits).hash(hasher),
        Value::String(text) => text.hash(hasher),
        _ if depth == MAX_FIELD_DEPTH => value.to_json().hash(hasher),
        Value::List(list) => {
            list.len().hash(hasher);
            list.iter()
                .for_each(|item| hash_value(item, depth + 1, hasher));
        }
        Value::Map(map) => {
            let hash_entry = |(key, value): (&crate::Text, &Value)| {
                let mut entry_hasher = SECRET_HASHER.build_hasher();
                key.hash(&mut entry_hasher);
                hash_value(value, depth + 1, &mut entry_hasher);
                entry_hasher.finish()
            };
            // A sum, because the order of keys makes no difference.
            map.iter()
                .map(hash_entry)
                .fold(0, u64::wrapping_add)
                .hash(hasher);
        }
    }
}
