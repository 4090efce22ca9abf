// Write wasmit admission policies in TypeScript or JavaScript.

/// <reference path="./host.d.ts" />

import "./globals.ts";

export type { Image } from "wasmit:policy/library@0.1.0";
export type { ContainerType, Node } from "wasmit:policy/read@0.1.0";
export * as cluster from "./cluster.ts";
export * from "./library.ts";
export type { KubernetesObject, Request } from "./object.ts";
export {
  containers,
  namespace,
  object,
  oldObject,
  podSpec,
  podTemplate,
  request,
} from "./object.ts";
export type { Path, Step } from "./path.ts";
export { type Denial, definePolicy, deny, type Policy } from "./policy.ts";
export * from "./rule.ts";
export { at } from "./view.ts";
