//! Finding a field of one document in an unrelated one, such as the old object.

use std::sync::Mutex;

use foldhash::HashMap;

use crate::field::Segment;
use crate::identity::Identity;
use crate::value::present;
use crate::{Field, List, Value};

pub struct Counterparts {
    root: Value,
    other: Value,
    /// Where each item is in the other's lists, so that many questions cost one pass over each.
    positions: Mutex<HashMap<Field, HashMap<Identity, usize>>>,
}

impl Counterparts {
    pub fn new(root: Value, other: Value) -> Self {
        Self {
            root,
            other,
            positions: Mutex::default(),
        }
    }

    /// The other's value at a field of the root. Items are found by their keys.
    pub fn of(&self, field: &Field) -> Option<&Value> {
        match field.split_last() {
            None => Some(&self.other),
            Some((parent, Segment::Key(key))) => present(self.of(parent)?.get(key)),
            Some((list, Segment::Item { .. })) => {
                let identity = Identity::of(list, field.get(&self.root)?);
                let candidates = self.of(list)?.as_list()?;
                let mut lists = self.positions.lock().expect("nothing panics under it");
                let positions = lists
                    .entry(list.clone())
                    .or_insert_with(|| first_positions(list, candidates));
                candidates.get(*positions.get(&identity)?)
            }
        }
    }
}

fn first_positions(field: &Field, list: &List) -> HashMap<Identity, usize> {
    let items = list.iter().enumerate().rev();
    items
        .map(|(position, item)| (Identity::of(field, item), position))
        .collect()
}
