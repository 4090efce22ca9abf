//! The requests that one policy may match, as far as the API server can tell.
//!
//! A region is never smaller than the policy's match. The policy's own `matchConditions` are left
//! to the chain, because they may read the Namespace or a field that another policy sets.

use std::collections::{BTreeMap, BTreeSet};

use wasmit_api::{FailurePolicy, Mode, Revision};

use super::atom::{Atom, Atoms, minimal, overlaps};
use super::cel::{self, Versions};
use super::lockout::{Vital, is_exempt};
use crate::labels::Requirement;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Region {
    /// Whether its requests are refused while wasmit is down.
    pub fails_closed: bool,
    pub atoms: Atoms,
    /// CEL that all has to hold.
    pub conditions: BTreeSet<String>,
    pub namespace_labels: BTreeSet<Requirement>,
}

impl Region {
    /// One region, and for a policy that fails closed, another for each vital resource in it.
    pub fn all_of(revision: &Revision, conditions: BTreeSet<String>) -> Vec<Self> {
        let (spec, matching) = (&revision.spec, &revision.matching);
        let mut atoms = minimal(&Atom::all_of(&matching.rules));
        atoms.retain(|atom| !is_exempt(atom));
        let open = Self {
            fails_closed: false,
            atoms,
            conditions,
            namespace_labels: Requirement::all_of(&matching.namespace_selector),
        };
        if spec.mode != Mode::Enforce || spec.failure_policy != FailurePolicy::Fail {
            return vec![open];
        }
        let mut closed = Self {
            fails_closed: true,
            ..open.clone()
        };
        let mut regions = Vec::new();
        for vital in Vital::among(&open.atoms) {
            closed.atoms.retain(|atom| !vital.contains(atom));
            if overlaps(&closed.atoms, &vital.atom) {
                closed.conditions.insert(cel::not(&vital.condition()));
            }
            let mut spared = open.within(&vital.atom);
            spared.conditions.extend(vital.object_test);
            regions.push(spared);
        }
        regions.push(closed);
        regions
    }

    pub fn within(&self, bounds: &Atom) -> Self {
        Self {
            atoms: (self.atoms.iter())
                .filter_map(|atom| atom.within(bounds))
                .collect(),
            ..self.clone()
        }
    }

    /// Whether `other` adds nothing to this.
    pub fn contains(&self, other: &Self) -> bool {
        self.fails_closed >= other.fails_closed
            && self.conditions.is_subset(&other.conditions)
            && self.namespace_labels.is_subset(&other.namespace_labels)
            && (other.atoms.iter()).all(|atom| self.atoms.iter().any(|own| own.contains(atom)))
    }
}

/// True in any of the regions, whatever the Namespace's labels, which CEL cannot see. Rules that
/// several share are tested once, since the API server evaluates this for every request.
pub(super) fn to_cel<'a>(
    regions: impl IntoIterator<Item = &'a Region>,
    versions: Versions,
) -> String {
    let mut by_rules = BTreeMap::<_, Vec<_>>::new();
    for region in regions {
        let conditions = cel::all(region.conditions.clone());
        by_rules.entry(&region.atoms).or_default().push(conditions);
    }
    cel::any(by_rules.into_iter().map(|(atoms, conditions)| {
        cel::all([cel::covered_by(atoms, versions), cel::any(conditions)])
    }))
}

/// The same requests in as few regions as is simple to find.
pub(super) fn essential(regions: impl IntoIterator<Item = Region>) -> Vec<Region> {
    let mut kept: Vec<Region> = Vec::new();
    for region in BTreeSet::from_iter(regions) {
        if !region.atoms.is_empty() && !kept.iter().any(|known| known.contains(&region)) {
            kept.retain(|known| !region.contains(known));
            kept.push(region);
        }
    }
    kept
}
