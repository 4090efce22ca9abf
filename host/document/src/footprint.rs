//! What one run read and wrote, and so what its result depends on.

use foldhash::{HashMap, HashSet};

use crate::identity::ItemId;
use crate::{Field, Step, Value};

/// Enough for a few fields in each container of a typical pod.
const USUAL_PROBES: usize = 24;

#[derive(Default)]
pub struct Footprint {
    probes: Vec<Probe>,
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
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The policy itself saw the value.
    Read,
    /// Only the result of an edit depended on it.
    Touched,
    Written(Intent),
}

pub(crate) enum Aspect {
    /// The value and everything in it.
    Whole,
    /// A scalar's value, or which kind of collection is there.
    Kind,
    /// As `Kind`, and which keys or items there are.
    Members,
    /// Which item of a list a step leads to.
    Selection(Box<Step>),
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

    /// Tells whether the policy saw a field's value, or a part of it.
    pub fn reads(&self) -> impl Fn(&Field) -> bool {
        let (mut holding_reads, mut read_whole) = (HashSet::default(), HashSet::default());
        for probe in self.probes.iter().filter(|probe| probe.role == Role::Read) {
            holding_reads.extend(probe.field.ancestors());
            read_whole.extend(matches!(probe.aspect, Aspect::Whole).then_some(&probe.field));
        }
        move |field| {
            holding_reads.contains(field) || field.ancestors().any(|it| read_whole.contains(it))
        }
    }

    /// Tells how a field that the run changed was written: by the latest write at or above it.
    pub fn intents(&self) -> impl Fn(&Field) -> Intent + use<> {
        let writes = || {
            self.probes.iter().filter_map(|probe| match probe.role {
                Role::Written(intent) => Some((&probe.field, intent)),
                _ => None,
            })
        };
        let has = |wanted| writes().any(|(_, intent)| intent == wanted);
        // Most runs write in one way only, and need no table.
        let (usual, latest): (_, HashMap<_, _>) =
            match (has(Intent::Default), has(Intent::Explicit)) {
                (true, true) => {
                    let numbered = writes()
                        .enumerate()
                        .map(|(order, (field, intent))| (field.clone(), (order, intent)));
                    (Intent::Explicit, numbered.collect())
                }
                (true, false) => (Intent::Default, HashMap::default()),
                (false, _) => (Intent::Explicit, HashMap::default()),
            };
        move |field| {
            let writes = field
                .ancestors()
                .take_while(|_| !latest.is_empty())
                .filter_map(|field| latest.get(field));
            writes
                .max_by_key(|(order, _)| order)
                .map_or(usual, |&(_, intent)| intent)
        }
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
        self.record(field, aspect, Role::Read);
    }

    pub(crate) fn touched(&mut self, field: Field, aspect: Aspect) {
        self.record(field, aspect, Role::Touched);
    }

    pub(crate) fn wrote(&mut self, field: Field, aspect: Aspect, intent: Intent) {
        self.record(field, aspect, Role::Written(intent));
    }

    fn record(&mut self, field: Field, aspect: Aspect, role: Role) {
        if self.probes.is_empty() {
            self.probes.reserve(USUAL_PROBES);
        }
        self.probes.push(Probe {
            field,
            aspect,
            role,
        });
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
