// Joins a policy to the component's exports. Only the entry point that `build.js` writes calls this.

import type { Verdict } from "wasmit:policy/types@0.1.0";
import { start } from "./globals.ts";
import { parse } from "./json.ts";
import { Live } from "./live.ts";
import { Path } from "./path.ts";
import { Denial, type Policy } from "./policy.ts";

const PHASES = ["mutate", "validate"] as const;
const SETTINGS = new Path({ tag: "settings" });
const ALLOW: Verdict = { tag: "allow" };
const MAX_FRAMES = 3;

/** What the build knows of a module. */
export interface Module {
  name: string;
  summary: string;
  settingsSchema?: object;
}

/** For each line of the bundle, the author's own `file:line`, or nothing for other code. */
declare const sourceLines: (string | null)[];

export function describe(policy: Policy<unknown>, module: Module, text: string | null): string {
  start();
  let rules = policy.rules;
  if (text !== null) {
    try {
      const settings = parse(text);
      policy.check?.(settings);
      rules = policy.rulesFor?.(settings) ?? rules;
    } catch (error) {
      throw error instanceof Error && error.name === "Error" ? error.message : explain(error);
    }
  }
  const phases = PHASES.filter((phase) => policy[phase]);
  return JSON.stringify({
    ...module,
    phases,
    rules,
    settingsSchema: policy.settingsSchema ?? module.settingsSchema,
  });
}

export function run(policy: Policy<unknown>, phase: (typeof PHASES)[number]): Verdict {
  start();
  try {
    const answer: unknown = policy[phase]?.(SETTINGS.get());
    if (answer instanceof Denial) return { tag: "deny", val: answer };
    // `return false`, or the promise of an async function, must not pass for an approval.
    if (answer !== undefined)
      throw new TypeError(`${phase} has to return deny(…) or nothing, not ${answer}`);
    Live.flushAll();
    return ALLOW;
  } catch (error) {
    throw explain(error);
  }
}

function explain(error: unknown): string {
  if (!(error instanceof Error)) return `uncaught ${String(error)}`;
  const frames = Array.from(
    String(error.stack).matchAll(/:(\d+):\d+\)?$/gm),
    ([, line]) => sourceLines[Number(line)],
  );
  const places = [...new Set(frames)].filter(Boolean).slice(0, MAX_FRAMES);
  return places.length > 0 ? `${error} at ${places.join(", from ")}` : String(error);
}
