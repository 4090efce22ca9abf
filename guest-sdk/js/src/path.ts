// Pointing at values that the host holds, to read and edit them one call at a time.

import edit from "wasmit:policy/edit@0.1.0";
import read, { type Node } from "wasmit:policy/read@0.1.0";
import type * as host from "wasmit:policy/types@0.1.0";
import { parse, stringify } from "./json.ts";

/** A map key, a list position, or the first list item with these fields, such as `{ name: "app" }`. */
export type Step = string | number | Record<string, unknown>;

/**
 * A location in one of the documents of a review. Nothing needs to be there: an edit creates
 * missing parents. An edit that throws has changed nothing.
 */
export class Path {
  declare readonly origin: host.Origin;
  declare readonly steps: host.Step[];

  constructor(origin: host.Origin, steps: host.Step[] = []) {
    this.origin = origin;
    this.steps = steps;
  }

  /** Steps down. Keys are never escaped. */
  at(...steps: Step[]): Path {
    return new Path(this.origin, this.steps.concat(steps.map(hostStep)));
  }

  /** A plain copy of the value, or `undefined` if nothing is there. Costs its size. */
  get<T = unknown>(): T | undefined {
    const text = read.get(this);
    return text === null ? undefined : (parse(text) as T);
  }

  /** The scalar here, or the kind of collection. Costs the same at any size. */
  peek(): Node {
    return read.peek(this);
  }

  /** The keys of the map here, in order. Empty if there is no map. */
  keys(): string[] {
    return read.keys(this);
  }

  /** Replaces whatever is here. */
  set(value: unknown): void {
    edit.set(this, stringify(value));
  }

  /**
   * Sets a default, which yields to the request, to any policy's `set` and to defaults of a higher
   * priority. To the host, `??=` is a read followed by a forced value.
   */
  setIfUnset(value: unknown): void {
    edit.setIfUnset(this, stringify(value));
  }

  /** Removes this key or list item, if it is there. */
  remove(): void {
    edit.remove(this);
  }

  /** Inserts into the list here. It always adds, so check first to stay idempotent. */
  insert(index: number, value: unknown): void {
    edit.insert(this, position(index), stringify(value));
  }

  /** Adds to the end of the list here. It always adds, so check first to stay idempotent. */
  append(value: unknown): void {
    edit.append(this, stringify(value));
  }

  /** Merges maps by key and lists by Kubernetes' keys, never dropping or reordering what is here. */
  merge(value: unknown): void {
    edit.merge(this, stringify(value));
  }

  /** As `merge`, with each value a default. */
  mergeIfUnset(value: unknown): void {
    edit.mergeIfUnset(this, stringify(value));
  }

  /** Applies a strict RFC 6902 patch whose pointers start here, all of it or none. */
  jsonPatch(operations: { op: string; path: string; from?: string; value?: unknown }[]): void {
    edit.jsonPatch(this, stringify(operations));
  }

  /** Makes the edits that turn `before` into `after`. A field that is in neither stays. */
  applyDifference(before: unknown, after: unknown): void {
    edit.applyDifference(this, stringify(before), stringify(after));
  }
}

export function place(number: number): Path {
  return new Path({ tag: "place", val: number });
}

function hostStep(step: Step): host.Step {
  if (typeof step === "string") return { tag: "key", val: step };
  if (typeof step === "number") return { tag: "index", val: position(step) };
  return { tag: "item", val: stringify(step) };
}

function position(index: number): number {
  if (index !== index >>> 0) throw new RangeError(`${index} is not a position in a list`);
  return index;
}
