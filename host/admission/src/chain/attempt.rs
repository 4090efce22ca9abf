//! Rule 2: passes over the policies, from the request's object until it settles.

use wasmit_document::Value;

use super::contest::Contests;
use super::defaults::{Fillers, Outranked};
use super::frozen::Frozen;
use super::idempotence::{self, History};
use super::journal::Journal;
use super::member::{LastRun, Member};
use super::screen::Screen;
use crate::candidate::Candidate;
use crate::review::{Finished, Review};
use crate::{DropReason, Event, Failure, FailureKind, Outcome, Request, Restart, Verdict};

/// Even if each pass lets only one more policy act, all have acted within (policies + 1) passes.
const SPARE_PASSES: usize = 3;

/// Everything that a restart throws away.
pub(super) struct Attempt<'a> {
    pub members: Vec<Member<'a>>,
    object: Value,
    journal: Journal,
    contests: Contests,
    fillers: Fillers,
    frozen: &'a Frozen,
    outranked: &'a mut Outranked,
    pass: usize,
}

impl<'a> Attempt<'a> {
    pub fn new(
        object: Value,
        candidates: &[&'a Candidate<'a>],
        frozen: &'a Frozen,
        outranked: &'a mut Outranked,
    ) -> Self {
        Self {
            members: candidates
                .iter()
                .map(|candidate| Member::new(candidate))
                .collect(),
            object,
            journal: Journal::default(),
            contests: Contests::default(),
            fillers: Fillers::default(),
            frozen,
            outranked,
            pass: 0,
        }
    }

    pub async fn run(&mut self, review: &mut Review<'_>) -> Result<(), Restart> {
        let mut unsettled_passes = 0;
        loop {
            self.pass += 1;
            let (object_at_start, journal_at_start) = (self.object.clone(), self.journal.len());
            for position in 0..self.members.len() {
                if self.members[position].needs_turn(review, &self.object, self.pass) {
                    self.take_turn(review, position).await?;
                }
            }

            let entries = self.journal.since(journal_at_start);
            if entries.is_empty() {
                return Ok(());
            }
            if self.object == object_at_start {
                let settled = self
                    .contests
                    .settle(entries, &self.members, review.request());
                for conflict in &settled {
                    conflict
                        .field
                        .prune_parents(&mut self.object, review.object());
                }
                if !settled.is_empty() {
                    review
                        .trace
                        .extend(settled.into_iter().map(Event::Contested));
                    unsettled_passes = 0;
                    continue;
                }
            }
            unsettled_passes += 1;
            // Policies that never matched do not count: they must not change the outcome.
            if unsettled_passes
                >= self
                    .members
                    .iter()
                    .filter(|member| member.footprint().is_some())
                    .count()
                    + SPARE_PASSES
            {
                self.fail_those_still_changing(review, journal_at_start);
                return Ok(());
            }
        }
    }

    async fn take_turn(&mut self, review: &mut Review<'_>, position: usize) -> Result<(), Restart> {
        let mut run = review
            .run(self.members[position].policy(), &self.object, self.pass)
            .await;
        if run.verdict == Ok(Verdict::Allow) {
            let lower_defaults = self.fillers.outranked_by(
                position,
                &run.footprint,
                &self.members,
                &self.journal,
                &self.object,
            );
            self.outranked
                .add(lower_defaults, position, &self.members)?;
        }

        let mut screen = Screen::new(&self.object, run.object.clone());
        screen.drop_where(DropReason::Immutable, |change, _| {
            self.frozen.forbids(change)
        });
        self.outranked
            .screen(position, &mut screen, &mut run.footprint);
        self.contests.screen(position, &mut screen);
        if self.members[position].has_left_a_mark && !screen.changes().is_empty() {
            let history = History::of(position, &self.journal);
            idempotence::screen(
                &mut self.members[position],
                &history,
                &mut screen,
                review,
                &run,
                self.pass,
            )
            .await;
        }

        let (object, changes, dropped) = screen.finish();
        self.journal.record(position, &changes, &run.footprint);
        let has_edited = !changes.is_empty();
        let record = review.record_of(&run);
        (record.changes, record.dropped) = (changes, dropped);
        let Finished {
            footprint,
            verdict,
            warnings,
            ..
        } = run;
        self.members[position].finish_turn(
            LastRun {
                object: object.clone(),
                footprint,
                verdict,
                warnings,
            },
            has_edited,
        );
        self.members[position].has_left_a_mark |= self.outranked.has_winner(position);
        self.object = object;
        Ok(())
    }

    fn fail_those_still_changing(&mut self, review: &mut Review<'_>, journal_at_start: usize) {
        for entries in self
            .journal
            .since(journal_at_start)
            .chunk_by(|left, right| left.member == right.member)
        {
            let (member, field) = (
                &mut self.members[entries[0].member],
                &entries[0].change.field,
            );
            let message = format!(
                "it was still changing {field} after {} passes, in a loop with another policy",
                self.pass
            );
            let failure = Failure::new(FailureKind::Unsettled, message);
            review.record_failure(member.policy(), &failure, self.pass);
            member.fail(failure);
        }
    }

    pub fn conclude(mut self, request: &Request, outcome: &mut Outcome) {
        let (conflicts, journal) = (self.contests.into_conflicts(), self.journal);
        for member in &mut self.members {
            let policy = member.policy();
            outcome.add_warnings(policy, member.warnings());
            outcome.add_warnings(
                policy,
                conflicts
                    .iter()
                    .filter(|lost| lost.loser == policy.name)
                    .map(|lost| lost.loss()),
            );
            if member.is_not_idempotent {
                outcome.not_idempotent.push(policy.name.clone());
                outcome.add_warnings(policy, [idempotence::WARNING.to_owned()]);
            }
            outcome.add_verdict(policy, member.take_verdict());
        }
        outcome.conflicts = conflicts;
        outcome.object = request.object.clone();
        if let (Some(original), true) = (&request.object, outcome.is_allowed()) {
            outcome.changes = journal.attribute(original, &self.object, &self.members);
            outcome.object = Some(self.object);
        }
    }
}
