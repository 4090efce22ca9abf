//! Finds requests that a policy matches and will never get, which would otherwise go unnoticed.

use std::collections::BTreeSet;
use std::sync::Arc;

use wasmit_admission::{PolicySet, VersionClash};
use wasmit_api::Revision;

use super::atom::Atom;
use super::lockout::is_exempt;
use crate::Config;
use crate::problem::{Problem, Reason};
use crate::stand_in::stand_in;
use crate::watches::StoredPolicy;

pub(crate) struct Reachability {
    excluded_namespaces: BTreeSet<String>,
    clashes: Vec<VersionClash>,
}

impl Reachability {
    pub fn new(config: &Config, policies: &[StoredPolicy]) -> Self {
        let matchers = policies
            .iter()
            .filter_map(|StoredPolicy { object, status }| {
                stand_in(object.name(), status.active.as_ref()?, "").ok()
            });
        Self {
            excluded_namespaces: config.excluded_namespaces.clone(),
            clashes: PolicySet::new(matchers.map(Arc::new).collect(), Vec::new()).version_clashes(),
        }
    }

    pub fn check(&self, name: &str, revision: &Revision) -> Result<(), Problem> {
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
        match self.clashes.iter().find(|clash| *clash.policy == *name) {
            Some(clash) => Err(Problem::new(Reason::VersionConflict, clash.to_string())),
            None => Ok(()),
        }
    }
}
