// Bundles the command and the library into dist/, with types and the licences of what is bundled.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { bundleOptions, packageFolderOf, surfaceOptions } from "./bundle-options.mjs";
import { commonTerms } from "./common-terms.mjs";

const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");

// In the order of their cascade.
/** The order matters only for these. Each view's own styles go between them. */
const STYLES = { first: ["base.css", "frame.css", "parts.css", "lists.css", "forms.css"], last: ["widths.css"] };

const bundle = (input, output) => build(bundleOptions(input, output));

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  return `## ${name} ${version}\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : license}\n`;
}

writeFileSync(join(root, "src/core/text/common-terms.json"), JSON.stringify(commonTerms()));
rmSync(dist, { recursive: true, force: true });
const results = await Promise.all([
  // CommonJS, because Node starts it faster and V8's bytecode for it can be kept.
  // An old Node must be able to parse it, to say that it is too old.
  build({
    ...bundleOptions("src/memslip.ts", { file: "dist/bin/memslip.cjs", format: "cjs" }),
    transform: { target: "es2018" },
  }),
  ...["hook", "cli", "mcp"].map((surface) => build(surfaceOptions(surface))),
  build({
    cwd: root,
    platform: "browser",
    input: "src/surfaces/web/page/main.tsx",
    tsconfig: "src/surfaces/web/page/tsconfig.json",
    output: { file: "dist/page/main.js", minify: true, comments: false },
  }),
  bundle(["src/surfaces/library/index.ts", "src/surfaces/library/ai-sdk.ts", "src/surfaces/library/anthropic.ts"], {
    dir: "dist/lib",
    format: "esm",
    chunkFileNames: "[name].js",
  }),
]);
const page = join(root, "src/surfaces/web/page");
const others = readdirSync(join(page, "styles")).filter((name) => !Object.values(STYLES).flat().includes(name));
const styles = [...STYLES.first, ...others.sort(), ...STYLES.last].map((name) =>
  readFileSync(join(page, "styles", name), "utf8"),
);
writeFileSync(join(dist, "page/style.css"), styles.join("\n"));
copyFileSync(join(page, "icon.svg"), join(dist, "page/icon.svg"));
// A host's settings start a project's own install with `node -e "require('memslip/mcp')"`.
const startServer = 'process.argv.splice(1, 0, require.resolve("./memslip.cjs"), "mcp");\nrequire("./memslip.cjs");\n';
writeFileSync(join(dist, "bin/mcp.cjs"), startServer);
chmodSync(join(dist, "bin/memslip.cjs"), 0o755);
execFileSync(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "-p", "tsconfig.types.json"], {
  cwd: root,
  stdio: "inherit",
});

// Only the declarations that the exported ones lead to are shipped.
const types = join(dist, "types");
const needed = new Set(["index", "ai-sdk", "anthropic"].map((name) => join(types, `surfaces/library/${name}.d.ts`)));
for (const file of needed)
  for (const [, path] of readFileSync(file, "utf8").matchAll(/"(\.[^"]+)\.ts"/g))
    needed.add(join(file, "..", `${path}.d.ts`));
for (const file of readdirSync(types, { recursive: true }).map((each) => join(types, each)))
  if (file.endsWith(".d.ts") && !needed.has(file)) rmSync(file);

const bundled = results.flatMap(({ output }) => output.flatMap((chunk) => chunk.moduleIds ?? []));
const modules = [...bundled, join(root, "node_modules/gpt-tokenizer")];
const packages = new Set(modules.flatMap((id) => packageFolderOf(id) ?? []));
writeFileSync(join(dist, "LICENSES.md"), `# Bundled packages\n\n${[...packages].sort().map(licenceOf).join("\n")}`);
