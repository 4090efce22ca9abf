//! The steps by which a policy names a location.

use std::fmt;

use crate::{List, Text, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(Text),
    Index(usize),
    /// The first list item that has every field of this map.
    Item(Value),
}

impl Step {
    /// The value that a row of steps leads to.
    pub fn follow<'a>(start: &'a Value, steps: &[Self]) -> Option<&'a Value> {
        steps.iter().try_fold(start, |value, step| match step {
            Self::Key(key) => value.get(key),
            _ => value
                .as_list()
                .and_then(|list| list.get(step.position_in(list)?)),
        })
    }

    pub(crate) fn position_in(&self, list: &List) -> Option<usize> {
        match self {
            Self::Key(_) => None,
            Self::Index(index) => (*index < list.len()).then_some(*index),
            Self::Item(fields) => {
                let fields = fields.as_map()?;
                list.iter().position(|item| {
                    fields
                        .iter()
                        .all(|(key, value)| item.get(key) == Some(value))
                })
            }
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => write!(f, ".{key}"),
            Self::Index(index) => write!(f, "[{index}]"),
            // Its fields are left out: they could be a Secret's values.
            Self::Item(_) => f.write_str("[…]"),
        }
    }
}
