// What a session carries over without anyone having saved it: the person's own instructions, and where work stood.

import { entry, fewOf, longestStart, neutralised } from "../../core/budget/entries.ts";
import type { Candidate, Section } from "../../core/budget/place.ts";
import { oneLine, plural } from "../../core/records/lines.ts";
import type { Checkpoint } from "../sessions/checkpoints.ts";
import type { Instruction } from "../sessions/instructions.ts";

/** Takes the instructions in the order they were given. If some do not fit, the oldest are left out first. */
export function instructionSection(instructions: readonly Instruction[]): Section {
  const candidate = ({ id, text, date }: Instruction, position: number): Candidate => ({
    id,
    position,
    reason: "the user said it, and nobody saved it",
    whole: () => entry(id, `"${text}"`, [date && `said ${date}`]),
  });
  return {
    name: "instructions",
    heading:
      "\n## The user's own words, not yet saved\nIn order: the later one wins. Save those that should last, and `memslip forget ID` any that the user takes back.\n",
    weight: 30,
    groups: instructions.map((each, index) => [candidate(each, index)]).reverse(),
    counted: (count) => plural(count, "earlier instruction"),
  };
}

function checkpointCandidate({ id, about, goal, latest, files, failure, answer }: Checkpoint): Candidate {
  const lines = [
    goal && `Goal: ${goal}`,
    files.length > 0 && `Files changed: ${fewOf(files.toReversed(), 12)}`,
    latest && `Latest request: ${latest}`,
    failure && `Last failure: \`${failure.command}\`: ${failure.output}`,
    answer && `Last answer: ${answer}`,
  ];
  const body = lines.flatMap((line) => (line ? [oneLine(neutralised(line))] : [])).join("\n");
  const partial = (text: string): string => entry(id, about, ["fragment"], text);
  return {
    id,
    reason: "newer than the hand-off",
    whole: () => entry(id, about, [], body),
    fragment(fits) {
      const start = longestStart(body, (text) => fits(partial(text)));
      return start && partial(start);
    },
  };
}

export function checkpointSection(checkpoints: readonly Checkpoint[]): Section {
  return {
    name: "checkpoints",
    heading: "\n## Where work stood (kept automatically)\n",
    weight: 18,
    groups: checkpoints.map((each) => [checkpointCandidate(each)]),
    counted: (count) => plural(count, "checkpoint"),
  };
}
