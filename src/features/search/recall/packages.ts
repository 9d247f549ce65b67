// Which packages a command installs or an edit adds to a manifest, and the names by which prose may know them.

import { nameOf } from "../../../core/records/layout.ts";
import { splitLines } from "../../../core/records/lines.ts";
import { objectIn, objectOf } from "../../../core/records/loose-json.ts";
import { tellingness } from "../../../core/text/telling.ts";
import { termsOf } from "../../../core/text/terms.ts";

const INSTALLS =
  /^(?:(?:npm|pnpm|yarn|bun|deno|pip[\d.]*|pipx|pipenv|uv|poetry|pdm|conda|mamba|micromamba|cargo|gem|bundle|brew|apt|apt-get|dnf|apk|expo|dart|flutter) (?:\S+ ){0,3}?(?:add|install|i)|go (?:get|install)|composer require|dotnet add (?:\S+ )?package)(?= )/;
/** The options whose value is no package. */
const WITH_VALUE =
  /^(?:-[rcwFei]|--(?:filter|workspace|prefix|registry|requirement|group|features|index-url|version|target|python))$/;
const MAX_PACKAGES = 30;

/** `words` are a command's program and arguments. */
export function packagesInstalledBy(words: readonly string[]): string[] {
  if (/^p?npm pkg set /.test(words.join(" ")))
    return words.flatMap((word) => /^\w*[dD]ependencies\.([^=]+)=/.exec(word)?.[1] ?? []);
  const start = INSTALLS.exec(words.slice(0, 7).join(" "))?.[0];
  // `npm run install` and the like run a script.
  if (!start || / (?:run|exec) /.test(start)) return [];
  return words
    .filter(
      (word, index) =>
        index >= start.split(" ").length && /^@?\w/.test(word) && !WITH_VALUE.test(words[index - 1] ?? ""),
    )
    .map((word) => word.replace(/^npm:/, "").replace(/(?<=.)[@=<>~![:].*/, ""))
    .slice(0, MAX_PACKAGES);
}

/** For each manifest that is read by line: where a line has a package's name. */
const LINE_FORMATS: readonly [file: RegExp, line: RegExp][] = [
  [/^(?:requirements.*\.(?:txt|in)|environment\.ya?ml)$/, /^[\s-]*([A-Za-z][\w.-]*)\s*(?:$|[=<>~![;@#])/g],
  [
    /^(?:pyproject\.toml|Pipfile|setup\.py)$/,
    /^([\w.-]+) *= *(?:\{|"[\^~*>=\d])|(?:^|[[,])\s*["']([A-Za-z][\w.-]*)(?=["'=<>~![ ])/g,
  ],
  [/^Cargo\.toml$/, /^([\w-]+)(?:\.workspace)? *=|dependencies\.([\w-]+)\]/g],
  [/^go\.mod$/, /^(?:require)?\s+(\S+) v\d(?!.*indirect)/g],
  [/^Gemfile$/, /^\s*gem ["']([\w-]+)/g],
  [/^pom\.xml$/, /<artifactId>([\w.-]+)/g],
  [/^build\.gradle(?:\.kts)?$/, /["'][\w.-]+:([\w.-]+)/g],
  [/\.[cf]sproj$/, /<PackageReference Include="([\w.-]+)/g],
  [/^pubspec\.yaml$/, /^ {2}(\w+):/g],
];
const JSON_MANIFEST = /^(?:package|composer)\.json$/;

export function isManifest(path: string): boolean {
  return JSON_MANIFEST.test(nameOf(path)) || LINE_FORMATS.some(([file]) => file.test(nameOf(path)));
}

function packagesInJson(text: string): string[] {
  const manifest = objectIn(text.replace(/^\uFEFF/, ""));
  // An edit that could not be placed in its file leaves only a piece of JSON.
  if (!manifest) return [...text.matchAll(/"(@?[\w./-]+)":\s*"(?:[\^~*>=\d]|latest)/g)].map(([, name = ""]) => name);
  const lists = Object.keys(manifest).filter((key) => /dependencies$|^require/i.test(key));
  return lists.flatMap((key) => Object.keys(objectOf(manifest[key])));
}

export function packagesIn(path: string, text: string): string[] {
  const pattern = LINE_FORMATS.find(([file]) => file.test(nameOf(path)))?.[1];
  if (!pattern) return packagesInJson(text);
  return splitLines(text).flatMap((line) =>
    [...line.matchAll(pattern)].map(([, first, second]) => first ?? second ?? ""),
  );
}

export function packagesAddedTo(path: string, before: string, after: string): string[] {
  const old = new Set(packagesIn(path, before));
  return [...new Set(packagesIn(path, after))].filter((name) => !old.has(name)).slice(0, MAX_PACKAGES);
}

/** The parts of a package's name that only say its language or its role. */
const GENERIC_PART =
  /^(?:js|ts|py|python|node|go|rs|java|dotnet|client|clients|driver|sdk|core|server|cli|sync|binary|es|v\d+)$/;
const MIN_TELLING = 0.6;

/** Equal for the ways in which one product is written: "Moment.js" and moment, "MongoDB" and pymongo, "Kafka" and kafkajs. */
function productKey(name: string): string {
  const parts = name.toLowerCase().split(/[^a-z0-9+#]+/);
  const whole = parts.filter((part) => !GENERIC_PART.test(part)).join("");
  const bare = whole.replace(/^py|(?:js|db|\d)$/g, "");
  const isTelling = (word: string): boolean => word.length > 2 && tellingness(termsOf(word)[0] ?? "a") >= MIN_TELLING;
  return isTelling(bare) ? bare : whole;
}

/** A scoped or hosted package goes by its own name, or by its owner's if its own says nothing, as in `@apollo/client`. */
export function productKeysOf(name: string): string[] {
  const parts = name.split("/").map(productKey).filter(Boolean);
  return [...new Set([productKey(name), ...parts.slice(-1)])].filter(Boolean);
}
