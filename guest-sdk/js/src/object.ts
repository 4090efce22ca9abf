// The documents of a review, and the pod inside a workload.

import read, { type ContainerType } from "wasmit:policy/read@0.1.0";
import type { Origin } from "wasmit:policy/types@0.1.0";
import type { UserInfo } from "kubernetes-types/authentication/v1.d.ts";
import type { Container, Namespace, PodSpec, PodTemplateSpec } from "kubernetes-types/core/v1.d.ts";
import type { ObjectMeta } from "kubernetes-types/meta/v1.d.ts";
import { Path, place } from "./path.ts";
import { at, mapView } from "./view.ts";

/** An object of any kind. Cast it to a type from `kubernetes-types` to reach its other fields. */
export interface KubernetesObject {
  apiVersion?: string;
  kind?: string;
  metadata: ObjectMeta;
  [field: string]: unknown;
}

/** The AdmissionRequest without its objects. */
export interface Request {
  operation: "CREATE" | "UPDATE" | "DELETE" | "CONNECT";
  kind: { group: string; version: string; kind: string };
  resource: { group: string; version: string; resource: string };
  subResource?: string;
  name?: string;
  namespace?: string;
  userInfo: UserInfo;
  dryRun?: boolean;
  options?: Record<string, unknown>;
}

const root = <T>(origin: Origin) => mapView<T>(new Path(origin));

/** The object under review, with every edit so far. It has no fields on DELETE. */
export const object = root<KubernetesObject>({ tag: "object" });

/** The stored object on UPDATE and DELETE. Otherwise it has no fields. */
export const oldObject = root<Partial<KubernetesObject>>({ tag: "old-object" });

export const request = root<Request>({ tag: "request" });

/** The request's Namespace. Reading it fails the run if the host was not given it. */
export const namespace = root<Namespace>({ tag: "namespace-object" });

/** The pod template (`metadata` and `spec`) of any workload. A Pod is its own template. */
export function podTemplate(of: object = object): PodTemplateSpec | undefined {
  return optionalView(read.podTemplate(at(of).origin));
}

/** The `spec` of the pod template. */
export function podSpec(of: object = object): PodSpec | undefined {
  return optionalView(read.podSpec(at(of).origin));
}

/**
 * Every container of the pod, or those of some types: init, then regular, then ephemeral. This
 * reads only which containers there are.
 */
export function containers(of: object = object, types?: ContainerType[]): Container[] {
  const all = read.containers(at(of).origin);
  const chosen = types ? all.filter((found) => types.includes(found.containerType)) : all;
  return chosen.map((found) => mapView(place(found.place)));
}

export function optionalView<T>(number: number | null): T | undefined {
  return number === null ? undefined : mapView<T>(place(number));
}
