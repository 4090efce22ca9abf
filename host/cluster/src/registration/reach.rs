//! Finds requests that a policy matches and will never get, which would otherwise go unnoticed.

use std::collections::{BTreeMap, BTreeSet};

use wasmit_api::Revision;

use super::atom::{ANY, Atom};
use super::lockout::is_exempt;
use crate::Config;
use crate::problem::{Problem, Reason};

pub(crate) struct Reach {
    excluded_namespaces: BTreeSet<String>,
    /// The versions that policies name, by phase, group and resource.
    versions: BTreeMap<(&'static str, String, String), BTreeSet<String>>,
}

impl Reach {
    pub fn new<'a>(config: &Config, revisions: impl Iterator<Item = &'a Revision>) -> Self {
        let mut versions = BTreeMap::<_, BTreeSet<_>>::new();
        for revision in revisions {
            for atom in Atom::all_of(&revision.matching.rules) {
                for phase in revision.phases.iter().filter(|_| atom.version != ANY) {
                    let key = (phase.as_str(), atom.group.clone(), atom.resource.clone());
                    versions
                        .entry(key)
                        .or_default()
                        .insert(atom.version.clone());
                }
            }
        }
        Self {
            excluded_namespaces: config.excluded_namespaces.clone(),
            versions,
        }
    }

    pub fn check(&self, revision: &Revision) -> Result<(), Problem> {
        let mut namespaces = revision.matching.namespaces.iter();
        if let Some(name) = namespaces.find(|name| self.excluded_namespaces.contains(*name)) {
            let message =
                format!("this installation keeps every policy out of the namespace {name}");
            return Err(Problem::new(Reason::Exempt, message));
        }
        let atoms = Atom::all_of(&revision.matching.rules);
        if let Some(Atom { group, .. }) = atoms.iter().find(|atom| is_exempt(atom)) {
            let message = format!("no policy gets requests for the API group {group}");
            return Err(Problem::new(Reason::Exempt, message));
        }
        for atom in &atoms {
            let (group, resource) = (&atom.group, &atom.resource);
            let keys =
                (revision.phases.iter()).map(|it| (it.as_str(), group.clone(), resource.clone()));
            let mut named = keys.filter_map(|key| self.versions.get(&key)).flatten();
            let is_missed = |version: &&String| {
                let other = Atom {
                    version: version.to_string(),
                    ..atom.clone()
                };
                !atoms.iter().any(|own| own.contains(&other))
            };
            if let Some(version) = named.find(is_missed) {
                let message = format!(
                    "{resource} are also registered as {version}, and a request in that version is not converted to {}: add {version} to apiVersions",
                    atom.version
                );
                return Err(Problem::new(Reason::VersionConflict, message));
            }
        }
        Ok(())
    }
}
