// Which evidence is new to a reader: what no record covers, and what that reader has not been given before.

import type { Project } from "../../core/project/project.ts";
import { clip, oneLine, printable } from "../../core/records/lines.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { drafts, givenEvidence } from "../../core/store/topics.ts";
import { keyWordsOf } from "../../core/text/compare.ts";
import { findForFailure } from "../search/recall/failures.ts";
import { type Group, hashOf } from "./evidence.ts";
import { noveltyTest } from "./known.ts";

const COMMAND_CHARS = 60;
const REFUSAL_CHARS = 600;
/** Hooks wait for the state, so it is held for only a few groups at a time. */
const GROUPS_AT_ONCE = 50;

/** The agent, through `learn`, and the model of `synthesize` each keep their own place. */
export type EvidenceReader = "agent" | "model";

/** A group comes up again once it has a new member. */
export function notGiven(project: Project, reader: EvidenceReader, groups: readonly Group[]): Group[] {
  const given = new Set(project.withState((state) => givenEvidence.list(state, `${reader}/`)).map(({ key }) => key));
  return groups.filter(({ members }) => members.some((each) => !given.has(`${reader}/${hashOf(each)}`)));
}

export function markGiven(project: Project, reader: EvidenceReader, groups: readonly Group[]): void {
  project.withState((state) => {
    for (const member of groups.flatMap(({ members }) => members))
      givenEvidence.set(state, `${reader}/${hashOf(member)}`, true, project.nowMs());
  });
}

async function withoutSecrets(group: Group): Promise<Group> {
  const { text, command } = group.example;
  const clean = { text: clip(printable(await scrubbed(text)), REFUSAL_CHARS), command: await scrubbed(command ?? "") };
  return { ...group, example: { ...group.example, ...clean, command: clip(clean.command, COMMAND_CHARS) } };
}

function notCovered(project: Project, groups: readonly Group[]): Promise<Group[]> {
  return project.read({ depth: "none" }, (reader) =>
    project.withState((state) => {
      const isNews = noveltyTest(project, reader, state, []);
      const quoted = drafts.list(state).map(({ value }) => oneLine(value.quote));
      return groups.filter(({ sort, example }) => {
        const { text, command = "" } = example;
        if (quoted.some((quote) => text.includes(quote))) return false;
        if (sort === "error" && findForFailure(reader, command, text).length) return false;
        // "What are you doing?" has no word to compare, and the command that it refused says the rest.
        if (sort === "refusal" && !keyWordsOf(text).terms.length) return true;
        return isNews({ kind: "rule", title: text, quote: text, remark: example });
      });
    }),
  );
}

/** Yields the groups that no record or draft covers, with their examples fit to be shown. It does no more than is asked for. */
export async function* freshGroups(project: Project | undefined, groups: readonly Group[]): AsyncGenerator<Group> {
  for (let start = 0; start < groups.length; start += GROUPS_AT_ONCE) {
    const clean = await Promise.all(groups.slice(start, start + GROUPS_AT_ONCE).map(withoutSecrets));
    yield* project ? await notCovered(project, clean) : clean;
  }
}
