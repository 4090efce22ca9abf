//! Rule 3: a field that changed and changed back within a pass is contested.

use foldhash::HashMap;
use indexmap::IndexMap;
use wasmit_document::{Field, Footprint, Value};

use super::journal::Entry;
use super::member::Member;
use super::screen::Screen;
use crate::{Conflict, Decider, DropReason, Request};

#[derive(Default)]
pub(super) struct Contests {
    /// For a policy and a field, the values that it may no longer give. None is a removal.
    lost_values: HashMap<(usize, Field), Vec<Option<Value>>>,
    /// The latest loss of each policy on each field.
    conflicts: IndexMap<(usize, Field), Conflict>,
}

struct Contest<'a> {
    winner: &'a Entry,
    loser: &'a Entry,
    decided_by: Decider,
}

impl Contests {
    /// Given the changes of a pass that ended with the object that it began with, settles the
    /// contests of the highest winner. The others may be only its side effects, and then go away.
    pub fn settle(
        &mut self,
        pass: &[Entry],
        members: &[Member<'_>],
        request: &Request,
    ) -> Vec<Conflict> {
        let reads: Vec<_> = (members.iter())
            .map(|member| member.footprint().map(Footprint::reads))
            .collect();
        let has_read = |entry: &Entry| {
            (reads[entry.member].as_ref()).is_some_and(|has_read| has_read(&entry.change.field))
        };
        let mut contests: Vec<_> = contested(pass)
            .into_iter()
            .map(|(first, last)| judge(first, last, members, has_read))
            .collect();
        contests.retain(|contest| {
            !self.has_lost(
                contest.loser.member,
                &contest.loser.change.field,
                &contest.loser.change.after,
            )
        });
        let highest = contests.iter().map(|contest| contest.winner.member).max();
        contests.retain(|contest| Some(contest.winner.member) == highest);

        let record = |Contest {
                          winner,
                          loser,
                          decided_by,
                      }: Contest<'_>| {
            let key = (loser.member, loser.change.field.clone());
            let conflict = Conflict {
                field: winner.change.field.clone(),
                winner: members[winner.member].policy().name.clone(),
                loser: members[loser.member].policy().name.clone(),
                winning_value: request.show(winner.change.after.as_ref()),
                losing_value: request.show(loser.change.after.as_ref()),
                decided_by,
            };
            self.lost_values
                .entry(key.clone())
                .or_default()
                .push(loser.change.after.clone());
            self.conflicts.insert(key, conflict.clone());
            conflict
        };
        contests.into_iter().map(record).collect()
    }

    pub fn screen(&self, member: usize, screen: &mut Screen<'_>) {
        if !self.lost_values.is_empty() {
            // An item that is being added needs all of its fields; the winner changes them next.
            screen.drop_where(DropReason::LostContest, |change, is_in_new_item| {
                !is_in_new_item && self.has_lost(member, &change.field, &change.after)
            });
        }
    }

    pub fn into_conflicts(self) -> Vec<Conflict> {
        self.conflicts.into_values().collect()
    }

    fn has_lost(&self, member: usize, field: &Field, value: &Option<Value>) -> bool {
        self.lost_values
            .get(&(member, field.clone()))
            .is_some_and(|values| values.contains(value))
    }
}

/// The first and the last change of each field that two policies changed. A field inside a
/// contested one is left out, since it comes and goes with that.
fn contested(pass: &[Entry]) -> Vec<(&Entry, &Entry)> {
    let mut spans: IndexMap<&Field, (&Entry, &Entry)> = IndexMap::new();
    for entry in pass {
        spans.entry(&entry.change.field).or_insert((entry, entry)).1 = entry;
    }
    spans.retain(|_, (first, last)| first.member != last.member);
    let holds_contest = |field: &Field| {
        spans
            .get(field)
            .is_some_and(|(first, _)| !first.change.is_reordering)
    };
    let outermost = spans
        .iter()
        .filter(|(field, _)| !field.ancestors().skip(1).any(holds_contest));
    outermost.map(|(_, span)| *span).collect()
}

fn judge<'a>(
    first: &'a Entry,
    last: &'a Entry,
    members: &[Member<'_>],
    has_read: impl Fn(&Entry) -> bool,
) -> Contest<'a> {
    let priority = |entry: &Entry| members[entry.member].policy().priority;
    let is_removal = first.change.after.is_none() || last.change.after.is_none();
    if priority(first) != priority(last) {
        Contest {
            winner: last,
            loser: first,
            decided_by: Decider::Priority,
        }
    } else if is_removal || has_read(first) == has_read(last) {
        Contest {
            winner: last,
            loser: first,
            decided_by: Decider::Name,
        }
    } else if has_read(last) {
        Contest {
            winner: last,
            loser: first,
            decided_by: Decider::Reading,
        }
    } else {
        Contest {
            winner: first,
            loser: last,
            decided_by: Decider::Reading,
        }
    }
}
