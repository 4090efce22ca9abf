//! One version of all policies and exceptions. A request sees exactly one.

use std::sync::Arc;

use wasmit_api::Mode;

use crate::index::{Index, Shelf};
use crate::{Exception, Phase, Policy};

#[derive(Default)]
pub struct PolicySet {
    policies: Vec<Arc<Policy>>,
    exceptions: Vec<Arc<Exception>>,
    /// For each policy, the positions of the exceptions that name it.
    exceptions_by_policy: Vec<Vec<usize>>,
    mutators: Index,
    validators: Index,
    rehearses_mutators: bool,
}

impl PolicySet {
    /// The order of the arguments makes no difference.
    pub fn new(mut policies: Vec<Arc<Policy>>, exceptions: Vec<Arc<Exception>>) -> Self {
        policies
            .sort_by(|left, right| (left.priority, &left.name).cmp(&(right.priority, &right.name)));
        Self::in_order(policies, exceptions)
    }

    /// The set as it would run if names sorted the other way, to show what hangs on them.
    pub fn with_names_reversed(&self) -> Self {
        let mut policies: Vec<_> = self.policies.iter().rev().cloned().collect();
        policies.sort_by_key(|policy| policy.priority);
        Self::in_order(policies, self.exceptions.clone())
    }

    fn in_order(policies: Vec<Arc<Policy>>, mut exceptions: Vec<Arc<Exception>>) -> Self {
        exceptions.sort_by(|left, right| left.name.cmp(&right.name));
        let naming = |policy: &Arc<Policy>| {
            (0..exceptions.len())
                .filter(|&at| exceptions[at].names(&policy.name))
                .collect()
        };
        let index = |phase| {
            let in_phase = policies
                .iter()
                .enumerate()
                .filter(|(_, policy)| policy.phases.contains(&phase));
            Index::new(in_phase.map(|(position, policy)| (position, policy.resolved_match())))
        };
        Self {
            exceptions_by_policy: policies.iter().map(naming).collect(),
            mutators: index(Phase::Mutate),
            validators: index(Phase::Validate),
            rehearses_mutators: (policies.iter())
                .any(|it| it.mode != Mode::Enforce && it.phases.contains(&Phase::Mutate))
                && (policies.iter()).any(|it| it.phases.contains(&Phase::Validate)),
            policies,
            exceptions,
        }
    }

    /// In the order in which they run: by priority, then by name.
    pub fn policies(&self) -> &[Arc<Policy>] {
        &self.policies
    }

    pub fn exceptions(&self) -> &[Arc<Exception>] {
        &self.exceptions
    }

    /// Whether it has `warn` or `audit` mutators, and validators to judge what they would do.
    pub(crate) fn rehearses_mutators(&self) -> bool {
        self.rehearses_mutators
    }

    pub(crate) fn shelf(&self, phase: Phase, resource: &str) -> &Shelf {
        match phase {
            Phase::Mutate => self.mutators.shelf(resource),
            Phase::Validate => self.validators.shelf(resource),
        }
    }

    pub(crate) fn exceptions_for(&self, position: usize) -> impl Iterator<Item = &Exception> {
        self.exceptions_by_policy[position]
            .iter()
            .map(|&at| &*self.exceptions[at])
    }
}
