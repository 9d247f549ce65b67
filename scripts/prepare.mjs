// Makes any checkout ready to run: installs the dev dependencies if they are missing, then builds.
import { execFileSync, execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const { env } = process;

const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";
if (isGlobal && /[\\/]git-clone[^\\/]*$/.test(root) && env.npm_config_install_links !== "true") {
  console.error("A global install from a git URL needs --install-links, or npm leaves a link to a deleted folder.");
  console.error("Run: npm install -g --install-links <git URL>");
  process.exit(1);
}

const { dependencies, devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const isMissing = (name) => !existsSync(join(root, "node_modules", name, "package.json"));
// npm's output goes to stderr, so that `npm pack --json` stays JSON.
const options = { cwd: root, stdio: ["ignore", 2, 2] };
if (Object.keys({ ...dependencies, ...devDependencies }).some(isMissing)) {
  // Some dev dependencies ask for a newer Node than they need. Users get only the bundle, so npm need not warn or refuse.
  const anyEngine = "--engine-strict=false --loglevel=error";
  execSync(
    `npm ci --global=false --location=project --prefix=. --include=dev --ignore-scripts --dry-run=false ${anyEngine}`,
    options,
  );
}
execFileSync(process.execPath, [join(root, "scripts/build.mjs")], options);
