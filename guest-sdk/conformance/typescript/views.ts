// Scripts that have to end the same on a view as on a plain copy.

import { at, object, warn } from "wasmit";

// biome-ignore lint/suspicious/noExplicitAny: the test objects have no schema.
export type Loose = any;

const scripts: Record<string, (data: Loose) => unknown> = {
  inspect: ({ map, list }) => [
    Array.isArray(list),
    "a" in map,
    "z" in map,
    map.z,
    list[9],
    Object.keys(list),
  ],
  spread: ({ map, list }) => [{ ...map }, [...list], list.concat(list), JSON.stringify(map)],
  identity: (data) => [Object.is(data.map, data.map), data.list.indexOf(data.list[1])],
  ends: ({ list }) => [list.push({ name: "d" }), list.shift(), list.unshift(1, 2), list.pop()],
  splice: ({ list }) => [list.splice(-2, 1, "x", "y"), list.splice(3)],
  sort: ({ list }) => list.sort((left: Loose, right: Loose) => left.name.localeCompare(right.name)),
  reverse: ({ list }) => list.reverse(),
  assign: ({ map }) => Object.assign(map, { a: undefined, c: [1] }).c.push(2),
  truncate({ list }) {
    list.length = 1;
  },
  swap({ list }) {
    [list[0], list[2]] = [list[2], list[0]];
  },
  heldWhileShifted({ list }) {
    const held = list[1];
    list.unshift({ name: "first" });
    held.changed = true;
  },
  heldWhileFiltered(data) {
    const held = data.list[2];
    data.list = data.list.filter((item: Loose) => item.name !== "c");
    held.changed = true;
    return data.list[1].changed;
  },
  rename(data) {
    const { map } = data;
    const { inner } = map;
    delete data.map;
    data.renamed = map;
    inner.b = 3;
  },
  changedAfterAssigning(data) {
    const fresh: Loose = { list: [] };
    data.fresh = fresh;
    fresh.list.push(1);
    data.fresh.other = 2;
    fresh.last = 3;
  },
};

export function compareViews(): void {
  const pod: Loose = object;
  for (const [name, script] of Object.entries(scripts)) {
    at(object, name).set(pod.data);
    const [actual, expected] = [pod[name], at(pod.data).get()].map((data) =>
      sorted([script(data), data]),
    );
    if (actual !== expected) warn(`${name} gave ${actual}, not ${expected}`);
    delete pod[name];
  }
  warn("every script agrees");
}

/** As JSON, in which the order of keys makes no difference. */
function sorted(value: unknown): string {
  return JSON.stringify(value, (_, part) =>
    part?.constructor === Object
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}
