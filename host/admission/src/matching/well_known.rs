//! The resources that policies name most, to catch the two usual slips in a rule: the singular,
//! and the wrong group. A name that is not here passes, since Kubernetes may add it.

const RESOURCES: &[(&str, &[&str])] = &[
    (
        "",
        &[
            "configmaps",
            "namespaces",
            "nodes",
            "persistentvolumeclaims",
            "persistentvolumes",
            "pods",
            "secrets",
            "serviceaccounts",
            "services",
        ],
    ),
    (
        "apps",
        &["daemonsets", "deployments", "replicasets", "statefulsets"],
    ),
    ("autoscaling", &["horizontalpodautoscalers"]),
    ("batch", &["cronjobs", "jobs"]),
    ("networking.k8s.io", &["ingresses", "networkpolicies"]),
    ("policy", &["poddisruptionbudgets"]),
    (
        "rbac.authorization.k8s.io",
        &[
            "clusterrolebindings",
            "clusterroles",
            "rolebindings",
            "roles",
        ],
    ),
];

/// Why none of these groups can have the resource, if that is certain.
pub(super) fn slip(groups: &[String], resource: &str) -> Option<String> {
    // Any other group may define any name.
    if !groups
        .iter()
        .all(|group| RESOURCES.iter().any(|(known, _)| known == group))
    {
        return None;
    }
    let name = resource.split('/').next()?;
    let spellings = [
        name.to_owned(),
        format!("{name}s"),
        format!("{name}es"),
        format!("{}ies", name.trim_end_matches('y')),
    ];
    let (group, plural) = RESOURCES.iter().find_map(|(group, plurals)| {
        Some((
            group,
            plurals
                .iter()
                .find(|plural| spellings.iter().any(|spelling| spelling == *plural))?,
        ))
    })?;
    let is_right = *plural == name && groups.iter().any(|listed| listed == group);
    (!is_right).then(|| format!("the resource is {plural}, in the group {group:?}"))
}
