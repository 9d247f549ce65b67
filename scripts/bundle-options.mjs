// How the source is bundled for Node. The build uses this, and so does the test of what a hook loads at start-up.
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

// secretlint's profiler keeps every mark for the life of the process, and its logger loads a terminal library.
// commander loads child_process for a sort of subcommand that memslip does not have.
const SILENCED = {
  "@secretlint/profiler": "export const secretLintProfiler = { mark() {} };",
  debug: "export default () => () => {};",
  "commander node:child_process": "export default {};",
};
const silence = {
  name: "silence",
  resolveId(id, importer = "") {
    const key = /[\\/]commander[\\/]/.test(importer) ? `commander ${id}` : id;
    return key in SILENCED ? `\0${key}` : null;
  },
  load: (id) => (id.startsWith("\0") ? SILENCED[id.slice(1)] : null),
};

export function bundleOptions(input, output) {
  return {
    cwd: root,
    platform: "node",
    // jsonc-parser's main file loads its parts in a way that a bundler cannot follow.
    resolve: { mainFields: ["module", "main"] },
    // The adapter must use its caller's copy of the AI SDK. memslip's own requests use the bundled one.
    external: (id, importer = "") =>
      id === "libsql" ||
      (id === "ai" && output.format === "esm" && /[\\/]surfaces[\\/](?:library|tools)[\\/]/.test(importer)),
    plugins: [silence],
    transform: { target: "node20.19" },
    input,
    output: { comments: false, minify: output.format === "cjs", ...output },
  };
}

export function surfaceOptions(surface) {
  return bundleOptions(`src/surfaces/${surface}/main.ts`, {
    dir: `dist/bin/${surface}`,
    format: "cjs",
    dynamicImportInCjs: false,
    // Each file costs start-up time, so all that every run needs is in one.
    codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] },
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
  });
}

/** The folder of the package that a bundled module belongs to, or `undefined` for memslip's own code. */
export function packageFolderOf(moduleId) {
  return /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(moduleId)?.[0];
}
