// Fits src/core/text/wording.json to the model-written sentences in instructions/. Run it with Node 24.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sentencesOf } from "../src/core/text/prose.ts";
import { featuresOf } from "../src/core/text/wording.ts";
import { loadSets } from "./sets.mjs";

const [ROUNDS, RATE, DECAY, MIN_USES, MIN_WEIGHT] = [400, 0.3, 0.5, 3, 0.15];

const example = (sentence, label) => ({ label, features: featuresOf(sentence.toLowerCase().replaceAll("’", "'")) });
const written = ["other", "standing"].flatMap((name, label) =>
  readFileSync(join(import.meta.dirname, `instructions/${name}.txt`), "utf8")
    .trim()
    .split("\n")
    .map((line) => example(line, label)),
);
// Real developers' prose, as more sentences that are not instructions. The real prompts are kept for measuring.
const prose = loadSets()
  .filter(({ name }) => ["commits", "tasks", "prompts"].includes(name))
  .flatMap(({ corpora }) => corpora.flatMap(({ docs }) => docs))
  .flatMap(({ body }) =>
    body.split(/\n\n|\n(?=[-*] )/).flatMap((part) => sentencesOf(part.replace(/^[-*] /, "").replace(/\s+/g, " "))),
  )
  .filter(({ length }) => length > 40 && length < 400);
const step = Math.ceil(prose.length / 4000);
const examples = [
  ...written,
  ...prose.filter((_, index) => index % step === 0).map((sentence) => example(sentence, 0)),
];
const uses = Map.groupBy(
  examples.flatMap(({ features }) => features),
  (feature) => feature,
);
const model = new Map(
  [...uses]
    .filter(([, { length }]) => length >= MIN_USES)
    .map(([feature]) => [feature, { weight: 0, squares: 1e-6, slope: 0 }]),
);
const rows = examples.map(({ label, features }) => ({
  label,
  terms: features.flatMap((feature) => model.get(feature) ?? []),
}));

// Logistic regression with an L2 penalty, by AdaGrad over the whole set.
for (let round = 0; round < ROUNDS; round++) {
  for (const term of model.values()) term.slope = DECAY * term.weight;
  for (const { label, terms } of rows) {
    const error = 1 / (1 + Math.exp(-terms.reduce((sum, { weight }) => sum + weight, 0))) - label;
    for (const term of terms) term.slope += error;
  }
  for (const term of model.values()) {
    term.squares += term.slope ** 2;
    term.weight -= (RATE * term.slope) / Math.sqrt(term.squares);
  }
}

const kept = [...model].filter(([, { weight }]) => Math.abs(weight) >= MIN_WEIGHT);
const weights = kept.map(([feature, { weight }]) => ` ${feature}=${weight.toFixed(1)}`).join("");
writeFileSync(join(import.meta.dirname, "../src/core/text/wording.json"), `${JSON.stringify({ weights }, null, 2)}\n`);
console.log(`${kept.length} weights from ${examples.length} sentences`);
