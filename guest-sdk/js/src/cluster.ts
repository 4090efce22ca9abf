// Other objects of the cluster, as far as the policy's `spec.reads` grants them. `apiGroup` is empty
// for the core group, and `resource` is a plural. A read that was not granted throws.

import cluster from "wasmit:policy/cluster@0.1.0";
import { type KubernetesObject, optionalView } from "./object.ts";
import { place } from "./path.ts";
import { mapView } from "./view.ts";

/** One object, if there is such an object. `namespace` is `undefined` for a cluster-scoped one. */
export function find<T = KubernetesObject>(
  apiGroup: string,
  resource: string,
  namespace: string | undefined,
  name: string,
): T | undefined {
  return optionalView(cluster.find(apiGroup, resource, namespace ?? null, name));
}

/** All such objects, by namespace and name. With no `namespace`, those of every granted one. */
export function findAll<T = KubernetesObject>(
  apiGroup: string,
  resource: string,
  namespace?: string,
): T[] {
  return Array.from(cluster.findAll(apiGroup, resource, namespace ?? null), (found) =>
    mapView<T>(place(found)),
  );
}
