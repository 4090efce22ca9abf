//! Every change that stood, in order, and from that (rule 9) who set each field.

use foldhash::HashMap;
use wasmit_document::{Change, Field, Footprint, Intent, Value, changes};

use super::member::Member;
use crate::FieldChange;

#[derive(Default)]
pub(super) struct Journal {
    entries: Vec<Entry>,
}

pub(super) struct Entry {
    /// The position in the chain of the policy that made the change.
    pub member: usize,
    pub change: Change,
    pub intent: Intent,
}

impl Journal {
    pub fn record(&mut self, member: usize, changes: &[Change], footprint: &Footprint) {
        let intent = footprint.intents();
        let entry = |change: &Change| Entry {
            member,
            change: change.clone(),
            intent: intent(&change.field),
        };
        self.entries.extend(changes.iter().map(entry));
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn since(&self, length: usize) -> &[Entry] {
        &self.entries[length..]
    }

    /// The last writer of each field in which the two differ, grouped by policy in chain order.
    pub fn attribute(
        &self,
        original: &Value,
        settled: &Value,
        members: &[Member<'_>],
    ) -> Vec<FieldChange> {
        // If nothing was replaced or removed, every entry still stands and no comparison is needed.
        let only_added = self
            .entries
            .iter()
            .all(|entry| entry.change.before.is_none());
        let mut standing = if only_added {
            let with_final_value = |entry: &'_ Entry| match &entry.change.after {
                Some(Value::Map(_) | Value::List(_)) => entry.change.field.get(settled).cloned(),
                scalar => scalar.clone(),
            };
            self.entries
                .iter()
                .map(|entry| (entry, entry.change.field.clone(), with_final_value(entry)))
                .collect()
        } else {
            self.last_writers(original, settled)
        };

        // An added item stands for the fields that its own author gave it, which follow it.
        let mut new_items: Vec<(Field, usize)> = Vec::new();
        standing.retain(|(entry, field, _)| {
            while new_items
                .pop_if(|(item, _)| !field.is_within(item))
                .is_some()
            {}
            let is_part_of_own_item = new_items
                .last()
                .is_some_and(|&(_, member)| member == entry.member);
            if entry.change.adds_item() && entry.change.field == *field {
                new_items.push((field.clone(), entry.member));
            }
            !is_part_of_own_item
        });
        standing.sort_by_key(|(entry, ..)| entry.member);
        let credit = |(entry, field, value): Standing<'_>| FieldChange {
            policy: members[entry.member].policy().name.clone(),
            field,
            value,
            is_default: entry.intent == Intent::Default,
        };
        standing.into_iter().map(credit).collect()
    }

    fn last_writers(&self, original: &Value, settled: &Value) -> Vec<Standing<'_>> {
        let mut at: HashMap<&Field, &Entry> = HashMap::default();
        // A map that was emptied has no entry of its own, only entries inside it.
        let mut inside: HashMap<&Field, &Entry> = HashMap::default();
        for entry in &self.entries {
            at.insert(&entry.change.field, entry);
            if entry.change.after.is_none() {
                inside.extend(entry.change.field.ancestors().map(|field| (field, entry)));
            }
        }
        let credit = |change: Change| {
            let own = change.field.ancestors().find_map(|field| at.get(field));
            Some((
                *own.or_else(|| inside.get(&change.field))?,
                change.field,
                change.after,
            ))
        };
        changes(original, settled)
            .into_iter()
            .filter_map(credit)
            .collect()
    }
}

/// A field, its final value, and the entry that accounts for it.
type Standing<'a> = (&'a Entry, Field, Option<Value>);
