// What stands behind a view: which value of the host it means, as edits move and replace values.

import edit from "wasmit:policy/edit@0.1.0";
import { parseNumber, stringify } from "./json.ts";
import type { Path } from "./path.ts";

export type Key = string | number;
export type Plain = Record<Key, unknown>;

/** The maps and lists that were assigned, whose later changes the host has yet to hear of. */
const assigned = new Set<Live>();

/** A map or list that the policy has been given a view of, or has assigned. */
export class Live {
  declare readonly isList: boolean;
  /** A root has a path here, and any other its parent. */
  declare private base: Live | Path;
  declare private key: Key;
  declare private children?: Map<Key, Live>;
  /** What the policy assigned here and may still change, as in `(map.labels ??= {}).a = "b"`. */
  declare private source?: { value: unknown; sent: string };
  declare view?: object;
  /** Once replaced or removed it lives on as a copy, as an ordinary object would. */
  declare detached?: Plain;

  constructor(base: Live | Path, key: Key, isList: boolean) {
    this.base = base;
    this.key = key;
    this.isList = isList;
  }

  /** Sends what has changed in all assigned values. */
  static flushAll(): void {
    for (const live of assigned) live.flushOwn();
  }

  get path(): Path {
    return this.base instanceof Live ? this.base.path.at(this.key) : this.base;
  }

  get length(): number {
    const node = this.path.peek();
    return node.tag === "items" ? node.val : 0;
  }

  /** A scalar, or the `Live` of a map or list. */
  read(key: Key): unknown {
    const known = this.children?.get(key);
    known?.flushOwn();
    const node = this.path.at(key).peek();
    switch (node.tag) {
      case "missing":
        return undefined;
      case "null":
        return null;
      case "number":
        return parseNumber(node.val);
      case "boolean":
      case "text":
        return node.val;
      default: {
        const isList = node.tag === "items";
        return known?.isList === isList ? known : this.adopt(key, isList);
      }
    }
  }

  write(key: Key, value: unknown): void {
    const known = this.children?.get(key);
    if (known && known.view === value) return;
    const text = stringify(value);
    this.replace(key, (path) => edit.set(path, text));
    this.follow(key, value, text);
  }

  remove(key: Key): void {
    this.replace(key, (path) => path.remove());
    if (typeof key === "number") this.shift(key, -1);
  }

  insert(index: number, value: unknown): void {
    const text = stringify(value);
    edit.insert(this.path, index, text);
    this.shift(index, 1);
    this.follow(index, value, text);
  }

  /** The path, once the host has heard of all that was changed in or below this value. */
  flushed(): Path {
    if (assigned.size > 0) this.flushBelow();
    return this.path;
  }

  private adopt(key: Key, isList: boolean): Live {
    const child = new Live(this, key, isList);
    this.children ??= new Map();
    this.children.set(key, child);
    return child;
  }

  private follow(key: Key, value: unknown, sent: string): void {
    if (typeof value !== "object" || value === null) return;
    const child = this.adopt(key, Array.isArray(value));
    child.source = { value, sent };
    assigned.add(child);
  }

  private replace(key: Key, change: (path: Path) => void): void {
    const old = this.children?.get(key);
    const copy = old?.view && old.flushed().get<Plain>();
    change(this.path.at(key));
    old?.detach(copy);
    this.children?.delete(key);
  }

  private detach(copy: Plain | undefined): void {
    this.detached = copy ?? {};
    this.source = undefined;
    assigned.delete(this);
    for (const [key, child] of this.children ?? []) {
      const part = this.detached[key] as Plain | undefined;
      child.detach(part);
      if (part && child.view) this.detached[key] = child.view;
    }
  }

  private shift(from: number, by: number): void {
    if (!this.children) return;
    const children = [...this.children.values()];
    for (const child of children) {
      if (Number(child.key) >= from) child.key = Number(child.key) + by;
    }
    this.children = new Map(children.map((child) => [child.key, child]));
  }

  private flushBelow(): void {
    this.flushOwn();
    for (const child of this.children?.values() ?? []) child.flushBelow();
  }

  private flushOwn(): void {
    const source = this.source;
    if (!source) return;
    // A view inside the value may lead back here.
    this.source = undefined;
    const text = stringify(source.value);
    if (text !== source.sent) edit.applyDifference(this.path, source.sent, text);
    source.sent = text;
    this.source = source;
  }
}
