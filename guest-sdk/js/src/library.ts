// Logic that the host provides: CEL, image references, quantities and warnings.

import library, { type Image } from "wasmit:policy/library@0.1.0";
import report from "wasmit:policy/report@0.1.0";
import { parse, stringify } from "./json.ts";
import { Live } from "./live.ts";

/**
 * A CEL expression.
 * @format cel
 */
export type Cel = string;

/** A Kubernetes quantity such as `250m` or `1Gi`. */
export type Quantity = string | number;

/**
 * Evaluates a setting of type `Cel`. It sees `object`, `oldObject`, `request`, `namespaceObject`
 * and `variables`.
 */
export function evaluate<T = unknown>(expression: Cel, variables: Record<string, unknown> = {}): T {
  Live.flushAll();
  return parse(library.evaluate(expression, stringify(variables))) as T;
}

/** Parses a reference as container runtimes do: `nginx` is `docker.io/library/nginx`. */
export function parseImage(reference: string): Image | undefined {
  return library.parseImage(reference) ?? undefined;
}

/** The nearest number, if it is a quantity. */
export function quantityValue(quantity: Quantity): number | undefined {
  return library.quantityValue(String(quantity)) ?? undefined;
}

/** -1, 0 or 1, exactly, if both are quantities. */
export function compareQuantities(left: Quantity, right: Quantity): number | undefined {
  return library.compareQuantities(String(left), String(right)) ?? undefined;
}

/** Adds a warning that the client sees, whatever the verdict. */
export function warn(message: string): void {
  report.warn(String(message));
}
