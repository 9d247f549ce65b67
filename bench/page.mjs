// How long the page waits for its server, in milliseconds.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { BIN, median } from "./speed.mjs";
import { textSource, writeStore } from "./store.mjs";

const SESSIONS = 30;

export async function page(folder, node) {
  const [cwd, text] = [join(folder, "page"), textSource()];
  writeStore(cwd, 10_000, text);
  const place = { cwd, env: { PATH: "/usr/bin:/bin", HOME: join(folder, "page-home") } };
  execFileSync("git", ["init", "-q"], place);
  // These leave the receipts from which a record's use is counted.
  for (let count = 0; count < SESSIONS; count++) {
    const event = { hook_event_name: "SessionStart", source: "startup", session_id: `s${count}`, cwd };
    execFileSync(node, [BIN, "hook", "claude"], { ...place, input: JSON.stringify(event) });
  }
  const server = spawn(node, [BIN, "ui", "--port", "0", "--json"], place);
  const url = new URL(JSON.parse((await once(server.stdout, "data"))[0]).url);
  const call = async (name, input) => {
    const response = await fetch(new URL(`/api/${name}${url.search}`, url), {
      method: "POST",
      body: JSON.stringify(input),
    });
    const answer = await response.text();
    if (!response.ok) throw new Error(answer);
    return answer;
  };
  const time = async (name, input) => {
    const start = performance.now();
    await call(name, input);
    return Math.round(performance.now() - start);
  };
  const tryGuard = async () => {
    const [{ id }] = JSON.parse(await call("browse", { kind: "rule" })).records;
    const [{ form }] = JSON.parse(await call("starts", { id }));
    return time("tryGuard", { form: { ...form, paths: "", forbid: "export default" }, example: "" });
  };
  const rows = {
    Now: () => time("now", {}),
    "what was left out": () => time("leftOut", { section: "logs", limit: 120 }),
    "the list": () => time("browse", {}),
    "a search": () => time("browse", { query: text.title().slice(0, 18) }),
    "what costs most": () => time("browse", { status: "costly" }),
    "a record's use": () => time("usage", { id: "r000000100" }),
    "a record": () => time("story", { id: "r000000100" }),
    "a guard as it is typed": tryGuard,
    "the drafts": () => time("drafts", {}),
    Tasks: () => time("board", { most: 30 }),
    "a check for changes": () => time("version", {}),
  };
  try {
    const table = {};
    for (const [name, run] of Object.entries(rows)) {
      const times = [];
      while (times.length < 15) times.push(await run());
      table[name] = median(times);
    }
    return table;
  } finally {
    server.kill();
  }
}
