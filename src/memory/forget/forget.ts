import { MemoryError } from "../../memory-error.ts";
import { fileNameFor } from "../../records/layout.ts";
import { spliceLines } from "../../records/lines.ts";
import { STANDING_KINDS, type WholeRecord } from "../../records/record.ts";
import { renderFrontMatter } from "../../records/render-fields.ts";
import { type CachedRecord, isLinkedTo } from "../../store/cache/queries.ts";
import type { Change } from "../../store/changes.ts";
import { textIfPlain } from "../../store/files/read-file.ts";
import { writeFailure } from "../../store/files/write-file.ts";
import { placeOf, scopeOf } from "../../store/places.ts";
import type { Written } from "../api.ts";
import { findRecord } from "../project/find.ts";
import { flag, parseInput, text } from "../project/input.ts";
import { retirementNotice } from "../project/notices.ts";
import type { Project, Reader } from "../project/project.ts";
import { write } from "../save/write.ts";
import { dropConversation } from "../sessions/conversations.ts";
import { allUnsaved, endInstruction, findInstruction } from "../sessions/instructions.ts";
import { locate } from "../tasks/tasks.ts";
import { noteForgotten } from "./forgotten.ts";
import { purgeTraces } from "./purge.ts";

function stubPath({ id, path }: CachedRecord): string {
  return `${path.slice(0, path.lastIndexOf("/")).replace(/\/superseded$/, "")}/${fileNameFor("forgotten", id)}`;
}

function refusal({ id, kind, path }: CachedRecord): MemoryError {
  if (kind === "decision") {
    return new MemoryError("append-only", `${id} is a decision, and decisions are only ever superseded.`, {
      hint: `Record what holds now: memslip decide TEXT --why TEXT --supersedes ${id}`,
    });
  }
  return new MemoryError("wrong-kind", `${id} is a ${kind}, and forget takes a fact, a rule or a past chat.`, {
    hint: kind === "task" ? `Drop it: memslip task drop ${id}` : `Edit or delete its file: ${path}`,
  });
}

/** A record with links, or that others link to, leaves a stub with none of its words: what it replaced would come back. */
function removal(project: Project, { cache }: Reader, record: CachedRecord): Change[] {
  const { id, kind, path, supersedes, line } = record;
  if (kind === "task" && line !== undefined) {
    const apply = (old: string): string => {
      const { file, item, steps } = locate(project, old, record);
      return spliceLines(file, item.index, (steps[0]?.index ?? item.end) - item.index, []);
    };
    const isOwnFile = path.endsWith(`--${id}.md`);
    const rest = apply(textIfPlain(placeOf(project.places, path)) ?? "");
    // Its own file bears its words in the name.
    if (!isOwnFile) return [{ edit: path, apply }];
    return /\[.?\] /.test(rest)
      ? [
          { edit: path, apply },
          { move: path, to: stubPath(record) },
        ]
      : [{ remove: path }];
  }
  const note =
    "A record was forgotten here. This file keeps its links whole, and the records that it replaced retired.\n";
  const stub = { create: stubPath(record), text: renderFrontMatter({ forgotten: "record", supersedes }) + note };
  const isLinked = STANDING_KINDS.includes(kind) && (supersedes.length > 0 || isLinkedTo(cache, id));
  if (!isLinked) return [{ remove: path }];
  return stub.create === path ? [stub] : [stub, { remove: path }];
}

function forgetInstruction(project: Project, { body, ...instruction }: WholeRecord): Written {
  project.withState((state, isKept) => {
    if (!isKept) throw writeFailure(instruction.path, "it is read-only here");
    endInstruction(state, instruction.title);
    noteForgotten(state, instruction.id, "instruction", instruction.title, project.nowMs());
  });
  return { ...instruction, changed: true, hints: [] };
}

export async function forget(
  project: Project,
  ref: string,
  options?: { purge?: boolean | undefined },
): Promise<Written> {
  const { id, purge } = parseInput("forget", { id: text, purge: flag }, { ...options, id: ref });
  const instruction = findInstruction(project, id);
  let removed = instruction;
  const written = instruction
    ? forgetInstruction(project, instruction)
    : await write(project, {}, (_, reader) => {
        const record = findRecord(project, reader, id);
        const { kind, title } = record;
        if (scopeOf(project.places, record.path).isLinked)
          throw new MemoryError("linked", `${record.id} is read in place from ${record.path}.`, {
            hint: "Remove it from that file, or supersede it.",
          });
        if (!purge && kind !== "fact" && kind !== "rule" && kind !== "chat") throw refusal(record);
        removed = record;
        // While the record is still there: an instruction that it saved must not come back as unsaved.
        project.withState((state) => allUnsaved(project, reader, state));
        const notice = retirementNotice(project, [record], "forgot");
        const afterwards = (): void => {
          notice.afterwards();
          project.withState((state) =>
            kind === "chat"
              ? dropConversation(state, record.session ?? "")
              : noteForgotten(state, record.id, kind, title, reader.nowMs),
          );
        };
        return {
          id: record.id,
          removed: record,
          changes: removal(project, reader, record),
          hints: notice.hints,
          afterwards,
        };
      });
  return purge && removed
    ? { ...written, hints: [...written.hints, ...(await purgeTraces(project, removed))] }
    : written;
}
