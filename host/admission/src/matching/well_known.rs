//! The kinds that Kubernetes itself serves, and with them the two usual slips in a rule: the
//! singular, and the wrong group.

use std::sync::LazyLock;

/// A kind as the discovery of Kubernetes 1.34 shows it.
#[derive(Debug)]
pub struct BuiltInKind {
    pub group: &'static str,
    pub kind: &'static str,
    pub plural: String,
    pub is_namespaced: bool,
    /// The preferred one first. A kind that is still in beta also has the `v1` that it will get.
    pub versions: &'static [&'static str],
}

pub fn built_in_kinds() -> &'static [BuiltInKind] {
    static KINDS: LazyLock<Vec<BuiltInKind>> = LazyLock::new(|| {
        let mut all = Vec::new();
        for &(group, versions, namespaced, cluster_scoped) in TABLE {
            for (kinds, is_namespaced) in [(namespaced, true), (cluster_scoped, false)] {
                all.extend(kinds.split_whitespace().map(|kind| BuiltInKind {
                    group,
                    kind,
                    plural: plural(kind),
                    is_namespaced,
                    versions,
                }));
            }
        }
        all
    });
    &KINDS
}

pub fn is_built_in_group(group: &str) -> bool {
    TABLE.iter().any(|(known, ..)| *known == group)
}

/// The name of a kind's resource, by the rules of English.
pub fn plural(kind: &str) -> String {
    let word = kind.to_lowercase();
    let hisses = ["s", "x", "z", "ch", "sh"]
        .iter()
        .any(|end| word.ends_with(end));
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if word == "endpoints" => word,
        _ if hisses => word + "es",
        _ => word + "s",
    }
}

/// Why none of these groups can have the resource, if that is certain. A name that is like no
/// built-in one passes, since Kubernetes may add it.
pub(super) fn slip(groups: &[String], resource: &str) -> Option<String> {
    // Any other group may define any name.
    if !groups.iter().all(|group| is_built_in_group(group)) {
        return None;
    }
    let name = resource.split('/').next()?;
    let spellings = [name.to_owned(), plural(name)];
    let is_listed = |known: &BuiltInKind| groups.iter().any(|group| group == known.group);
    let meant = built_in_kinds()
        .iter()
        .filter(|known| spellings.contains(&known.plural))
        .min_by_key(|known| !is_listed(known))?;
    let BuiltInKind { group, plural, .. } = meant;
    (plural != name || !is_listed(meant))
        .then(|| format!("the resource is {plural}, in the group {group:?}"))
}

const V1: &[&str] = &["v1"];
const IN_BETA: &[&str] = &["v1beta1", "v1alpha1", "v1"];

/// A group, some versions, and the namespaced and the cluster-scoped kinds that have them.
const TABLE: &[(&str, &[&str], &str, &str)] = &[
    (
        "",
        V1,
        "Binding ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate \
         ReplicationController ResourceQuota Secret Service ServiceAccount",
        "ComponentStatus Namespace Node PersistentVolume",
    ),
    (
        "admissionregistration.k8s.io",
        V1,
        "",
        "MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
         ValidatingWebhookConfiguration",
    ),
    (
        "admissionregistration.k8s.io",
        IN_BETA,
        "",
        "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding",
    ),
    ("apiextensions.k8s.io", V1, "", "CustomResourceDefinition"),
    ("apiregistration.k8s.io", V1, "", "APIService"),
    (
        "apps",
        V1,
        "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
        "",
    ),
    (
        "authentication.k8s.io",
        V1,
        "",
        "SelfSubjectReview TokenReview",
    ),
    (
        "authorization.k8s.io",
        V1,
        "LocalSubjectAccessReview",
        "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
    ),
    ("autoscaling", &["v2", "v1"], "HorizontalPodAutoscaler", ""),
    ("batch", V1, "CronJob Job", ""),
    ("certificates.k8s.io", V1, "", "CertificateSigningRequest"),
    ("certificates.k8s.io", IN_BETA, "", "ClusterTrustBundle"),
    ("coordination.k8s.io", V1, "Lease", ""),
    ("discovery.k8s.io", V1, "EndpointSlice", ""),
    ("events.k8s.io", V1, "Event", ""),
    (
        "flowcontrol.apiserver.k8s.io",
        V1,
        "",
        "FlowSchema PriorityLevelConfiguration",
    ),
    (
        "networking.k8s.io",
        V1,
        "Ingress NetworkPolicy",
        "IngressClass",
    ),
    (
        "networking.k8s.io",
        &["v1", "v1beta1"],
        "",
        "IPAddress ServiceCIDR",
    ),
    ("node.k8s.io", V1, "", "RuntimeClass"),
    ("policy", V1, "PodDisruptionBudget", ""),
    (
        "rbac.authorization.k8s.io",
        V1,
        "Role RoleBinding",
        "ClusterRole ClusterRoleBinding",
    ),
    (
        "resource.k8s.io",
        &["v1", "v1beta2", "v1beta1"],
        "ResourceClaim ResourceClaimTemplate",
        "DeviceClass ResourceSlice",
    ),
    ("scheduling.k8s.io", V1, "", "PriorityClass"),
    (
        "storage.k8s.io",
        V1,
        "CSIStorageCapacity",
        "CSIDriver CSINode StorageClass VolumeAttachment",
    ),
    (
        "storage.k8s.io",
        &["v1", "v1beta1", "v1alpha1"],
        "",
        "VolumeAttributesClass",
    ),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_gets_an_english_plural() {
        let plurals = ["Guestbook", "Gateway", "Proxy", "Mesh", "Prometheus"].map(plural);
        assert_eq!(
            plurals.join(" "),
            "guestbooks gateways proxies meshes prometheuses"
        );
    }

    #[test]
    fn a_resource_of_two_groups_is_no_slip_in_either() {
        let slip = |group: &str, resource| slip(&[group.to_owned()], resource);
        assert_eq!(
            [slip("", "events"), slip("events.k8s.io", "events")],
            [None, None]
        );
        assert_eq!(
            slip("events.k8s.io", "event").unwrap(),
            r#"the resource is events, in the group "events.k8s.io""#
        );
    }
}
