// The imports of the `policy` world, as componentize-qjs presents them. An error is thrown.

declare module "wasmit:policy/types@0.1.0" {
  export type Origin =
    | { tag: "object" | "old-object" | "request" | "namespace-object" | "settings" }
    | { tag: "place"; val: number };
  export type Step = { tag: "key" | "item"; val: string } | { tag: "index"; val: number };
  export interface Path {
    origin: Origin;
    steps: Step[];
  }
  export type Verdict =
    { tag: "allow" } | { tag: "deny"; val: { message: string; fields: Path[] } };
}

declare module "wasmit:policy/read@0.1.0" {
  import type { Origin, Path } from "wasmit:policy/types@0.1.0";

  /** What is at a path. A number is its digits, and `items` is a list with its length. */
  export type Node =
    | { tag: "missing" | "null" | "map" }
    | { tag: "boolean"; val: boolean }
    | { tag: "number" | "text"; val: string }
    | { tag: "items"; val: number };
  export type ContainerType = "init" | "regular" | "ephemeral";

  const read: {
    get(at: Path): string | null;
    peek(at: Path): Node;
    keys(at: Path): string[];
    podTemplate(of: Origin): number | null;
    podSpec(of: Origin): number | null;
    containers(of: Origin): { place: number; name: string; containerType: ContainerType }[];
  };
  export default read;
}

declare module "wasmit:policy/edit@0.1.0" {
  import type { Path } from "wasmit:policy/types@0.1.0";

  const edit: {
    set(at: Path, value: string): void;
    setIfUnset(at: Path, value: string): void;
    remove(at: Path): void;
    insert(at: Path, index: number, value: string): void;
    append(at: Path, value: string): void;
    merge(at: Path, value: string): void;
    mergeIfUnset(at: Path, value: string): void;
    jsonPatch(at: Path, operations: string): void;
    applyDifference(at: Path, before: string, after: string): void;
  };
  export default edit;
}

declare module "wasmit:policy/cluster@0.1.0" {
  const cluster: {
    find(group: string, resource: string, namespace: string | null, name: string): number | null;
    findAll(group: string, resource: string, namespace: string | null): Iterable<number>;
  };
  export default cluster;
}

declare module "wasmit:policy/library@0.1.0" {
  export interface Image {
    /** The host, with its port if it has one. */
    registry: string;
    repository: string;
    /** `latest` is not filled in. */
    tag: string | null;
    digest: string | null;
  }

  const library: {
    parseImage(reference: string): Image | null;
    quantityValue(quantity: string): number | null;
    compareQuantities(left: string, right: string): number | null;
    evaluate(expression: string, variables: string): string;
  };
  export default library;
}

declare module "wasmit:policy/report@0.1.0" {
  const report: { warn(message: string): void; log(message: string): void };
  export default report;
}

declare module "wasi:random/random@0.2.0" {
  const random: { getRandomU64(): bigint };
  export default random;
}
