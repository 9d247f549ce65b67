import { findChangeable } from "../../core/project/find.ts";
import { buildForgottenNote, type Forgotten, noteForgotten, retells } from "../../core/project/forgotten/notes.ts";
import { PURGED } from "../../core/project/forgotten/phrases.ts";
import { inEveryState } from "../../core/project/forgotten/reach.ts";
import { parseInput } from "../../core/project/input.ts";
import { retirementNotice } from "../../core/project/notices.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { write } from "../../core/project/write.ts";
import { type Action, commandOf, superseding } from "../../core/records/action.ts";
import { fileNameFor } from "../../core/records/layout.ts";
import { spliceLines } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { STATEMENT_KINDS, type WholeRecord } from "../../core/records/record.ts";
import { renderFrontMatter } from "../../core/records/render-fields.ts";
import type { Hint, Written } from "../../core/records/written.ts";
import { type CachedRecord, isLinkedTo } from "../../core/store/cache/queries.ts";
import type { Change } from "../../core/store/changes.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { placeOf, scopeOf } from "../../core/store/places.ts";
import { dropSentWords } from "../../core/store/receipts.ts";
import { dropLessons } from "../branches/lessons.ts";
import { dropDrafts } from "../learn/drafts.ts";
import { removeSummaryLines } from "../learn/revise-summary.ts";
import { anchorsAfter } from "../save/successors.ts";
import { allUnsaved, endInstruction, findInstruction } from "../sessions/instructions.ts";
import { locateTask } from "../tasks/task-files.ts";
import { forgetChat, partsOfChat } from "./forget-chat.ts";
import { FORGET_INPUT } from "./input.ts";
import { otherHolders, purgeCaches, purgeTraces } from "./purge.ts";

export function stubPath({ id, path }: CachedRecord): string {
  return `${path.slice(0, path.lastIndexOf("/")).replace(/\/superseded$/, "")}/${fileNameFor("forgotten", id)}`;
}

function refusal({ id, kind, path, scope }: CachedRecord): MemoryError {
  if (kind === "decision") {
    const action = superseding(kind, [id], scope);
    return new MemoryError("append-only", `${id} is a decision, and decisions are only ever superseded.`, {
      hint: `Record what holds now: ${commandOf(action)}`,
      plain: "Record what holds now, in a decision that supersedes it.",
      action,
    });
  }
  const message = `${id} is a ${kind}, and forget takes a fact, a rule, a log or a past chat.`;
  if (kind !== "task") return new MemoryError("wrong-kind", message, { hint: `Edit or delete its file: ${path}` });
  const action: Action = { operation: "task.drop", input: { task: id } };
  return new MemoryError("wrong-kind", message, { hint: `Drop it: ${commandOf(action)}`, plain: "Drop it.", action });
}

/** Plans a record's removal. A linked record leaves a stub with none of its words, or the records that it replaced would come back. */
function planRemoval(project: Project, reader: Reader, record: CachedRecord): Change[] {
  const { id, kind, path, supersedes, line } = record;
  if (kind === "task" && line !== undefined) {
    const apply = (old: string): string => {
      const { file, item, steps } = locateTask(project, old, record);
      return spliceLines(file, item.index, (steps[0]?.index ?? item.end) - item.index, []);
    };
    const isOwnFile = path.endsWith(`--${id}.md`);
    const rest = apply(textIfPlain(placeOf(project.places, path)) ?? "");
    // A task's own file has its words in its name, so that file is renamed or removed.
    if (!isOwnFile) return [{ edit: path, apply }];
    return /\[.?\] /.test(rest)
      ? [
          { edit: path, apply },
          { move: path, to: stubPath(record) },
        ]
      : [{ remove: path }];
  }
  const anchors = anchorsAfter(reader, record, []);
  const note =
    "A record was forgotten here. This file keeps its links whole, and the records that it replaced retired.\n";
  const stub = {
    create: stubPath(record),
    text: renderFrontMatter({ forgotten: "record", supersedes, anchors }) + note,
  };
  const isLinked =
    (STATEMENT_KINDS.includes(kind) || kind === "log") && (supersedes.length > 0 || isLinkedTo(reader.cache, id));
  if (!isLinked) return [{ remove: path }];
  return stub.create === path ? [stub] : [stub, { remove: path }];
}

/** Notes a record as forgotten, and deletes the drafts and summary lines that repeat it. */
function keepForgotten(project: Project, { scope }: WholeRecord, note: Forgotten): void {
  noteForgotten(project, scope, note);
  removeSummaryLines(project, scope, ({ text, isEdited }) => !isEdited && retells(note, text));
  inEveryState(project, scope, (state) =>
    dropDrafts(state, ({ title, quote }) => retells(note, title) || retells(note, quote)),
  );
}

async function forgetInstruction(project: Project, instruction: WholeRecord, purge: boolean): Promise<Written> {
  const note = buildForgottenNote(instruction, "instruction", project.nowMs());
  const hints = purge ? purgeTraces(project, instruction, note, []) : [];
  keepForgotten(project, instruction, note);
  inEveryState(project, instruction.scope, (state) => endInstruction(state, instruction.title));
  if (purge) hints.push(...(await purgeCaches(project, instruction)));
  const { body, ...record } = instruction;
  return { ...record, changed: true, hints };
}

function findRemovable(project: Project, reader: Reader, ref: string, purge: boolean): CachedRecord {
  const record = findChangeable(project, reader, ref);
  if (scopeOf(project.places, record.path).isLinked)
    throw new MemoryError("linked", `${record.id} is read in place from ${record.path}.`, {
      hint: "Remove it from that file, or supersede it.",
    });
  if (!purge && !["fact", "rule", "log", "chat"].includes(record.kind)) throw refusal(record);
  return record;
}

/** In an agent's sandbox only the project can be written. A failure elsewhere becomes a warning, and the record is still removed. */
function warnOnWriteFailure(project: Project, work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof MemoryError && error.code === "write-failed")) throw error;
    const message = `A draft, the summary or an import may bring its words back. ${error.message}`;
    project.warn({ code: "not-noted", path: project.places.home, message, fix: error.hint });
  }
}

/** Does all the work other than removing the files. It runs first, so that a command which fails can be run again. */
function clearTraces(
  project: Project,
  reader: Reader,
  record: CachedRecord,
  parts: readonly CachedRecord[],
  purge: boolean,
): Hint[] {
  const { id, kind, scope } = record;
  const paths = parts.map(({ path }) => path);
  const ids = parts.map((part) => part.id);
  warnOnWriteFailure(project, () =>
    inEveryState(project, scope, (state) => {
      dropSentWords(state, ids);
      dropLessons(state, ids);
    }),
  );
  if (kind === "chat") {
    const whole = { ...record, body: parts.map(({ body }) => body).join("\n") };
    const hints = forgetChat(project, reader, record, parts);
    return purge ? [...hints, ...purgeTraces(project, whole, { id, kind, atMs: reader.nowMs }, paths)] : hints;
  }
  const note = buildForgottenNote(record, kind, reader.nowMs);
  const hints = purge ? [...purgeTraces(project, record, note, paths), ...otherHolders(reader, record)] : [];
  warnOnWriteFailure(project, () => {
    // This ends any instruction that the record saved, while the record still exists. Otherwise it would come back as unsaved.
    inEveryState(project, scope === "global" ? "private" : scope, (state) => allUnsaved(project, reader, state));
    if (STATEMENT_KINDS.includes(kind)) keepForgotten(project, record, note);
  });
  return hints;
}

export async function forget(
  project: Project,
  ref: string,
  options?: { purge?: boolean | undefined },
): Promise<Written> {
  const { id, purge = false } = parseInput("forget", FORGET_INPUT, { ...options, id: ref });
  const instruction = findInstruction(project, id);
  if (instruction) return forgetInstruction(project, instruction, purge);

  const written = await write(project, {}, (_, reader) => {
    const record = findRemovable(project, reader, id, purge);
    const parts = record.kind === "chat" ? partsOfChat(reader, record) : [record];
    const changes = parts.flatMap((part) => planRemoval(project, reader, part));
    const hints = clearTraces(project, reader, record, parts, purge);
    const notice = retirementNotice(project, [purge ? { ...record, title: PURGED } : record], "forgot");
    return {
      id: record.id,
      removed: record,
      changes,
      hints: [...notice.hints, ...hints],
      afterwards: notice.afterwards,
    };
  });
  return purge ? { ...written, hints: [...written.hints, ...(await purgeCaches(project, written))] } : written;
}
