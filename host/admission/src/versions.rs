//! Policies that want different versions of one resource.
//!
//! The API server calls a webhook once, with one version of the object, and no policy is shown a
//! version that its rules do not name. So a client can pass either policy by using the other's.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::{Name, Phase, PolicySet};

#[derive(Debug, PartialEq, Eq)]
pub struct VersionClash {
    pub policy: Name,
    /// Such as `horizontalpodautoscalers.autoscaling`.
    pub resource: String,
    /// A version that another policy names, or `*`.
    pub version: String,
    pub other: Name,
}

impl PolicySet {
    /// Rules with a wildcard for the group or the resource are left out.
    pub fn version_clashes(&self) -> Vec<VersionClash> {
        let mut wanted: BTreeMap<_, BTreeMap<&Name, BTreeSet<&String>>> = BTreeMap::new();
        for policy in self.policies() {
            for (phase, rule) in pairs(&policy.phases, &policy.resolved_match().rules) {
                // The core group has only ever had v1.
                let is_versioned = |(group, _): &(&String, _)| !matches!(group.as_str(), "" | "*");
                for name in pairs(&rule.api_groups, &rule.resources).filter(is_versioned) {
                    let by_policy = wanted.entry((*phase == Phase::Mutate, name)).or_default();
                    let versions = by_policy.entry(&policy.name).or_default();
                    versions.extend(&rule.api_versions);
                }
            }
        }

        let mut clashes = Vec::new();
        for ((_, (group, resource)), by_policy) in &wanted {
            let askers: BTreeMap<_, _> = (by_policy.iter())
                .flat_map(|(&name, versions)| versions.iter().map(move |&version| (version, name)))
                .collect();
            for (&policy, own) in by_policy {
                let is_missed =
                    |version: &&String| !own.iter().any(|it| *it == "*" || it == version);
                if let Some((&version, &other)) = askers.iter().find(|(it, _)| is_missed(it)) {
                    clashes.push(VersionClash {
                        policy: policy.clone(),
                        resource: format!("{resource}.{group}"),
                        version: version.clone(),
                        other: other.clone(),
                    });
                }
            }
        }
        clashes
    }
}

fn pairs<'a, L, R>(left: &'a [L], right: &'a [R]) -> impl Iterator<Item = (&'a L, &'a R)> {
    (left.iter()).flat_map(move |one| right.iter().map(move |other| (one, other)))
}

impl fmt::Display for VersionClash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            policy,
            resource,
            version,
            other,
        } = self;
        write!(
            f,
            "{policy} can be bypassed: {other} has {resource} sent in version {version}, which \
             {policy} does not match. Give both the same apiVersions"
        )
    }
}
