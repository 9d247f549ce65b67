// On one team's real sessions: what comes back after a compaction, and how many of its lessons `learn` has evidence for.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { oneLine } from "../src/core/records/lines.ts";
import { standingInstructions } from "../src/core/text/standing.ts";
import { hookInputs, hookText, loadSessions, readShared, replayPlace } from "./replay.mjs";
import { loadSets, writeConfig } from "./sets.mjs";

const BIN = join(import.meta.dirname, "../dist/bin/memslip.cjs");
const PEAK = `data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))`;

const share = (count, total) => `${count} of ${total} (${((100 * count) / total).toFixed(1)}%)`;

async function wordsAfterCompactions(folder) {
  const place = replayPlace(folder);
  writeConfig(place.root);
  let wanted = 0;
  let back = 0;
  for (const session of loadSessions().filter(({ events }) => events.some(({ type }) => type === "compaction"))) {
    const prompts = [];
    for (const { event, input } of hookInputs(session, place)) {
      if (/Tool/.test(input.hook_event_name)) continue;
      const text = await hookText(input, place);
      if (event?.type === "prompt" && event.text.length >= 26 && event.text.length <= 600) prompts.push(event.text);
      if (event?.type !== "compaction") continue;
      wanted += prompts.length;
      back += prompts.filter((prompt) => text.includes(oneLine(prompt))).length;
    }
  }
  return share(back, wanted);
}

/** Writes the sessions where Claude Code keeps a project's, over and over until there are `count`. */
function writeTranscripts(folder, count) {
  const place = replayPlace(folder);
  const home = join(place.home, ".claude/projects", place.root.replace(/[^a-zA-Z0-9]/g, "-"));
  mkdirSync(home, { recursive: true });
  const sessions = loadSessions();
  for (let index = 0; index < (count ?? sessions.length); index++) {
    const { id, date, events } = sessions[index % sessions.length];
    const round = Math.floor(index / sessions.length);
    const moved = new Date(Date.parse(date) + round * 1000).toISOString();
    Array.from(hookInputs({ id: round ? `${id}-${round}` : id, date: moved, events }, { ...place, home }));
  }
  return place;
}

function runLearn({ root, env }, node) {
  const { stdout, stderr } = spawnSync(node, ["--import", PEAK, BIN, "learn", "--json"], { cwd: root, env });
  return { ...JSON.parse(stdout), peakMb: Math.round(Number(stderr) / 1024) };
}

function cued(prompts) {
  return share(prompts.filter((prompt) => standingInstructions(prompt).length).length, prompts.length);
}

/** What `learn` printed goes to `learn.txt` in the folder, to be read. */
export async function learn(folder, node) {
  const { text, usedTokens } = runLearn(writeTranscripts(join(folder, "learn")), node);
  writeFileSync(join(folder, "learn.txt"), text);
  const lessons = JSON.parse(readShared("lessons.json"));
  const held = lessons.filter(({ evidence }) => evidence.some(({ quote }) => text.includes(oneLine(quote))));
  const typed = loadSessions().flatMap(({ events }) =>
    events.flatMap(({ type, text }) => (type === "prompt" ? text : [])),
  );
  const queries = loadSets().find(({ name }) => name === "prompts").corpora[0].queries;
  const written = JSON.parse(readFileSync(join(import.meta.dirname, "instructions.json"), "utf8"));
  return {
    "prompts back after a compaction (at least 95%)": await wordsAfterCompactions(join(folder, "words")),
    [`lessons with evidence, in ${usedTokens} tokens (at least 75%)`]: share(held.length, lessons.length),
    "peak MB on 1,000 sessions (at most 300)": runLearn(writeTranscripts(join(folder, "many"), 1000), node).peakMb,
    "cues in the sessions' prompts (under 1%)": cued(typed),
    "cues in the prompts set (under 1%)": cued(queries.map(({ query }) => query)),
    "cues in model-written instructions": cued(written.standing),
    "cues in model-written look-alikes": cued(written.other),
  };
}
