// Names the lessons of other branches that a prompt is about.

import { entry, MARK } from "../../core/budget/entries.ts";
import { type Budget, type Fitted, fit } from "../../core/budget/fit.ts";
import { clip, plural } from "../../core/records/lines.ts";
import type { BranchLesson } from "../../core/store/topics.ts";
import { tellingness } from "../../core/text/telling.ts";
import { termsOf } from "../../core/text/terms.ts";

const MAX_NAMED = 2;
/** What the shared words must tell together: one rare name, or two or three less common words. */
const BAR = 0.9;
const SHORT_PROMPT_TERMS = 10;

export function lessonsAbout(lessons: readonly BranchLesson[], promptTerms: readonly string[]): BranchLesson[] {
  const asked = new Set(promptTerms);
  // A long prompt shares more words by chance.
  const bar = BAR + Math.log(Math.max(1, asked.size / SHORT_PROMPT_TERMS));
  const scored = [...new Map(lessons.map((lesson) => [lesson.id, lesson])).values()].map((lesson) => {
    const words = [lesson.title, ...lesson.tags, ...lesson.when, lesson.kind === "log" ? clip(lesson.body, 300) : ""];
    const shared = [...new Set(termsOf(words.join("\n")))].filter((term) => asked.has(term));
    return { lesson, score: shared.reduce((sum, term) => sum + tellingness(term), 0) };
  });
  return scored
    .filter(({ score }) => score >= bar)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_NAMED)
    .map(({ lesson }) => lesson);
}

export function assembleUnmerged(lessons: readonly BranchLesson[], budget: Budget): Fitted {
  const line = ({ id, kind, title, body, branch }: BranchLesson): string =>
    entry(
      id,
      clip(title, 140),
      [kind === "log" ? "pitfall" : kind, `unmerged, on ${clip(branch, 80)}`],
      clip(body, 300),
    );
  const section = {
    name: "unmerged",
    heading: "",
    weight: 1,
    groups: lessons.map((each) => [
      { id: each.id, reason: "is about this, on another branch", line: () => line(each) },
    ]),
    counted: (count: number) => plural(count, "more record"),
  };
  const intro = `${MARK} Another branch has met this. It is not merged, and not in force here.\n`;
  return fit({ moment: "unmerged", intro, sections: [section], isOptional: true }, budget);
}
