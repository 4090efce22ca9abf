// The globals that QuickJS lacks, or that its snapshot would freeze.

import random from "wasi:random/random@0.2.0";
import report from "wasmit:policy/report@0.1.0";
import { stringify } from "./json.ts";

declare global {
  /** Writes to the policy's log. */
  var console: Record<"log" | "info" | "warn" | "error" | "debug", (...values: unknown[]) => void>;
}

/** Top-level code runs once, when the policy is built, and there is no host to call then. */
let isRunning = false;

export function start(): void {
  isRunning = true;
}

function log(...values: unknown[]): void {
  if (isRunning) report.log(values.map(show).join(" "));
}

/** Logging must not fail a run, even for what JSON cannot hold, such as `NaN` or a cycle. */
function show(value: unknown): string {
  try {
    return typeof value === "object" && !(value instanceof Error)
      ? stringify(value)
      : String(value);
  } catch (error) {
    return `[${error}]`;
  }
}

globalThis.console = { log, info: log, warn: log, error: log, debug: log };

const randomAtBuild = Math.random;
Math.random = () => (isRunning ? Number(random.getRandomU64() >> 11n) / 2 ** 53 : randomAtBuild());
