"""What a policy matches unless its manifest says otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Operation = Literal["CREATE", "UPDATE", "DELETE", "CONNECT"]


@dataclass(frozen=True)
class Rule:
    """A webhook rule. Only a policy's manifest can ask for wildcards, Secrets and RBAC objects."""

    group: str
    version: str
    resources: Sequence[str]
    operations: Sequence[Operation] = ("CREATE", "UPDATE")

    def __json__(self) -> dict[str, Any]:
        return {
            "apiGroups": [self.group],
            "apiVersions": [self.version],
            "resources": self.resources,
            "operations": self.operations,
        }


NEW_PODS = Rule("", "v1", ["pods"], ["CREATE"])
"""Pods as they are created: the one time that most of their spec can change."""

DEBUG_CONTAINERS = Rule("", "v1", ["pods/ephemeralcontainers"], ["UPDATE"])
"""Ephemeral containers as `kubectl debug` adds them."""

PODS_AND_WORKLOADS = (
    Rule("", "v1", ["pods", "podtemplates", "replicationcontrollers"]),
    DEBUG_CONTAINERS,
    Rule("apps", "v1", ["daemonsets", "deployments", "replicasets", "statefulsets"]),
    Rule("batch", "v1", ["cronjobs", "jobs"]),
)
"""Pods and the workloads that make them, created or updated, and debug containers."""
