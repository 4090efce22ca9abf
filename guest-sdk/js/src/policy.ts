// What a policy author defines.

import type { Path } from "./path.ts";
import type { Rule } from "./rule.ts";

/** Every run starts in a fresh instance. An exception is a failure, as opposed to a denial. */
export interface Policy<Settings> {
  /** What it matches by default. If empty, a policy's manifest has to say. */
  rules: Rule[];
  /** What it matches by default with these settings, where they make a difference. */
  rulesFor?(settings: Settings): Rule[];
  /** For JavaScript. In TypeScript it comes from the exported `Settings` type. */
  settingsSchema?: object;
  /** Throws to refuse settings for reasons that a schema cannot express, when the policy loads. */
  check?(settings: Settings): void;
  /** Edits the object. It may run again on its own output, and must then change nothing. */
  mutate?: Phase<Settings>;
  /** Judges the object as it will be stored. */
  validate?: Phase<Settings>;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a function that only allows returns nothing.
export type Phase<Settings> = (settings: Settings) => Denial | void;

/** Types a policy. It is the default export of `src/policy.ts`. */
export function definePolicy<Settings = Record<string, never>>(
  policy: Policy<Settings>,
): Policy<Settings> {
  return policy;
}

export class Denial {
  readonly message: string;
  readonly fields: Path[];

  constructor(message: string, fields: Path[]) {
    this.message = message;
    this.fields = fields;
  }
}

/** Return this to refuse the request: what is wrong and how to mend it, and the fields at fault. */
export function deny(message: string, ...fields: Path[]): Denial {
  return new Denial(String(message), fields);
}
