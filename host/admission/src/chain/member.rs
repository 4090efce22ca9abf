//! Rule 1: one policy's place in the chain, and whether it needs another turn.

use std::sync::Arc;

use wasmit_document::{Footprint, Value};

use crate::candidate::Candidate;
use crate::review::Review;
use crate::{Failure, Policy, Verdict};

pub(super) struct Member<'a> {
    candidate: &'a Candidate<'a>,
    /// The version of the object that was last matched, and the answer.
    matched: Option<(Value, Result<bool, Failure>)>,
    last_run: Option<LastRun>,
    /// From earlier runs whose edits stand: a rerun that finds its work done would not repeat them.
    standing_warnings: Vec<String>,
    /// Whether the object would be any different without this policy.
    pub has_left_a_mark: bool,
    pub is_not_idempotent: bool,
}

pub(super) struct LastRun {
    /// The object as the run left it, after screening.
    pub object: Value,
    pub footprint: Footprint,
    pub verdict: Result<Verdict, Failure>,
    pub warnings: Vec<String>,
}

impl<'a> Member<'a> {
    pub fn new(candidate: &'a Candidate<'a>) -> Self {
        Self {
            candidate,
            matched: None,
            last_run: None,
            standing_warnings: Vec::new(),
            has_left_a_mark: false,
            is_not_idempotent: false,
        }
    }

    pub fn policy(&self) -> &'a Arc<Policy> {
        self.candidate.policy
    }

    /// Whether the policy matches the object as it is now, and could do anything new to it.
    pub fn needs_turn(&mut self, review: &mut Review<'_>, object: &Value, pass: usize) -> bool {
        if !self
            .matched
            .as_ref()
            .is_some_and(|(version, _)| version.is_same_collection(object))
        {
            let answer = review.applies(self.candidate, object);
            match &answer {
                Err(failure)
                    if self
                        .matched
                        .as_ref()
                        .is_none_or(|(_, earlier)| *earlier != answer) =>
                {
                    review.record_failure(self.policy(), failure, pass);
                }
                _ => {}
            }
            self.matched = Some((object.clone(), answer));
        }
        self.matches()
            && self
                .last_run
                .as_ref()
                .is_none_or(|last| last.footprint.differs(&last.object, object))
    }

    pub fn finish_turn(&mut self, mut run: LastRun, has_edited: bool) {
        if has_edited {
            self.has_left_a_mark = true;
            self.standing_warnings.append(&mut run.warnings);
        }
        self.last_run = Some(run);
    }

    pub fn footprint(&self) -> Option<&Footprint> {
        self.last_run.as_ref().map(|last| &last.footprint)
    }

    /// Makes a failure the policy's last word, whatever its runs said.
    pub fn fail(&mut self, failure: Failure) {
        self.matched = Some((Value::Null, Err(failure)));
    }

    pub fn has_failed(&self) -> bool {
        match &self.matched {
            Some((_, Ok(true))) => self
                .last_run
                .as_ref()
                .is_some_and(|last| last.verdict.is_err()),
            Some((_, Err(_))) => true,
            _ => false,
        }
    }

    /// The verdict on the settled object. A policy that no longer matches it has none against it.
    pub fn take_verdict(&mut self) -> Result<Verdict, Failure> {
        match (self.matched.take(), self.last_run.take()) {
            (Some((_, Err(failure))), _) => Err(failure),
            (Some((_, Ok(true))), Some(last)) => last.verdict,
            _ => Ok(Verdict::Allow),
        }
    }

    /// Those of the run on the settled object and of runs whose edits stand, each once.
    pub fn warnings(&self) -> Vec<String> {
        let last = self
            .last_run
            .iter()
            .filter(|last| self.matches() && last.verdict.is_ok());
        let mut warnings = Vec::new();
        for warning in self
            .standing_warnings
            .iter()
            .chain(last.flat_map(|last| &last.warnings))
        {
            if !warnings.contains(warning) {
                warnings.push(warning.clone());
            }
        }
        warnings
    }

    fn matches(&self) -> bool {
        matches!(self.matched, Some((_, Ok(true))))
    }
}
