// How many standing instructions are noticed, and how many other prompts are taken for one. All labels are model-made.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { standingInstructions } from "../src/core/text/standing.ts";
import { loadSets } from "./sets.mjs";

const read = (name) => JSON.parse(readFileSync(join(import.meta.dirname, `instructions/${name}.json`), "utf8"));

function noticed(prompts) {
  const count = prompts.filter((prompt) => standingInstructions(prompt).length).length;
  return `${count} of ${prompts.length} (${((100 * count) / prompts.length).toFixed(1)}%)`;
}

export function instructions() {
  const labelled = read("real-labels").standing;
  const real = loadSets()
    .find(({ name }) => name === "prompts")
    .corpora.flatMap(({ queries }) => queries)
    .filter(({ id, category }) => category !== "silent-other-project" && !labelled.includes(id))
    .map(({ query }) => query);
  const { standing, other } = read("held-out");
  const tasks = real.filter((prompt) => prompt.length > 300 && !standingInstructions(prompt).length);
  return {
    "with an instruction": noticed(standing),
    "the same, after a long task": noticed(standing.map((text, index) => `${tasks[index % tasks.length]}\n\n${text}`)),
    "real prompts with none": noticed(real),
    "written to look like one": noticed(other),
    "all with none": noticed([...other, ...real]),
  };
}
