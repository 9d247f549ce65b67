// Turns the lessons of a branch that was deleted unmerged into drafts.

import { leaveNotice } from "../../core/project/notices.ts";
import type { Project } from "../../core/project/project.ts";
import { derivedId } from "../../core/records/hash.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { clip, plural } from "../../core/records/lines.ts";
import { type Branches, mainlineTips } from "../../core/store/branches.ts";
import type { TopicEntry } from "../../core/store/topic.ts";
import { type BranchLesson, branchLessons, drafts, type StoredDraft } from "../../core/store/topics.ts";
import { absentLessons } from "../branches/lessons.ts";
import { noveltyTest } from "./known.ts";

/** A pitfall becomes a fact, since the work that its log describes was never shipped. */
function draftOf({ branch, id, kind, title, body, created, by, tags, paths, when }: BranchLesson): StoredDraft {
  const why = kind === "log" ? `Found in "${title}", which was never merged.` : body.replace(/^Why: /, "");
  const words = kind === "log" ? body.replace(/^[-*+] (?!.*\n)/, "") : title;
  const keys = Object.entries({ tags, when, paths: kind === "decision" ? paths : [] }).filter(
    ([, list]) => list.length,
  );
  return {
    id: derivedId(`lesson\n${id}`),
    kind: kind === "decision" ? kind : "fact",
    title: words,
    ...(why && { why }),
    quote: words,
    saidBy: by,
    source: branch,
    sourceKind: "branch",
    date: created?.slice(0, 10) ?? null,
    keys: Object.fromEntries(keys),
  };
}

/** The ids that a mainline has in its files' names. It may have been merged and not be checked out here. */
function mergedIds(branches: Branches, lessons: readonly BranchLesson[]): string[] {
  const patterns = lessons.map(({ id }) => `${MEMORY_FOLDER}/*--${id}.md`);
  const names = mainlineTips(branches).map((tip) =>
    branches.ask("log", "--format=", "--name-only", "--diff-filter=A", "-200", tip, "--", ...patterns.slice(0, 100)),
  );
  return lessons.flatMap(({ id }) => (names.some((list) => list?.includes(id)) ? id : []));
}

export async function draftLessons(
  project: Project,
  branches: Branches,
  dead: readonly TopicEntry<BranchLesson>[],
): Promise<void> {
  const isDead = ({ branch }: BranchLesson): boolean => dead.some(({ value }) => value.branch === branch);
  const merged = mergedIds(
    branches,
    dead.map(({ value }) => value),
  );
  const added = await project.read({ depth: "none" }, (reader) =>
    project.withState((state) => {
      if (!reader.isComplete) return [];
      const isNews = noveltyTest(project, reader, state, []);
      const living = branchLessons.list(state).flatMap(({ value }) => (isDead(value) ? [] : value.id));
      const elsewhere = new Set([...merged, ...living]);
      const lost = absentLessons(reader, state).filter((lesson) => isDead(lesson) && !elsewhere.has(lesson.id));
      const fresh = lost.map(draftOf).filter((draft) => {
        const { kind, title, quote, source, saidBy: by } = draft;
        const remark = {
          source,
          sourceKind: "branch",
          by,
          text: quote,
          atMs: Date.parse(draft.date ?? "") || 0,
        } as const;
        return !drafts.get(state, draft.id) && isNews({ kind, title, quote, remark });
      });
      for (const draft of fresh) drafts.set(state, draft.id, draft, reader.nowMs);
      for (const { key } of dead) branchLessons.delete(state, key);
      return fresh;
    }),
  );
  for (const name of new Set(added.map(({ source }) => source))) {
    const count = plural(added.filter(({ source }) => source === name).length, "draft");
    const words = `Branch ${clip(name, 80)} was deleted unmerged. What it learned is kept as ${count}: see \`memslip drafts\`.`;
    leaveNotice(project, `branch ${name}`, words);
  }
}
