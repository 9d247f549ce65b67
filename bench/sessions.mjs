// What memslip adds to one team's real sessions, and whether their failed commands draw the right pitfalls.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "../src/core/budget/tokens.ts";
import { openMemory } from "../src/surfaces/library/index.ts";
import { hookInputs, hookText, loadSessions, readShared, replayPlace } from "./replay.mjs";
import { loadSets, writeDocs } from "./sets.mjs";

const PITFALLS = JSON.parse(readShared("pitfalls.json"));

/** The project's commits as logs, and the logs of pitfalls.json among them. Returns the ids of those, in order. */
async function writeStore({ root, home }, statements) {
  writeDocs(root, loadSets().find(({ name }) => name === "prompts").corpora[0].docs);
  process.env.MEMSLIP_HOME = join(home, "saving");
  const memory = await openMemory(root);
  const ids = [];
  for (const { title, pitfalls } of PITFALLS) ids.push((await memory.log({ title, pitfalls })).id);
  for (const { title, kind } of statements) {
    if (kind === "rule") await memory.rule({ text: title });
    else await memory.remember({ text: title });
  }
  await memory.close();
  return ids;
}

/** Each failure is sent in a session of its own, so that none is left out for being in the window. */
export async function failures(folder) {
  const place = replayPlace(join(folder, "failures"));
  const ids = await writeStore(place, []);
  const inputs = loadSessions()
    .flatMap((session) => [...hookInputs(session, place)])
    .filter(({ input }) => input.hook_event_name === "PostToolUseFailure");
  const known = [];
  const others = [];
  for (const [index, { input }] of inputs.entries()) {
    const text = await hookText({ ...input, session_id: `failure${index}`, transcript_path: undefined }, place);
    const wanted = ids.filter((_, at) => new RegExp(PITFALLS[at].label).test(input.error));
    if (wanted.length) known.push(wanted.some((id) => text.includes(id)));
    else others.push(text !== "");
  }
  const row = (results) => {
    const drew = results.filter(Boolean).length;
    return { failures: results.length, drew, percent: Number(((100 * drew) / results.length).toFixed(1)) };
  };
  return { "known: its pitfall (at least 90)": row(known), "other: anything (at most 10)": row(others) };
}

/** The store also holds the team's lessons. Everything that was sent goes to `sent.txt` in the folder, to be read. */
export async function sessions(folder) {
  const place = replayPlace(join(folder, "sessions"));
  await writeStore(place, JSON.parse(readShared("lessons.json")));
  const report = join(folder, "sent.txt");
  writeFileSync(report, "");
  const rows = [];
  for (const session of loadSessions()) {
    const row = { hooks: 0, messages: 0, tokens: 0, "tokens besides briefs": 0, "CPU ms": 0 };
    for (const { event, input } of hookInputs(session, place)) {
      const before = process.cpuUsage();
      const text = await hookText(input, place);
      const { user, system } = process.cpuUsage(before);
      row.hooks++;
      row["CPU ms"] += (user + system) / 1000;
      if (!text) continue;
      row.messages++;
      row.tokens += countTokens(text);
      if (input.hook_event_name !== "SessionStart") row["tokens besides briefs"] += countTokens(text);
      const cause = JSON.stringify(event?.text ?? input.error ?? event?.input ?? "").slice(0, 300);
      appendFileSync(report, `=== ${session.id} ${input.hook_event_name} ${cause}\n${text}\n`);
    }
    rows.push(row);
  }
  const at = (share) =>
    Object.fromEntries(
      Object.keys(rows[0]).map((key) => {
        const sorted = rows.map((row) => row[key]).sort((a, b) => a - b);
        return [key, Math.round(sorted[Math.floor(share * (sorted.length - 1))])];
      }),
    );
  return { median: at(0.5), worst: at(1) };
}
