// `learn`: the evidence of lessons that nobody saved, within a budget.

import { countTokens } from "../../core/budget/tokens.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { contextOffers } from "../../core/store/topics.ts";
import { type ProjectOrFolder, workspaceOf } from "../sessions/transcripts.ts";
import type { Evidence, Learned, LearnOptions } from "./api.ts";
import { type Group, groupsOf } from "./evidence.ts";
import { freshGroups, markGiven, notGiven } from "./fresh.ts";
import { LEARN_INPUT } from "./input.ts";
import { type Chores, closingLine, evidenceLine, materialText } from "./material.ts";
import { readPast } from "./past.ts";

const DEFAULT_TOKENS = 8000;
/** No sort but the last takes more than this share while another waits. */
const MAX_SHARE = 0.25;
/** A record without `when` is listed for each so many tokens of the budget. */
const TOKENS_PER_RECORD = 400;

async function choresOf(project: Project | undefined, budgetTokens: number): Promise<Chores> {
  if (!project) return { hasProject: false, needsContext: false, withoutWhen: [] };
  return project.read({ depth: "none" }, ({ select, count, nowMs }) => ({
    hasProject: true,
    needsContext: !count({ kinds: ["context"], liveAtMs: nowMs }),
    // Rules are sent unasked, and a file that is read in place is not memslip's to change.
    withoutWhen: select({ kinds: ["decision", "fact"], liveAtMs: nowMs, withoutBody: true })
      .filter(({ when, pin, source }) => !when && !pin && !source)
      .slice(0, Math.floor(budgetTokens / TOKENS_PER_RECORD)),
  }));
}

function evidenceOf({ sort, sessions, example: { source, text, command } }: Group): Evidence {
  return { source, sort, quote: text, sessions, ...(command && { command }) };
}

/** Takes the best groups that fit, and counts those that are known to be used up. */
async function choose(project: Project | undefined, groups: readonly Group[], roomTokens: number) {
  const chosen: Group[] = [];
  let leftTokens = roomTokens;
  const take = async (candidates: readonly Group[], mostTokens: number): Promise<Group[]> => {
    const floor = Math.max(0, leftTokens - mostTokens);
    for await (const group of freshGroups(project, candidates)) {
      const tokens = countTokens(evidenceLine(evidenceOf(group)));
      if (leftTokens - tokens < floor)
        return candidates.slice(candidates.findIndex(({ members }) => members === group.members));
      leftTokens -= tokens;
      chosen.push(group);
    }
    return [];
  };
  const waiting: Group[] = [];
  for (const sort of new Set(groups.map((group) => group.sort))) {
    const own = groups.filter((group) => group.sort === sort);
    waiting.push(...(await take(own, sort === "prompt" ? roomTokens : roomTokens * MAX_SHARE)));
  }
  return { chosen, left: (await take(waiting, roomTokens)).length };
}

export async function learn(place: ProjectOrFolder, options?: LearnOptions): Promise<Learned> {
  const { budgetTokens = DEFAULT_TOKENS, all, peek } = parseInput("learn", LEARN_INPUT, options);
  const workspace = workspaceOf(place);
  const { project } = workspace;
  const { occurrences, counts } = await readPast(workspace);
  const groups = groupsOf(occurrences);
  const chores = await choresOf(project, budgetTokens);
  const frame = materialText([], chores, true) + closingLine(groups.length, chores.hasProject);
  const unseen = project && !all ? notGiven(project, "agent", groups) : groups;
  const { chosen, left } = await choose(project, unseen, budgetTokens - countTokens(frame));
  if (project && !peek) {
    markGiven(project, "agent", chosen);
    project.withState((state) => contextOffers.set(state, "learn", true, project.nowMs()));
  }
  const evidence = chosen.map(evidenceOf);
  const text = (materialText(evidence, chores) + closingLine(left, chores.hasProject)).trimEnd();
  return { text, usedTokens: countTokens(text), evidence, left, read: counts };
}
