// What a session is told of branches: another author's unreviewed changes on this one, and the lessons of others.

import { MARK } from "../../core/budget/entries.ts";
import { fit } from "../../core/budget/fit.ts";
import { derivedId } from "../../core/records/hash.ts";
import { unreviewedIn } from "../../core/store/cache/unreviewed.ts";
import { shownNotices } from "../../core/store/topics.ts";
import { parseQuery } from "../../core/text/query.ts";
import { absentLessons } from "../branches/lessons.ts";
import { assembleUnmerged, lessonsAbout } from "../branches/recall.ts";
import { unreviewedNotice, unreviewedSection } from "../branches/unreviewed.ts";
import { tellPerson } from "./guarding/watch.ts";
import { budgetOf, carriesText, type HookTurn, send } from "./turn.ts";

/** The person is told once in a clone, and the agent once in a window. `isBriefed` says that a brief has just told it. */
export function reportUnreviewed(turn: HookTurn, isBriefed: boolean): void {
  const { reader, state, window, event, project } = turn;
  const unreviewed = carriesText(event) && !event.agent ? unreviewedIn(reader.cache) : undefined;
  if (!unreviewed?.changes.length) return;
  const mark = derivedId(JSON.stringify(unreviewed.changes));
  if (!shownNotices.renew(state, `unreviewed/${mark}`, reader.nowMs)) {
    shownNotices.set(state, `unreviewed/${mark}`, true, reader.nowMs);
    tellPerson(turn, [unreviewedNotice(unreviewed)]);
  }
  if (window.unreviewed === mark) return;
  window.unreviewed = mark;
  if (isBriefed) return;
  const intro = `${MARK} Someone else has changed this branch's memory.\n`;
  const layout = { moment: "unreviewed", intro, sections: [unreviewedSection(unreviewed)], isOptional: true };
  send(turn, fit(layout, budgetOf(turn, project.config.budgets.recall)));
}

export function recallUnmerged(turn: HookTurn, prompt: string): void {
  const { reader, state, window, project } = turn;
  const branch = project.branch();
  const lessons = absentLessons(reader, state).filter((each) => each.branch !== branch);
  const terms = lessons.length ? parseQuery(prompt).terms.map(({ term }) => term) : [];
  const wanted = lessonsAbout(lessons, terms).filter(({ id }) => !window.unmerged?.includes(id));
  if (!wanted.length) return;
  window.unmerged = [...(window.unmerged ?? []), ...wanted.map(({ id }) => id)];
  send(turn, assembleUnmerged(wanted, budgetOf(turn, project.config.budgets.recall)));
}
