//! What one run read and wrote, and so what its result depends on.

use foldhash::HashMap;

use crate::identity::ItemId;
use crate::{Field, Step, Value};

#[derive(Default)]
pub struct Footprint {
    probes: Vec<Probe>,
    /// The latest write at each field, numbered so that a later write above it wins.
    intents: HashMap<Field, (usize, Intent)>,
    writes: usize,
    yielded: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Explicit,
    /// Written only because the field was unset.
    Default,
}

struct Probe {
    field: Field,
    aspect: Aspect,
    /// False if only an edit depended on it: the policy itself never saw the value.
    is_read: bool,
}

pub(crate) enum Aspect {
    /// The value and everything in it.
    Whole,
    /// A scalar's value, or which kind of collection is there.
    Kind,
    /// As `Kind`, and which keys or items there are.
    Members,
    /// Which item of a list a step leads to.
    Selection(Step),
}

impl Footprint {
    /// Whether the run could turn out differently on `now` than it would on `then`.
    pub fn differs(&self, then: &Value, now: &Value) -> bool {
        !then.is_same_collection(now)
            && self.probes.iter().any(|probe| {
                probe
                    .aspect
                    .differs(probe.field.get(then), probe.field.get(now))
            })
    }

    /// Whether the policy saw this field's value, or a part of it.
    pub fn has_read(&self, field: &Field) -> bool {
        self.probes
            .iter()
            .filter(|probe| probe.is_read)
            .any(|probe| {
                probe.field.is_within(field)
                    || (matches!(probe.aspect, Aspect::Whole) && field.is_within(&probe.field))
            })
    }

    /// How a field that the run changed was written.
    pub fn intent(&self, field: &Field) -> Intent {
        let latest = field
            .ancestors()
            .filter_map(|field| self.intents.get(field))
            .max_by_key(|(order, _)| order);
        latest.map_or(Intent::Explicit, |&(_, intent)| intent)
    }

    /// The fields that a default found set to something else.
    pub fn yielded(&self) -> &[Field] {
        &self.yielded
    }

    /// Makes the run depend on whether a field is set, though it never touched that field.
    pub fn depend_on(&mut self, field: Field) {
        self.touched(field, Aspect::Kind);
    }

    /// How many fields it holds, as a measure of its memory.
    pub fn size(&self) -> usize {
        self.probes.len()
    }

    pub(crate) fn read(&mut self, field: Field, aspect: Aspect) {
        self.probes.push(Probe {
            field,
            aspect,
            is_read: true,
        });
    }

    pub(crate) fn touched(&mut self, field: Field, aspect: Aspect) {
        self.probes.push(Probe {
            field,
            aspect,
            is_read: false,
        });
    }

    pub(crate) fn wrote(&mut self, field: &Field, intent: Intent) {
        // Explicit is what `intent` assumes, so it needs a record only to overrule a default.
        if intent == Intent::Default || !self.intents.is_empty() {
            self.writes += 1;
            self.intents.insert(field.clone(), (self.writes, intent));
        }
    }

    pub(crate) fn yield_default(&mut self, field: &Field, found: &Value, default: &Value) {
        if found != default {
            self.yielded.push(field.clone());
        }
    }
}

impl Aspect {
    fn differs(&self, then: Option<&Value>, now: Option<&Value>) -> bool {
        match (self, then, now) {
            (Self::Selection(step), ..) => selected(step, then) != selected(step, now),
            (Self::Kind, Some(Value::Map(_)), Some(Value::Map(_)))
            | (Self::Kind, Some(Value::List(_)), Some(Value::List(_))) => false,
            (Self::Members, Some(Value::Map(then)), Some(Value::Map(now))) => {
                then.len() != now.len() || then.iter().any(|(key, _)| now.get(key).is_none())
            }
            (Self::Members, Some(Value::List(then)), Some(Value::List(now))) => !then
                .items()
                .iter()
                .map(|item| item.id)
                .eq(now.items().iter().map(|item| item.id)),
            _ => then != now,
        }
    }
}

fn selected(step: &Step, list: Option<&Value>) -> Option<ItemId> {
    let list = list?.as_list()?;
    Some(list.items()[step.position_in(list)?].id)
}
