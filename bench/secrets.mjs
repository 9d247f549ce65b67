// Redaction, both ways: generated passwords that survive, and what is redacted in texts that hold few secrets.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findSecrets, redact } from "../src/core/records/secrets/secrets.ts";
import { passwordsInPlaces, survives } from "./secrets/passwords.mjs";

const ROOT = join(import.meta.dirname, "..");
const SEED = 2027;

function filesUnder(folder) {
  if (!existsSync(folder)) return [];
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

async function survivors(count) {
  let left = 0;
  for (const each of passwordsInPlaces(count, SEED)) left += Number(survives(each, (await redact(each.text)).text));
  return left;
}

/** Prints each match, since only a reader can say whether it is wrong. */
async function redactions(paths) {
  const row = { files: paths.length, kilobytes: 0, sure: 0, doubtful: 0 };
  for (const path of paths) {
    const text = readFileSync(path, "utf8");
    row.kilobytes += text.length / 1000;
    for (const { start, end, grade } of await findSecrets(text)) {
      row[grade]++;
      const shown = `${text.slice(Math.max(0, start - 40), start)}«${text.slice(start, end).slice(0, 60)}»`;
      console.log(grade, path.split(/[\\/]/).at(-1), JSON.stringify(shown));
    }
  }
  return { ...row, kilobytes: Math.round(row.kilobytes) };
}

export async function secrets() {
  const tracked = execFileSync("git", ["ls-files", "-z", "src"], { cwd: ROOT, encoding: "utf8" }).split("\0");
  const source = tracked.filter((path) => path && !path.endsWith(".test.ts")).map((path) => join(ROOT, path));
  return {
    "1,000 passwords": { survive: await survivors(1000) },
    "100,000 passwords": { survive: await survivors(100_000) },
    wild: await redactions(filesUnder(join(ROOT, "../shared/wild/samples"))),
    sessions: await redactions(filesUnder(join(ROOT, "../shared/sessions"))),
    "src/, without tests": await redactions(source),
  };
}
