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

/// A request for a kubelet's client certificate. Other signers' stay guarded: one can make an admin.
const IS_FOR_KUBELET: &str = "(object != null && has(object.spec) && has(object.spec.signerName) \
    && object.spec.signerName == 'kubernetes.io/kube-apiserver-client-kubelet')";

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
    pub object_test: Option<String>,
}

impl Vital {
    /// The cluster-scoped objects that a node has to write to join and turn ready, since wasmit may
    /// need a new one to run on, and those that an upgrade or an uninstall has to write.
    pub fn among(atoms: &Atoms) -> impl Iterator<Item = Self> {
        let is_ours = format!("{} == '{NAME}'", cel::NAME);
        let is_our_crd = format!("{}.endsWith('.wasmit.dev')", cel::NAME);
        let all = [
            ("", "nodes", None),
            ("storage.k8s.io", "csinodes", None),
            (
                "certificates.k8s.io",
                "certificatesigningrequests",
                Some(IS_FOR_KUBELET.to_owned()),
            ),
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
        let vital = all.map(|(group, resource, object_test)| Self {
            atom: Atom {
                scope: wasmit_api::Scope::Cluster,
                ..Atom::whole(group, resource)
            },
            object_test,
        });
        vital.into_iter().filter(|it| overlaps(atoms, &it.atom))
    }

    /// Whether every request of the atom is vital.
    pub fn contains(&self, atom: &Atom) -> bool {
        self.object_test.is_none()
            && Atom::whole(&self.atom.group, &self.atom.resource).contains(atom)
    }

    pub fn condition(&self) -> String {
        let resource = cel::covered_by(&[self.atom.clone()].into(), Versions::All);
        cel::all([resource].into_iter().chain(self.object_test.clone()))
    }
}
