//! Which resource serves a kind, and whether it lives in a namespace: what a cluster's discovery
//! would say.

use wasmit_document::Value;

use crate::object::{group_and_version, text_at};

/// The built-in kinds, and those of the CustomResourceDefinitions that it has been shown.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    custom: Vec<Resource>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    pub group: String,
    pub kind: String,
    pub plural: String,
    pub is_namespaced: bool,
}

impl Catalog {
    /// Takes note of an object if it is a CustomResourceDefinition.
    pub fn learn(&mut self, object: &Value) {
        if text_at(object, &["kind"]) == "CustomResourceDefinition" {
            self.add(Resource {
                group: text_at(object, &["spec", "group"]).to_owned(),
                kind: text_at(object, &["spec", "names", "kind"]).to_owned(),
                plural: text_at(object, &["spec", "names", "plural"]).to_owned(),
                is_namespaced: text_at(object, &["spec", "scope"]) != "Cluster",
            });
        }
    }

    pub(crate) fn add(&mut self, resource: Resource) {
        self.custom.push(resource);
    }

    pub fn resource_of(&self, object: &Value) -> Resource {
        self.by_kind(group_and_version(object).0, text_at(object, &["kind"]))
    }

    /// An unknown kind gets an English plural, and a namespace unless it is named `Cluster…`.
    pub fn by_kind(&self, group: &str, kind: &str) -> Resource {
        if let Some(custom) = (self.custom.iter()).rfind(|it| it.group == group && it.kind == kind)
        {
            return custom.clone();
        }
        let is_namespaced = match built_in_kinds(group).find(|(known, _)| *known == kind) {
            Some((_, is_namespaced)) => is_namespaced,
            None => kind == "Cluster" || !kind.starts_with("Cluster"),
        };
        Resource {
            group: group.to_owned(),
            kind: kind.to_owned(),
            plural: plural(kind),
            is_namespaced,
        }
    }

    /// None if the resource is neither built in nor defined.
    pub fn by_plural(&self, group: &str, name: &str) -> Option<Resource> {
        let custom = (self.custom.iter()).rfind(|it| it.group == group && it.plural == name);
        let built_in = || built_in_kinds(group).find(|(kind, _)| plural(kind) == name);
        custom
            .cloned()
            .or_else(|| built_in().map(|(kind, _)| self.by_kind(group, kind)))
    }
}

/// The API groups that Kubernetes itself serves.
pub(crate) fn built_in_groups() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(group, ..)| *group)
}

/// Each kind of a group, and whether it is namespaced.
fn built_in_kinds(group: &str) -> impl Iterator<Item = (&'static str, bool)> {
    let rows = BUILT_IN.iter().filter(move |(known, ..)| *known == group);
    rows.flat_map(|(_, namespaced, cluster)| {
        let namespaced = namespaced.split_whitespace().map(|kind| (kind, true));
        namespaced.chain(cluster.split_whitespace().map(|kind| (kind, false)))
    })
}

fn plural(kind: &str) -> String {
    let word = kind.to_lowercase();
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if word == "endpoints" => word,
        _ if ["s", "x", "z", "ch", "sh"]
            .iter()
            .any(|end| word.ends_with(end)) =>
        {
            word + "es"
        }
        _ => word + "s",
    }
}

/// A group, its namespaced kinds and its cluster-scoped kinds.
const BUILT_IN: &[(&str, &str, &str)] = &[
    (
        "",
        "Binding ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate \
         ReplicationController ResourceQuota Secret Service ServiceAccount",
        "ComponentStatus Namespace Node PersistentVolume",
    ),
    (
        "admissionregistration.k8s.io",
        "",
        "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration \
         ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
    ),
    ("apiextensions.k8s.io", "", "CustomResourceDefinition"),
    ("apiregistration.k8s.io", "", "APIService"),
    (
        "apps",
        "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
        "",
    ),
    ("authentication.k8s.io", "", "SelfSubjectReview TokenReview"),
    (
        "authorization.k8s.io",
        "LocalSubjectAccessReview",
        "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
    ),
    ("autoscaling", "HorizontalPodAutoscaler", ""),
    ("batch", "CronJob Job", ""),
    (
        "certificates.k8s.io",
        "",
        "CertificateSigningRequest ClusterTrustBundle",
    ),
    ("coordination.k8s.io", "Lease", ""),
    ("discovery.k8s.io", "EndpointSlice", ""),
    ("events.k8s.io", "Event", ""),
    (
        "flowcontrol.apiserver.k8s.io",
        "",
        "FlowSchema PriorityLevelConfiguration",
    ),
    (
        "networking.k8s.io",
        "Ingress NetworkPolicy",
        "IPAddress IngressClass ServiceCIDR",
    ),
    ("node.k8s.io", "", "RuntimeClass"),
    ("policy", "PodDisruptionBudget", ""),
    (
        "rbac.authorization.k8s.io",
        "Role RoleBinding",
        "ClusterRole ClusterRoleBinding",
    ),
    (
        "resource.k8s.io",
        "ResourceClaim ResourceClaimTemplate",
        "DeviceClass ResourceSlice",
    ),
    ("scheduling.k8s.io", "", "PriorityClass"),
    (
        "storage.k8s.io",
        "CSIStorageCapacity",
        "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
    ),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_kind_gets_an_english_plural() {
        let plurals = ["Guestbook", "Gateway", "Proxy", "Mesh", "Prometheus"].map(plural);
        assert_eq!(
            plurals,
            [
                "guestbooks",
                "gateways",
                "proxies",
                "meshes",
                "prometheuses"
            ]
        );
    }

    #[test]
    fn a_definition_overrides_the_guess() {
        let definition = r#"{"kind": "CustomResourceDefinition", "spec": {"group": "zoo.example",
            "scope": "Cluster", "names": {"kind": "Mouse", "plural": "mice"}}}"#;
        let mut catalog = Catalog::default();
        catalog.learn(&Value::parse(definition).unwrap());
        let mice = catalog.by_kind("zoo.example", "Mouse");
        assert_eq!((mice.plural.as_str(), mice.is_namespaced), ("mice", false));
        assert_eq!(catalog.by_plural("zoo.example", "mice"), Some(mice));
    }
}
