// What a policy matches unless its manifest says otherwise.

export type Operation = "CREATE" | "UPDATE" | "DELETE" | "CONNECT";

/** A webhook rule. Only a policy's manifest can ask for wildcards, Secrets and RBAC objects. */
export interface Rule {
  apiGroups: string[];
  apiVersions: string[];
  resources: string[];
  operations: Operation[];
}

/** Matches some resources. The core group is `""`. */
export function rule(
  group: string,
  version: string,
  resources: string[],
  operations: Operation[] = ["CREATE", "UPDATE"],
): Rule {
  return { apiGroups: [group], apiVersions: [version], resources, operations };
}

/** Pods as they are created: the one time that most of their spec can change. */
export const NEW_PODS = rule("", "v1", ["pods"], ["CREATE"]);

/** Ephemeral containers as `kubectl debug` adds them. */
export const DEBUG_CONTAINERS = rule("", "v1", ["pods/ephemeralcontainers"], ["UPDATE"]);

/** Pods and the workloads that make them, created or updated, and debug containers. */
export const PODS_AND_WORKLOADS = [
  rule("", "v1", ["pods", "podtemplates", "replicationcontrollers"]),
  DEBUG_CONTAINERS,
  rule("apps", "v1", ["daemonsets", "deployments", "replicasets", "statefulsets"]),
  rule("batch", "v1", ["cronjobs", "jobs"]),
];
