//! What has to work while wasmit is down, so that it can come back or be removed.

use super::atom::{ANY, Atom, Atoms, overlaps};
use super::cel::{self, Versions};
use crate::config::NAME;

/// API groups that no policy ever gets: leases, token and access reviews, wasmit's own resources,
/// and webhook configurations, which the API server itself never sends.
pub(crate) const EXEMPT_GROUPS: [&str; 5] = [
    "admissionregistration.k8s.io",
    "authentication.k8s.io",
    "authorization.k8s.io",
    "coordination.k8s.io",
    "wasmit.dev",
];

pub(super) fn is_exempt(atom: &Atom) -> bool {
    EXEMPT_GROUPS.contains(&atom.group.as_str())
}

/// The condition that keeps the exempt groups from a wildcard.
pub(super) fn guard(atoms: &Atoms) -> Option<String> {
    let groups = serde_json::json!(EXEMPT_GROUPS);
    (atoms.iter().any(|atom| atom.group == ANY))
        .then(|| cel::not(&format!("request.resource.group in {groups}")))
}

/// Requests that policies get, and that go through without them when wasmit does not answer.
pub(super) struct Vital {
    pub atom: Atom,
    /// Which objects, if not all.
    pub name_test: Option<String>,
}

impl Vital {
    /// Nodes, and the cluster-scoped objects that an upgrade or an uninstall has to write.
    pub fn among(atoms: &Atoms) -> impl Iterator<Item = Self> {
        let is_ours = format!("{} == '{NAME}'", cel::NAME);
        let is_our_crd = format!("{}.endsWith('.wasmit.dev')", cel::NAME);
        let all = [
            ("", "nodes", None),
            (
                "apiextensions.k8s.io",
                "customresourcedefinitions",
                Some(is_our_crd),
            ),
            (
                "rbac.authorization.k8s.io",
                "clusterroles",
                Some(is_ours.clone()),
            ),
            (
                "rbac.authorization.k8s.io",
                "clusterrolebindings",
                Some(is_ours),
            ),
        ];
        let vital = all.map(|(group, resource, name_test)| Self {
            atom: Atom {
                scope: wasmit_api::Scope::Cluster,
                ..Atom::whole(group, resource)
            },
            name_test,
        });
        vital.into_iter().filter(|it| overlaps(atoms, &it.atom))
    }

    /// Whether every request of the atom is vital.
    pub fn contains(&self, atom: &Atom) -> bool {
        self.name_test.is_none()
            && Atom::whole(&self.atom.group, &self.atom.resource).contains(atom)
    }

    pub fn condition(&self) -> String {
        let resource = cel::covered_by(&[self.atom.clone()].into(), Versions::All);
        cel::all([resource].into_iter().chain(self.name_test.clone()))
    }
}
