//! One version of all policies and exceptions. A request sees exactly one.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{Exception, Phase, Policy};

#[derive(Default)]
pub struct PolicySet {
    policies: Vec<Arc<Policy>>,
    exceptions: Vec<Arc<Exception>>,
    /// For each policy, the positions of the exceptions that name it.
    exceptions_by_policy: Vec<Vec<usize>>,
    /// Policies for other resources cost a request nothing.
    mutators: ResourceIndex,
    validators: ResourceIndex,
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
        Self {
            exceptions_by_policy: policies.iter().map(naming).collect(),
            mutators: ResourceIndex::new(&policies, Phase::Mutate),
            validators: ResourceIndex::new(&policies, Phase::Validate),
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

    /// The positions of the policies with a rule that names this resource, or any resource.
    pub(crate) fn naming_resource(&self, phase: Phase, resource: &str) -> &[usize] {
        let index = if phase == Phase::Mutate {
            &self.mutators
        } else {
            &self.validators
        };
        index.by_name.get(resource).unwrap_or(&index.wildcards)
    }

    pub(crate) fn exceptions_for(&self, position: usize) -> impl Iterator<Item = &Exception> {
        self.exceptions_by_policy[position]
            .iter()
            .map(|&at| &*self.exceptions[at])
    }
}

#[derive(Default)]
struct ResourceIndex {
    /// Each list includes the wildcards.
    by_name: HashMap<String, Vec<usize>>,
    wildcards: Vec<usize>,
}

impl ResourceIndex {
    fn new(policies: &[Arc<Policy>], phase: Phase) -> Self {
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::default();
        for (position, policy) in policies
            .iter()
            .enumerate()
            .filter(|(_, policy)| policy.phases.contains(&phase))
        {
            for resource in policy
                .resolved_match()
                .rules
                .iter()
                .flat_map(|rule| &rule.resources)
            {
                let name = resource.split('/').next().unwrap_or_default();
                by_name.entry(name.to_owned()).or_default().push(position);
            }
        }
        let mut wildcards = by_name.remove("*").unwrap_or_default();
        wildcards.dedup();
        for positions in by_name.values_mut() {
            positions.extend(&wildcards);
            positions.sort_unstable();
            positions.dedup();
        }
        Self { by_name, wildcards }
    }
}
