//! Rule 5: a policy that adds a little more each time it runs must not do so on every rerun.
//!
//! A new value on a rerun proves nothing by itself: a checksum rightly follows its input. So the
//! policy runs once more on its own output, and only a change there shows that it is at fault.

use foldhash::{HashMap, HashSet};
use wasmit_document::{Change, Field, Value};

use super::journal::Journal;
use super::member::Member;
use super::screen::Screen;
use crate::DropReason;
use crate::review::{Finished, Review};

pub(super) const WARNING: &str = "is not idempotent: it changes its own output, so its repeated edits were dropped. Have it check before it adds";

/// What a policy's earlier runs changed.
pub(super) struct History<'a> {
    values: HashMap<&'a Field, Vec<&'a Option<Value>>>,
    extended_lists: HashSet<&'a Field>,
}

impl<'a> History<'a> {
    pub fn of(member: usize, journal: &'a Journal) -> Self {
        let mut history = Self {
            values: HashMap::default(),
            extended_lists: HashSet::default(),
        };
        for entry in journal
            .since(0)
            .iter()
            .filter(|entry| entry.member == member)
        {
            let change = &entry.change;
            history
                .values
                .entry(&change.field)
                .or_default()
                .push(&change.after);
            history
                .extended_lists
                .extend(change.field.parent().filter(|_| change.field.is_item()));
        }
        history
    }

    /// A new value for a field that it had changed. Another item for a list counts as one.
    fn is_revised_by(&self, change: &Change) -> bool {
        match self.values.get(&change.field) {
            Some(values) => !values.contains(&&change.after),
            None => {
                change.field.is_item()
                    && change
                        .field
                        .parent()
                        .is_some_and(|list| self.extended_lists.contains(list))
            }
        }
    }
}

pub(super) async fn screen(
    member: &mut Member<'_>,
    history: &History<'_>,
    screen: &mut Screen<'_>,
    review: &mut Review<'_>,
    run: &Finished,
    pass: usize,
) {
    if !member.is_not_idempotent
        && screen
            .changes()
            .iter()
            .any(|change| history.is_revised_by(change))
    {
        let again = review.run(member.policy(), &run.object, pass).await;
        review.record_of(&again).is_idempotence_check = true;
        member.is_not_idempotent = again.object != run.object;
    }
    if member.is_not_idempotent {
        screen.drop_where(DropReason::NotIdempotent, |change, _| {
            history.is_revised_by(change)
        });
    }
}
