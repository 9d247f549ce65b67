// The retrieval sets of ../shared/recall. They are other people's data: read from there, and never copied in.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOT = join(import.meta.dirname, "../../shared/recall");

const foldersIn = (path) =>
  readdirSync(path, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort();
const readLines = (path) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const hasSets = existsSync(ROOT);

export function loadSets() {
  return foldersIn(ROOT).map((name) => ({
    name,
    corpora: foldersIn(join(ROOT, name)).map((corpus) => ({
      docs: readLines(join(ROOT, name, corpus, "docs.jsonl")),
      queries: readLines(join(ROOT, name, corpus, "queries.jsonl")),
    })),
  }));
}

export function writeFile(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export function writeConfig(root, settings = {}) {
  writeFile(
    join(root, ".memory/config.json"),
    JSON.stringify({ format: 1, projectId: "bench", timezone: "UTC", ...settings }),
  );
}

const FOLDERS = { rule: "rules", decision: "decisions", fact: "facts" };

/** Writes each document that has `when` as a record of its kind, and any other as a log. Returns its id by its record's. */
export function writeDocs(root, docs) {
  writeConfig(root);
  return new Map(
    docs.map(({ id, title, body, date, kind, tags = [], paths = [], when = [] }, index) => {
      const recordId = `d${String(index).padStart(9, "0")}`;
      const fields = `created: ${date}\ntags: ${JSON.stringify(tags)}\npaths: ${JSON.stringify(paths)}\nwhen: ${JSON.stringify(when)}`;
      writeFile(
        join(
          root,
          `.memory/${(when.length > 0 && FOLDERS[kind]) || `logs/${date.slice(0, 7)}`}/record--${recordId}.md`,
        ),
        `---\n${fields}\n---\n# ${title}\n\n${body}\n`,
      );
      return [recordId, id];
    }),
  );
}
