// Share of queries with a relevant record in the top five: by search, as sent by the prompt hook, and by plain FTS5.
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { hostNamed } from "../src/core/hosts/hosts.ts";
import { openProject } from "../src/core/project/project.ts";
import { runHook } from "../src/features/hooks/run-hook.ts";
import { operationsOf } from "../src/features/operations.ts";
import { loadSets, writeDocs } from "./sets.mjs";

/** The least by search, the least by the hook, and the most false alarms. */
const TARGETS = {
  locomo: [92.4, 67.2, 5],
  commits: [52.2, 43.3, 5],
  tasks: [72.2, 68.5, 5],
  prompts: [43, 26.5, 5],
  cmrc: [99.8, 80.3, 5],
  needs: [75, 42, 6],
};

function plainFts(docs) {
  const db = new DatabaseSync(":memory:");
  db.exec("CREATE VIRTUAL TABLE docs USING fts5(id UNINDEXED, title, body, tokenize = 'porter unicode61')");
  const insert = db.prepare("INSERT INTO docs VALUES (?, ?, ?)");
  for (const { id, title, body } of docs) insert.run(id, title, body);
  const select = db.prepare("SELECT id FROM docs WHERE docs MATCH ? ORDER BY rank LIMIT 5");
  return (query) => {
    const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))].map((word) => `"${word}"`);
    return words.length ? select.all(words.join(" OR ")).map(({ id }) => id) : [];
  };
}

async function measure(root, { docs, queries }) {
  const env = { MEMSLIP_HOME: `${root}-home` };
  const docIds = writeDocs(root, docs);
  const memory = operationsOf(openProject(root, { env, by: "agent", onWarning() {} }));
  await memory.list();
  const fts = plainFts(docs);
  const rows = [];
  for (const [index, { query, relevant }] of queries.entries()) {
    // Each query is the first prompt of a session of its own.
    const input = JSON.stringify({
      hook_event_name: "UserPromptSubmit",
      session_id: `s${index}`,
      cwd: root,
      prompt: query,
    });
    const { output: reply } = await runHook({ host: hostNamed("claude"), input, env, cwd: root });
    const text = JSON.parse(reply || "{}").hookSpecificOutput?.additionalContext ?? "";
    const sent = [...text.matchAll(/^- \[(\w{10})\]/gm)].map(([, id]) => docIds.get(id));
    const isRight = (ids) => ids.some((id) => relevant.includes(id));
    if (!relevant.length) rows.push({ alarm: text !== "" });
    else {
      const hits = (await memory.search(query, { limit: 5 })).map(({ id }) => docIds.get(id));
      rows.push({ fts: isRight(fts(query)), search: isRight(hits), hook: isRight(sent) });
    }
  }
  await memory.close();
  return rows;
}

export async function quality(folder) {
  const table = {};
  for (const { name, corpora } of loadSets()) {
    const rows = [];
    for (const [index, corpus] of corpora.entries()) rows.push(...(await measure(join(folder, name + index), corpus)));
    const share = (key) => {
      const values = rows.filter((row) => key in row).map((row) => row[key]);
      return Number(((100 * values.filter(Boolean).length) / values.length).toFixed(1));
    };
    const [search, hook, alarms] = ["search", "hook", "alarm"].map(share);
    const [searchTarget = 0, hookTarget = 0, mostAlarms = 100] = TARGETS[name] ?? [];
    const met = search >= searchTarget && hook >= hookTarget && alarms <= mostAlarms;
    table[name] = {
      "plain FTS5": share("fts"),
      search,
      "sent by the hook": hook,
      "false alarms": alarms,
      targets: `${searchTarget}, ${hookTarget}, ${mostAlarms}`,
      met,
    };
  }
  return table;
}
