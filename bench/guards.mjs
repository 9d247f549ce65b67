// What 200 guards add to a tool hook that breaks none of them, in bare Node starts.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeFile } from "./sets.mjs";
import { BIN, cpuMs, median } from "./speed.mjs";
import { textSource, writeGuards, writeStore } from "./store.mjs";

const GUARDS = 200;
const RUNS = 41;
const FILE = "src/orders/list.ts";

function makePlace(folder, node, guards) {
  const root = join(folder, "repo");
  const place = { node, cwd: root, env: { PATH: "/usr/bin:/bin", HOME: folder } };
  mkdirSync(root, { recursive: true });
  const text = textSource();
  writeStore(root, 1000, text);
  writeFile(
    join(root, FILE),
    Array.from({ length: 300 }, (_, n) => `const line${n} = "${text.prose(90)}";\n`).join(""),
  );
  writeGuards(root, guards);
  const identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "maintenance.auto=false"];
  for (const args of [
    ["init", "-qb", "main"],
    ["add", "."],
    [...identity, "commit", "-qm", "Store"],
  ])
    execFileSync("git", args, place);
  return place;
}

const edit = (root) => ({
  tool_name: "Edit",
  tool_input: {
    file_path: join(root, FILE),
    old_string: "const line150 =",
    new_string: "let a;\nlet b;\nconst line150 =",
  },
});
const command = (text) => () => ({ tool_name: "Bash", tool_input: { command: text }, tool_response: { stdout: "" } });

const CALLS = {
  "before an edit": ["PreToolUse", edit],
  "before a command": ["PreToolUse", command("npm run build 2>&1 | tail -20 && git push origin main")],
  "after a read": ["PostToolUse", (root) => ({ tool_name: "Read", tool_input: { file_path: join(root, FILE) } })],
  "after a command": ["PostToolUse", command("npm run build"), "1"],
  "after a command that may write, headless": ["PostToolUse", command("npm run build")],
};

/** `baseline` is the program that is timed without guards. It may be an earlier build. */
export async function guardsSpeed(folder, node, baseline = BIN) {
  const sides = [
    { bin: baseline, place: makePlace(join(folder, "no-guards"), node, 0) },
    { bin: BIN, place: makePlace(join(folder, "guards"), node, GUARDS) },
  ];
  const hook = ({ bin, place }, hook_event_name, fields, attended = "0") => {
    const input = JSON.stringify({ hook_event_name, session_id: "s", cwd: place.cwd, ...fields });
    const env = { ...place.env, CLAUDE_CODE_SESSION_ATTENDED: attended };
    return cpuMs([node, bin, "hook", "claude"], { ...place, env, input });
  };
  await sleep(100);
  for (const side of sides) {
    cpuMs([node, side.bin, "search", "retry"], side.place);
    hook(side, "SessionStart", { source: "startup" });
  }
  const rows = Object.entries(CALLS).map(([name, [event, fieldsOf, attended]]) => {
    // A build from before guards ignores the event before a command, so there the one after it is timed.
    const eventFor = ({ bin }, { tool_name }) => (bin !== BIN && tool_name === "Bash" ? "PostToolUse" : event);
    const runs = Array.from({ length: RUNS }, () => [
      cpuMs([node, "-e", "0"], sides[0].place),
      ...sides.map((side) => {
        const fields = fieldsOf(side.place.cwd);
        return hook(side, eventFor(side, fields), fields, attended);
      }),
    ]);
    const [bare, without, withGuards] = [0, 1, 2].map((at) => median(runs.map((run) => run[at])));
    const ratio = (ms) => Number((ms / bare).toFixed(2));
    return [
      name,
      { "no guards": ratio(without), [`${GUARDS} guards`]: ratio(withGuards), added: ratio(withGuards - without) },
    ];
  });
  return Object.fromEntries(rows);
}
