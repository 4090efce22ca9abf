//! Divides namespaces by their labels. A webhook has one selector and CEL cannot see those labels,
//! so policies with different selectors need webhooks whose selectors never overlap.

use std::collections::BTreeSet;

use wasmit_api::Scope;

use super::atom::{ANY, Atom};
use super::region::{Region, essential};
use crate::labels::Requirement;

/// The API server tries every webhook on every request. Past this many divisions a selector is
/// left to the chain, so its policy covers more namespaces than it matches.
const MAX_DIVISIONS: usize = 7;

/// Some namespaces, and what may match in them.
#[derive(Default)]
pub(super) struct Cell {
    pub namespace_labels: BTreeSet<Requirement>,
    pub regions: Vec<Region>,
}

/// No request is in two of them.
pub(super) fn cells(regions: Vec<Region>) -> Vec<Cell> {
    let whole = || Cell {
        regions: regions.clone(),
        ..Cell::default()
    };
    let mut cells = Vec::new();
    let mut divisions_left = MAX_DIVISIONS;
    whole().divide(&mut divisions_left, &mut cells);
    if cells.len() > 1 {
        // Every selector lets a cluster-scoped object pass, so those get a cell to themselves.
        cells = (cells.into_iter().map(|cell| cell.scoped(Scope::Namespaced)))
            .chain([whole().scoped(Scope::Cluster)])
            .collect();
    }
    for cell in &mut cells {
        cell.regions = essential(cell.regions.drain(..).map(|region| Region {
            namespace_labels: BTreeSet::new(),
            ..region
        }));
    }
    cells
}

impl Cell {
    fn divide(self, divisions_left: &mut usize, cells: &mut Vec<Self>) {
        let requirements = |fails_closed| {
            (self
                .regions
                .iter()
                .filter(move |it| it.fails_closed == fails_closed))
            .flat_map(|region| &region.namespace_labels)
        };
        let is_shared = |it: &&Requirement| {
            (self.regions.iter()).all(|region| region.namespace_labels.contains(it))
        };
        if let Some(shared) = requirements(true)
            .chain(requirements(false))
            .find(is_shared)
        {
            return self.given(shared).divide(divisions_left, cells);
        }
        // Only what fails closed is worth a division: a needless call to the rest blocks nothing.
        match requirements(true).next().filter(|_| *divisions_left > 0) {
            Some(requirement) => {
                *divisions_left -= 1;
                self.given(requirement).divide(divisions_left, cells);
                self.given(&requirement.negated())
                    .divide(divisions_left, cells);
            }
            None => cells.push(self),
        }
    }

    /// The part in which a requirement holds.
    fn given(&self, requirement: &Requirement) -> Self {
        let opposite = requirement.negated();
        let mut regions = self.regions.clone();
        regions.retain_mut(|region| {
            region.namespace_labels.remove(requirement);
            !region.namespace_labels.contains(&opposite)
        });
        Self {
            namespace_labels: &self.namespace_labels | &[requirement.clone()].into(),
            regions: essential(regions),
        }
    }

    fn scoped(mut self, scope: Scope) -> Self {
        let bounds = Atom {
            scope,
            ..Atom::whole(ANY, ANY)
        };
        for region in &mut self.regions {
            *region = region.within(&bounds);
            (region.atoms).retain(|atom| scope == Scope::Namespaced || !is_workload(atom));
        }
        self
    }
}

/// These are always namespaced, and knowing it spares most sets a webhook that is never called.
fn is_workload(atom: &Atom) -> bool {
    matches!(
        (atom.group.as_str(), atom.resource.as_str()),
        ("apps" | "batch", _) | ("", "pods" | "podtemplates" | "replicationcontrollers")
    )
}
