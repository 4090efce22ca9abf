// Builds the project in the current folder: node sdk/build.js ENTRY OUTPUT. `wasmit build` runs it.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eachMapping, TraceMap } from "@jridgewell/trace-mapping";
import { componentize } from "componentize-qjs";
import { build } from "esbuild";
import { createGenerator, RootlessError } from "ts-json-schema-generator";

const sdk = import.meta.dirname;
const [entry, output] = process.argv.slice(2);

/** The schema of the entry's exported `Settings`, with every object closed to unknown keys. */
function settingsSchema() {
  if (!entry.endsWith(".ts")) return undefined;
  const options = {
    path: entry,
    tsconfig: "tsconfig.json",
    skipTypeCheck: true,
    expose: "none",
    topRef: false,
  };
  try {
    return createGenerator({ ...options, encodeRefs: false }).createSchema("Settings");
  } catch (error) {
    if (error instanceof RootlessError) return undefined;
    throw error;
  }
}

async function bundle() {
  const { name, description } = JSON.parse(
    readFileSync("package.json", "utf8").replace(/^\uFEFF/, ""),
  );
  const module = { name, summary: description, settingsSchema: settingsSchema() };
  const contents = `
    import * as sdk from ${JSON.stringify(join(sdk, "src/exports.ts"))};
    import policy from ${JSON.stringify(`./${entry}`)};
    export const describe = (settings) => sdk.describe(policy, ${JSON.stringify(module)}, settings);
    export const mutate = () => sdk.run(policy, "mutate");
    export const validate = () => sdk.run(policy, "validate");`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    format: "esm",
    target: "es2024",
    external: ["wasmit:*", "wasi:*"],
    sourcemap: "external",
    outfile: "policy.js",
    write: false,
  });
  const [map, code] = outputFiles.map((file) => file.text);
  return { code, map };
}

/** esbuild gives each statement a line, so a table of lines is all of the map that an error needs. */
function sourceLines(map) {
  const lines = [];
  eachMapping(new TraceMap(map), ({ generatedLine, source, originalLine }) => {
    if (source && !/^(sdk\/|<stdin>)|node_modules\//.test(source))
      lines[generatedLine] ??= `${source}:${originalLine}`;
  });
  return lines;
}

/** Top-level code runs now, so its errors come from the snapshot. */
function explain(error, lines) {
  if (error.message.includes("wasm backtrace")) {
    return "the policy crashed in its top-level code, which runs during the build and has no review to read";
  }
  return error.message.replace(/[^\s(]*user\.js:(\d+):\d+/g, (place, line) => lines[line] ?? place);
}

let lines = [];
try {
  const { code, map } = await bundle();
  lines = sourceLines(map);
  const { component } = await componentize({
    jsSource: `${code}\nvar sourceLines = ${JSON.stringify(lines)};`,
    witPath: join(sdk, "wit"),
    world: "javascript",
    sync: true,
  });
  writeFileSync(output, component);
} catch (error) {
  // esbuild has printed its own errors.
  if (!error.errors) console.error(explain(error, lines));
  process.exitCode = 1;
}
