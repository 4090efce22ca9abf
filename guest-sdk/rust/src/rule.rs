//! What a policy matches unless its manifest says otherwise.

use serde::Serialize;

/// A webhook rule. The host refuses wildcards, Secrets and RBAC objects here: only a policy's
/// manifest can ask for those.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    api_groups: [&'static str; 1],
    api_versions: [&'static str; 1],
    resources: &'static [&'static str],
    operations: &'static [Operation],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

impl Rule {
    /// Pods as they are created: the one time that most of their spec can change.
    pub const NEW_PODS: Self = Self::new("", "v1", &["pods"]).on(&[Operation::Create]);

    /// Ephemeral containers as `kubectl debug` adds them.
    pub const DEBUG_CONTAINERS: Self =
        Self::new("", "v1", &["pods/ephemeralcontainers"]).on(&[Operation::Update]);

    /// Pods and the workloads that make them, created or updated, and debug containers.
    pub const PODS_AND_WORKLOADS: &[Self] = &[
        Self::new(
            "",
            "v1",
            &["pods", "podtemplates", "replicationcontrollers"],
        ),
        Self::DEBUG_CONTAINERS,
        Self::new(
            "apps",
            "v1",
            &["daemonsets", "deployments", "replicasets", "statefulsets"],
        ),
        Self::new("batch", "v1", &["cronjobs", "jobs"]),
    ];

    /// Matches CREATE and UPDATE of some resources. The core group is `""`.
    pub const fn new(
        group: &'static str,
        version: &'static str,
        resources: &'static [&'static str],
    ) -> Self {
        Self {
            api_groups: [group],
            api_versions: [version],
            resources,
            operations: &[Operation::Create, Operation::Update],
        }
    }

    /// The same resources, for other operations.
    pub const fn on(self, operations: &'static [Operation]) -> Self {
        Self { operations, ..self }
    }
}
