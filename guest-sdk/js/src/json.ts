// JSON text to values and back. A whole number that a double cannot hold is a `bigint`.

/** 2^53 has 16 digits, so shorter runs are always safe. */
const LONG_DIGITS = /\d{16}/;
const WHOLE = /^-?\d+$/;

// QuickJS has these parts of ES2026.
const modern = JSON as unknown as {
  parse(
    text: string,
    revive: (key: string, value: unknown, at: { source: string }) => unknown,
  ): unknown;
  rawJSON(text: string): unknown;
};

export function parseNumber(digits: string): number | bigint {
  const value = Number(digits);
  return Number.isSafeInteger(value) || !WHOLE.test(digits) ? value : BigInt(digits);
}

export function parse(text: string): unknown {
  if (!LONG_DIGITS.test(text)) return JSON.parse(text);
  return modern.parse(text, (_, value, at) =>
    typeof value === "number" ? parseNumber(at.source) : value,
  );
}

export function stringify(value: unknown): string {
  const text = JSON.stringify(value, keepNumbers);
  if (text === undefined) throw new TypeError(`${typeof value} is not a JSON value`);
  return text;
}

function keepNumbers(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return modern.rawJSON(String(value));
  // JSON would write `null`, and so unset the field in silence.
  if (typeof value === "number" && !Number.isFinite(value))
    throw new TypeError(`${value} is not a JSON number`);
  return value;
}
