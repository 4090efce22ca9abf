// The conformance policy in TypeScript.

import {
  at,
  type Cel,
  cluster,
  compareQuantities,
  containers,
  type Denial,
  definePolicy,
  deny,
  evaluate,
  namespace,
  object,
  oldObject,
  PODS_AND_WORKLOADS,
  parseImage,
  podSpec,
  podTemplate,
  quantityValue,
  request,
  warn,
} from "wasmit";
import { compareViews, type Loose } from "./views.ts";

export interface Settings {
  /** What to say. */
  greeting: string;
  retries?: number;
  owners: { teamName: string; id: number | bigint }[];
  expression?: Cel;
}

const pod: Loose = object;
let runs = 0;

const behaviours: Record<string, (settings: Settings) => Denial | unknown> = {
  read() {
    const { data } = pod;
    const keys = ["text", "boolean", "number", "nothing", "list", "map", "absent"];
    pod.found = {
      kinds: keys.map((key) => at(data, key).peek().tag),
      text: data.text,
      boolean: data.boolean,
      number: data.number,
      keys: Object.keys(data.map),
      length: data.list.length,
      copy: at(data.map).get(),
      byIndex: data.list[2],
      byFields: at(data, "named", { name: "second" }, "value").get(),
    };
  },
  request() {
    pod.found = {
      operation: request.operation,
      old: (oldObject as Loose).data.text,
      oldContainer: containers(oldObject)[0].name,
      team: namespace.metadata?.labels?.team,
    };
  },
  workload() {
    at(podTemplate() as object, "metadata", "labels", "seen").set("yes");
    (podSpec() as Loose).hostname = "host";
    for (const type of ["init", "regular"] as const) {
      for (const container of containers(object, [type])) {
        at(container, "workingDir").setIfUnset(`/${type}/${container.name}`);
      }
    }
  },
  edit() {
    const { data } = pod;
    data.text = "b";
    delete data.boolean;
    at(data, "number").setIfUnset(0);
    at(data, "nothing").setIfUnset("default");
    at(data.list).insert(0, "zero");
    at(data.list).append("four");
    at(data.map).merge({ a: { merged: true } });
    at(data.map).mergeIfUnset({ b: 2, default: 2 });
    data.named[0].value = 10;
    at(data, "named", { name: "third" }, "value").set(3);
    at(data, "new", "deep").set({});
    at(data.new).jsonPatch([{ op: "add", path: "/deep/patched", value: true }]);
  },
  sign({ greeting }) {
    for (const container of containers())
      at(container, "env").merge([{ name: greeting, value: "signed" }]);
  },
  difference: () => at(pod.data).applyDifference({ number: 42 }, { number: 43 }),
  refused: () => warnOfError(() => at(request, "name").set("other")),
  keys() {
    pod.found = {};
    for (const [key, value] of Object.entries(pod.data)) pod.found[key] = value;
  },
  text() {
    pod.found = `${pod.data.text} ✓🦀`;
  },
  integers({ owners }) {
    pod.found = { copy: at(pod.data).get(), sum: pod.data.number + 2n, setting: owners[0].id };
  },
  settings({ greeting, retries = 3, owners }) {
    pod.found = { greeting, retries, team: owners[0].teamName };
  },
  library({ expression = "" }) {
    const image = parseImage("nginx:1.27");
    const unrecognised = [parseImage("?"), quantityValue("?"), compareQuantities("?", 1)];
    pod.found = {
      image: [image?.registry, image?.repository, image?.tag],
      value: quantityValue("250m"),
      order: ["999m", "1000m", "1Ki"].map((quantity) => compareQuantities(quantity, 1)),
      recognised: unrecognised.map((answer) => answer !== undefined),
      evaluated: evaluate(expression, { factor: 2 }),
    };
  },
  cluster() {
    pod.found = {
      colour: cluster.find<Loose>("", "configmaps", "default", "first").data.colour,
      absent: cluster.find("", "configmaps", "default", "third") === undefined,
      all: cluster.findAll("", "configmaps").map((found) => found.metadata.name),
    };
    warnOfError(() => cluster.findAll("", "secrets"));
  },
  fresh: () => warn(`mutate is run ${++runs}`),
  deny: () => deny("not today ✋"),
  error() {
    throw "out of luck";
  },
  crash() {
    throw new Error("boom");
  },
  spin() {
    for (;;) runs++;
  },
  garbage() {
    const first = at(object).get<Loose>();
    let copies = 0;
    for (let round = 0; round < 100; round++) {
      const copy = at(object).get<Loose>();
      // Only the collector frees a cycle.
      copy.self = copy;
      if (copy.kind === "Pod") copies++;
    }
    pod.found = { copies, first: first.kind };
  },
  print: () => {
    console.log({ notJson: Number.NaN });
    console.log("printed", "✓");
  },
  random() {
    pod.found = String(Math.random());
  },
  views: compareViews,
  late() {
    // biome-ignore lint/suspicious/noAssignInExpressions: this idiom is the subject.
    (object.metadata.labels ??= {}).team = "shop";
  },
  false: () => false,
};

function warnOfError(attempt: () => void): void {
  try {
    attempt();
  } catch (error) {
    warn(String(error));
  }
}

export default definePolicy<Settings>({
  rules: PODS_AND_WORKLOADS,

  check({ greeting }) {
    if (greeting === "") throw new Error("the greeting is empty");
  },

  mutate: (settings) =>
    behaviours[request.userInfo.username ?? ""]?.(settings) as Denial | undefined,

  validate() {
    if (request.userInfo.username === "fresh") warn(`validate is run ${++runs}`);
    if (request.userInfo.username !== "judge") return;
    warn("look out ⚠");
    return deny("no such image", at(containers()[0], "image"), at(object, "data", "text"));
  },
});
