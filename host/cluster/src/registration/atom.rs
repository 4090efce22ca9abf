//! Rules taken apart into single combinations, which are simple to compare.

use std::collections::{BTreeMap, BTreeSet};

use wasmit_api::{Operation, Rule, Scope};

pub(super) const ANY: &str = "*";

pub(super) type Atoms = BTreeSet<Atom>;

/// Any of the names may be `*`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Atom {
    pub group: String,
    pub version: String,
    pub resource: String,
    /// Empty for the resource itself, which `*` includes.
    pub sub_resource: String,
    pub operation: Operation,
    pub scope: Scope,
}

impl Atom {
    /// Every request for a resource.
    pub fn whole(group: &str, resource: &str) -> Self {
        Self {
            group: group.to_owned(),
            version: ANY.to_owned(),
            resource: resource.to_owned(),
            sub_resource: ANY.to_owned(),
            operation: Operation::All,
            scope: Scope::All,
        }
    }

    pub fn all_of(rules: &[Rule]) -> Atoms {
        let mut atoms = Atoms::new();
        for rule in rules {
            for (group, version) in pairs(&rule.api_groups, &rule.api_versions) {
                for (path, &operation) in pairs(&rule.resources, &rule.operations) {
                    let (resource, sub_resource) = path.split_once('/').unwrap_or((path, ""));
                    atoms.insert(Self {
                        version: version.clone(),
                        sub_resource: sub_resource.to_owned(),
                        operation,
                        scope: rule.scope,
                        ..Self::whole(group, resource)
                    });
                }
            }
        }
        atoms
    }

    pub fn contains(&self, other: &Self) -> bool {
        let fits = |wide: &str, narrow: &str| wide == ANY || wide == narrow;
        fits(&self.resource, &other.resource)
            && fits(&self.group, &other.group)
            && fits(&self.version, &other.version)
            && fits(&self.sub_resource, &other.sub_resource)
            && fits(self.operation.as_str(), other.operation.as_str())
            && (self.scope == Scope::All || self.scope == other.scope)
    }

    /// The part of this that `other` has too. Versions do not count, since the API server converts
    /// a request to one that a webhook asks for.
    pub fn within(&self, other: &Self) -> Option<Self> {
        let name = |own: &str, other| narrower(own, other, ANY).map(str::to_owned);
        Some(Self {
            resource: name(&self.resource, &other.resource)?,
            group: name(&self.group, &other.group)?,
            version: self.version.clone(),
            sub_resource: name(&self.sub_resource, &other.sub_resource)?,
            operation: narrower(self.operation, other.operation, Operation::All)?,
            scope: narrower(self.scope, other.scope, Scope::All)?,
        })
    }

    /// As a rule writes it.
    pub fn path(&self) -> String {
        match self.sub_resource.as_str() {
            "" => self.resource.clone(),
            sub_resource => format!("{}/{sub_resource}", self.resource),
        }
    }
}

pub(super) fn overlaps(atoms: &Atoms, other: &Atom) -> bool {
    atoms.iter().any(|atom| atom.within(other).is_some())
}

/// The same requests, with no atom that another contains.
pub(super) fn minimal(atoms: &Atoms) -> Atoms {
    let is_needed = |atom: &&Atom| !atoms.iter().any(|it| it != *atom && it.contains(atom));
    atoms.iter().filter(is_needed).cloned().collect()
}

/// Rules that the API server accepts: it refuses one in which a wildcard has company.
pub(super) fn to_rules(atoms: &Atoms) -> Vec<Rule> {
    let mut operations = BTreeMap::<_, Vec<_>>::new();
    for atom in minimal(atoms) {
        let key = (atom.path(), (atom.group, atom.version, atom.scope));
        operations.entry(key).or_default().push(atom.operation);
    }
    let mut resources = BTreeMap::<_, Vec<_>>::new();
    for ((path, place), operations) in operations {
        let alone = path.contains(ANY).then(|| path.clone());
        resources
            .entry((place, operations, alone))
            .or_default()
            .push(path);
    }
    (resources.into_iter())
        .map(
            |(((group, version, scope), operations, _), resources)| Rule {
                api_groups: vec![group],
                api_versions: vec![version],
                resources,
                operations,
                scope,
            },
        )
        .collect()
}

fn narrower<T: PartialEq>(left: T, right: T, any: T) -> Option<T> {
    if left == any {
        return Some(right);
    }
    (right == any || left == right).then_some(left)
}

fn pairs<'a, A, B>(left: &'a [A], right: &'a [B]) -> impl Iterator<Item = (&'a A, &'a B)> {
    (left.iter()).flat_map(move |first| right.iter().map(move |second| (first, second)))
}
