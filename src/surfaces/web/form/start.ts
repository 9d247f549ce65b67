// What a form starts from: a record to edit, the records to supersede, or a draft.

import { findChangeable, findRecord } from "../../../core/project/find.ts";
import { optionalText, parseInput, texts } from "../../../core/project/input.ts";
import type { Project, Reader } from "../../../core/project/project.ts";
import { readFresh } from "../../../core/project/read.ts";
import { parseCitation, placeText } from "../../../core/records/citations.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";
import { kindName } from "../../../core/records/record.ts";
import type { CachedRecord } from "../../../core/store/cache/queries.ts";
import { waitingDrafts } from "../../../features/learn/drafts.ts";
import { type Form, formOf, formWith, isFormKind } from "./fields.ts";

const START_INPUT = { id: optionalText, supersedes: texts, draft: optionalText, from: optionalText };

export interface Start {
  id: string;
  title: string;
  form: Form;
  /** For a draft: the words that it rests on. */
  quote?: string;
  /** For a superseded record: the starts of the records that hold in its place. */
  replacedBy?: Start[];
}

function startFrom({ locate }: Reader, record: CachedRecord): Start {
  const { id, kind, title } = record;
  if (!isFormKind(kind))
    throw new MemoryError("wrong-kind", `${id} is a ${kindName(kind)}.`, {
      hint: "The form is for a rule, a decision, a fact or a log.",
    });
  const cites = record.cites.map((stored) => placeText(locate(stored, true) ?? parseCitation(stored)));
  return { id, title, form: formOf(kind, record, cites) };
}

export function startOfEdit(project: Project, id: string): Promise<Start> {
  return readFresh(project, (reader) => {
    const record = findChangeable(project, reader, id);
    return { ...startFrom(reader, record), ...replacements(reader, record) };
  });
}

/** A successor takes over all but what has ended: a past expiry, and amendments of retired records. */
function startOfSuccessor(reader: Reader, record: CachedRecord, supersedes: readonly string[]): Start {
  const amended = reader.select({ ids: record.amends, liveAtMs: reader.nowMs, withoutBody: true });
  const amends = amended.map(({ id }) => id).filter((id) => !supersedes.includes(id));
  const start = startFrom(reader, { ...record, amends, supersedes: [...supersedes] });
  return record.status === "expired" ? { ...start, form: { ...start.form, expires: "" } } : start;
}

function replacements(reader: Reader, { supersededBy: ids }: CachedRecord): Pick<Start, "replacedBy"> {
  return ids ? { replacedBy: reader.select({ ids }).map((each) => startOfSuccessor(reader, each, ids)) } : {};
}

function startOfDraft(project: Project, reader: Reader, id: string): Start {
  const draft = project.withState((state) => waitingDrafts(reader, state)).find((each) => each.id === id);
  if (!draft)
    throw new MemoryError("not-found", "This draft no longer waits.", { hint: "It was accepted or rejected." });
  const { kind, title, why, keys, quote } = draft;
  return {
    id,
    title,
    quote,
    form: formWith(kind, draft.private ? "private" : "shared", { ...keys, text: title, why }),
  };
}

/** There is one start for each record that is superseded, and none for a new record. `from` names another to start from. */
export async function startsOf(project: Project, input: unknown): Promise<Start[]> {
  const { id, supersedes, draft, from } = parseInput("ui", START_INPUT, input);
  if (id) return [await startOfEdit(project, id)];
  return readFresh(project, (reader) =>
    draft
      ? [startOfDraft(project, reader, draft)]
      : (from ? [from] : supersedes).map((each) => {
          const record = findRecord(project, reader, each);
          return { ...startOfSuccessor(reader, record, supersedes), ...(!from && replacements(reader, record)) };
        }),
  );
}
