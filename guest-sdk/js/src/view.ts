// Views: values that the host holds, dressed as ordinary objects and arrays. Each property is read
// when it is asked for, and each assignment is an edit.

import { type Key, Live, type Plain } from "./live.ts";
import type { Path, Step } from "./path.ts";

const LIVE = Symbol("live");
const INDEX = /^(0|[1-9]\d{0,8})$/;

/** A proxy's target only has to be of the right kind, and to lead to the `Live`. */
type Target = { [LIVE]: Live };

/**
 * The path to a view, or to somewhere below it. Nothing needs to be there, so this is the way to
 * set defaults, to merge, and to name a field in a denial.
 */
export function at(view: object, ...steps: Step[]): Path {
  const live = (view as Partial<Target> | undefined)?.[LIVE];
  if (!live || live.detached)
    throw new TypeError("`at` starts from a part of the object, not from a copy");
  return live.flushed().at(...steps);
}

export function mapView<T>(path: Path): T {
  return viewOf(new Live(path, "", false)) as T;
}

function viewOf(live: Live): object {
  if (!live.view) {
    const target = (live.isList ? [] : {}) as Target;
    target[LIVE] = live;
    live.view = new Proxy(target, live.isList ? listTraps : mapTraps);
  }
  return live.view;
}

/** The key of the JSON value that a property names, if it can name one. */
function keyOf(live: Live, property: string | symbol): Key | undefined {
  if (typeof property === "symbol") return undefined;
  if (!live.isList) return property;
  return INDEX.test(property) ? Number(property) : undefined;
}

function own(live: Live, property: string | symbol): unknown {
  if (live.detached)
    return Object.hasOwn(live.detached, property)
      ? Reflect.get(live.detached, property)
      : undefined;
  if (live.isList && property === "length") return live.length;
  const key = keyOf(live, property);
  const value = key === undefined ? undefined : live.read(key);
  return value instanceof Live ? viewOf(value) : value;
}

function assign(live: Live, property: string | symbol, value: unknown): boolean {
  if (live.detached) return Reflect.set(live.detached, property, value);
  if (live.isList && property === "length") {
    for (let length = live.length; length > Number(value); length--) live.remove(length - 1);
    return true;
  }
  const key = keyOf(live, property);
  if (key === undefined) return false;
  if (value === undefined && !live.isList) live.remove(key);
  else live.write(key, value ?? null);
  return true;
}

const mapTraps = {
  get(target, property) {
    const live = target[LIVE];
    if (property === LIVE) return live;
    const value = own(live, property);
    if (value !== undefined) return value;
    // One copy costs far less than a call for each field.
    if (property === "toJSON") return () => live.detached ?? live.flushed().get<Plain>();
    return Reflect.get(target, property);
  },
  set: (target, property, value) => assign(target[LIVE], property, value),
  defineProperty: (target, property, { value }) => assign(target[LIVE], property, value),
  deleteProperty: (target, property) =>
    target[LIVE].detached
      ? Reflect.deleteProperty(target[LIVE].detached, property)
      : assign(target[LIVE], property, undefined),
  has: (target, property) => own(target[LIVE], property) !== undefined || property in target,
  ownKeys: ({ [LIVE]: live }) =>
    live.detached ? Reflect.ownKeys(live.detached) : live.flushed().keys(),
  getOwnPropertyDescriptor(target, property) {
    const value = own(target[LIVE], property);
    if (value === undefined) return undefined;
    const isField = !(target[LIVE].isList && property === "length");
    return { value, writable: true, enumerable: isField, configurable: isField };
  },
} satisfies ProxyHandler<Target>;

const listTraps: ProxyHandler<Target> = {
  ...mapTraps,
  get: (target, property) =>
    !target[LIVE].detached && Object.hasOwn(listMethods, property)
      ? Reflect.get(listMethods, property)
      : mapTraps.get(target, property),
  ownKeys: (target) => {
    const length = own(target[LIVE], "length") as number;
    return [...Array.from({ length }, (_, index) => String(index)), "length"];
  },
};

type List = unknown[] & Target;

/** The built-in ones would rewrite every later item, and so claim it for this policy. */
const listMethods = {
  splice(this: List, start: number, ...rest: unknown[]): unknown[] {
    const [live, length] = [this[LIVE], this.length];
    const [count, ...items] = rest.length > 0 ? rest : [length];
    const from = start < 0 ? Math.max(length + start, 0) : Math.min(start, length);
    const removed = this.slice(from, from + Math.max(Number(count), 0));
    for (const _ of removed) live.remove(from);
    for (const [offset, item] of items.entries()) live.insert(from + offset, item);
    return removed;
  },
  push(this: List, ...items: unknown[]): number {
    this.splice(this.length, 0, ...items);
    return this.length;
  },
  unshift(this: List, ...items: unknown[]): number {
    this.splice(0, 0, ...items);
    return this.length;
  },
  pop(this: List): unknown {
    return this.splice(-1, 1)[0];
  },
  shift(this: List): unknown {
    return this.splice(0, 1)[0];
  },
};
