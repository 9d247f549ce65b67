// `brief --path`: what an agent is told on first touching a file. It is the look-back of a session that was sent nothing.

import type { Assembly } from "../../core/budget/receipt.ts";
import { hostNamed } from "../../core/hosts/hosts.ts";
import { callingHost } from "../../core/project/calling-session.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import { standingLessons } from "../../core/store/cache/commits.ts";
import type { BriefOptions } from "../brief/api.ts";
import { hookBudget } from "../brief/gather.ts";
import { readerFor } from "../brief/imported-rules.ts";
import { BRIEF_INPUT } from "../brief/input.ts";
import { fromRoot } from "../save/labels.ts";
import { syncLessons } from "../search/history/sync.ts";
import { asLessonRecord, MAX_LESSONS_SENT } from "./history.ts";
import { recordsForFile, shortlistsOf } from "./look-back.ts";
import { assembleLookBack } from "./look-back-text.ts";

const HISTORY_MS = 10_000;

export async function pathBrief(project: Project, options: BriefOptions): Promise<Assembly> {
  const { path = "", budgetTokens, host } = parseInput("brief", BRIEF_INPUT, options);
  const file = fromRoot(project, path);
  await project.read({ depth: "folders", touched: [file] }, () => undefined);
  return readFresh(project, async (whole) => {
    const reader = readerFor(project, whole, host ? hostNamed(host) : callingHost(project));
    const hasLessons = await syncLessons(project, reader.cache, HISTORY_MS);
    const lessons = hasLessons ? standingLessons(reader.cache, MAX_LESSONS_SENT, file).map(asLessonRecord) : [];
    const records = [...recordsForFile({ project, reader }, file, false), ...lessons];
    const lookBack = {
      files: [file],
      ...shortlistsOf(reader, records, true),
      isEdit: true,
      isByShell: false,
      refuses: false,
    };
    const { text, receipt } = assembleLookBack(lookBack, hookBudget(budgetTokens ?? project.config.budgets.lookBack));
    return { text: records.length ? text : "", receipt };
  });
}
