//! Rule 4: among defaults for one field the highest priority wins, then the first name.
//!
//! Low priorities run first, so a losing default usually gets there first. Others may already have
//! built on its value, which is why the chain restarts instead of overwriting it.

use foldhash::{HashMap, HashSet};
use wasmit_document::{Field, Footprint, Intent, Value, leaves};

use super::journal::Journal;
use super::member::Member;
use super::screen::Screen;
use crate::{DropReason, Restart};

/// Which policy's default filled each field, even if another policy has changed it since.
#[derive(Default)]
pub(super) struct Fillers {
    by_field: HashMap<Field, usize>,
    /// Most reviews never ask, so the journal is indexed only on demand, up to here.
    indexed: usize,
}

impl Fillers {
    /// The lower policies whose defaults stood in the way of this run's, each with the field.
    pub fn outranked_by(
        &mut self,
        member: usize,
        footprint: &Footprint,
        members: &[Member<'_>],
        journal: &Journal,
        object: &Value,
    ) -> Vec<(usize, Field)> {
        if footprint.yielded().is_empty() {
            return Vec::new();
        }
        let filled = journal
            .since(self.indexed)
            .iter()
            .filter(|entry| entry.intent == Intent::Default);
        self.by_field
            .extend(filled.map(|entry| (entry.change.field.clone(), entry.member)));
        self.indexed = journal.len();

        let rank = |position: usize| {
            (
                members[position].policy().priority,
                std::cmp::Reverse(position),
            )
        };
        let mut outranked = Vec::new();
        for field in footprint
            .yielded()
            .iter()
            .filter(|_| !self.by_field.is_empty())
        {
            let parts = field
                .get(object)
                .into_iter()
                .flat_map(|value| leaves(field, value));
            let fillers = parts.filter_map(|part| self.by_field.get(&part).copied());
            outranked.extend(
                fillers
                    .filter(|&filler| rank(filler) < rank(member))
                    .map(|filler| (filler, field.clone())),
            );
        }
        outranked
    }
}

/// The defaults that have to wait until a higher one has set their field. It outlives restarts.
#[derive(Default)]
pub(super) struct Outranked {
    waiting: HashSet<(usize, Field)>,
    winners: HashSet<usize>,
}

impl Outranked {
    /// Asks for a restart if any of the losers is news.
    pub fn add(
        &mut self,
        losers: Vec<(usize, Field)>,
        winner: usize,
        members: &[Member<'_>],
    ) -> Result<(), Restart> {
        let name = |position: usize| members[position].policy().name.clone();
        let mut restart = None;
        for (loser, field) in losers {
            if self.waiting.insert((loser, field.clone())) {
                self.winners.insert(winner);
                restart.get_or_insert_with(|| Restart::OutrankedDefault {
                    field,
                    winner: name(winner),
                    loser: name(loser),
                });
            }
        }
        restart.map_or(Ok(()), Err)
    }

    /// Whether another policy's default is being held back for this one's.
    pub fn has_winner(&self, member: usize) -> bool {
        self.winners.contains(&member)
    }

    pub fn screen(&self, member: usize, screen: &mut Screen<'_>, footprint: &mut Footprint) {
        if self.waiting.is_empty() {
            return;
        }
        let (before, intent) = (screen.before(), footprint.intents());
        let is_awaited = |field: &&Field| {
            self.waiting.contains(&(member, (*field).clone()))
                && field.get(before).is_none_or(Value::is_null)
        };
        screen.drop_where(DropReason::OutrankedDefault, |change, _| {
            let awaited = change.field.ancestors().find(is_awaited);
            let awaited = awaited.filter(|_| intent(&change.field) == Intent::Default);
            // Once the winner has set the field, the loser may still have something to add inside it.
            awaited
                .inspect(|&field| footprint.depend_on(field.clone()))
                .is_some()
        });
    }
}
