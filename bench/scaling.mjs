// CPU time at a usual size and at ten times that. Linear cost gives a ratio of 10 or less, since start-up is the same.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { writeConfig, writeFile } from "./sets.mjs";
import { BIN, cpuMs } from "./speed.mjs";
import { textSource } from "./store.mjs";

const each = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function scaling(folder, node) {
  const text = textSource();
  const prose = (chars) => each(chars / 500, () => text.prose(500)).join("\n\n");
  const cases = {
    "index a record of 90 KB": (times) => [{ "logs/a.md": prose(90_000 * times) }, ["list"]],
    "index a knowledge file of 1.8 MB": (times) => [{ "knowledge/a.md": prose(1_800_000 * times) }, ["list"]],
    "tick one of 1,000 tasks in a file": (times) => [
      { "TASKS.md": each(1000 * times, (n) => `- [ ] Step ${n} of all\n`).join("") },
      ["task", "done", "Step 7 of all"],
    ],
    "check 300 decisions": (times) => [
      Object.fromEntries(each(300 * times, (n) => [`decisions/${n}.md`, `${text.title()}\n\n${text.prose(500)}`])),
      ["check"],
    ],
    "a hook on a prompt of 1 MB": (times) => [
      {},
      ["hook", "claude", "UserPromptSubmit"],
      JSON.stringify({ prompt: prose(1_000_000 * times) }),
    ],
  };
  const timed = ([files, args, input]) => {
    const cwd = join(folder, "scaling");
    rmSync(cwd, { recursive: true, force: true });
    writeConfig(cwd);
    for (const [path, content] of Object.entries(files)) writeFile(join(cwd, ".memory", path), content);
    return Math.round(cpuMs([node, BIN, ...args], { cwd, env: { HOME: cwd }, input, mayFail: true }));
  };
  return Object.fromEntries(
    Object.entries(cases).map(([name, make]) => {
      const [usual, tenfold] = [1, 10].map((times) => timed(make(times)));
      return [name, { "usual, ms": usual, "ten times, ms": tenfold, ratio: Number((tenfold / usual).toFixed(1)) }];
    }),
  );
}
