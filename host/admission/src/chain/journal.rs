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
        let entry = |change: &Change| Entry {
            member,
            change: change.clone(),
            intent: footprint.intent(&change.field),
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
        if self.entries.is_empty() {
            return Vec::new();
        }
        let last_writers: HashMap<&Field, &Entry> = self
            .entries
            .iter()
            .map(|entry| (&entry.change.field, entry))
            .collect();
        let mut attributed: Vec<(&Entry, Change)> = Vec::with_capacity(last_writers.len());
        let mut new_items: Vec<(Field, usize)> = Vec::new();
        for change in changes(original, settled) {
            // A map that was emptied, or a reordering made in steps, has no entry of its own.
            let inside = || {
                self.entries
                    .iter()
                    .rfind(|entry| entry.change.field.is_within(&change.field))
            };
            let own = change
                .field
                .ancestors()
                .find_map(|field| last_writers.get(field).copied());
            let Some(entry) = own.or_else(inside) else {
                continue;
            };
            while new_items
                .last()
                .is_some_and(|(item, _)| !change.field.is_within(item))
            {
                new_items.pop();
            }
            let is_part_of_own_item = new_items
                .last()
                .is_some_and(|&(_, member)| member == entry.member);
            if change.adds_item() {
                new_items.push((change.field.clone(), entry.member));
            }
            if !is_part_of_own_item {
                attributed.push((entry, change));
            }
        }
        attributed.sort_by_key(|(entry, _)| entry.member);
        let credit = |(entry, change): (&Entry, Change)| FieldChange {
            policy: members[entry.member].policy().name.clone(),
            field: change.field,
            value: change.after,
            is_default: entry.intent == Intent::Default,
        };
        attributed.into_iter().map(credit).collect()
    }
}
