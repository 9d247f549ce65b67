import { MemoryError } from "../memory-error.ts";
import { fileNameFor } from "../records/layout.ts";
import type { WholeRecord } from "../records/record.ts";
import { renderFrontMatter } from "../records/render-fields.ts";
import type { Change } from "../store/changes.ts";
import type { CachedRecord } from "../store/queries.ts";
import { writeFailure } from "../store/write-file.ts";
import type { Written } from "./api.ts";
import { findRecord } from "./find.ts";
import { noteForgotten } from "./forgotten.ts";
import { parseInput, text } from "./input.ts";
import { allUnsaved, endInstruction, findInstruction } from "./instructions.ts";
import { retirementNotice } from "./notices.ts";
import type { Project } from "./project.ts";
import { write } from "./write.ts";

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

/** A record that replaced others leaves a stub with its links and none of its words, or they would come back. */
function removal({ id, path, supersedes }: CachedRecord): Change[] {
  const stub = `${path.slice(0, path.lastIndexOf("/"))}/${fileNameFor("forgotten", id)}`;
  const note = "A record was forgotten here. This file keeps the ones that it replaced retired.\n";
  const text = renderFrontMatter({ forgotten: "record", supersedes }) + note;
  if (!supersedes.length) return [{ remove: path }];
  return stub === path ? [{ create: stub, text }] : [{ create: stub, text }, { remove: path }];
}

function forgetInstruction(project: Project, { body, ...instruction }: WholeRecord): Written {
  project.withState((state, isKept) => {
    if (!isKept) throw writeFailure(instruction.path, "it is read-only here");
    endInstruction(state, instruction.title);
    noteForgotten(state, instruction.id, "instruction", instruction.title, project.nowMs());
  });
  return { ...instruction, changed: true, hints: [] };
}

export async function forget(project: Project, ref: string): Promise<Written> {
  const { id } = parseInput("forget", { id: text }, { id: ref });
  const instruction = findInstruction(project, id);
  if (instruction) return forgetInstruction(project, instruction);
  return write(project, {}, (_, reader) => {
    const record = findRecord(project, reader, id);
    const { kind, title } = record;
    if (kind !== "fact" && kind !== "rule" && kind !== "chat") throw refusal(record);
    // While the record is still there: an instruction that it saved must not come back as unsaved.
    project.withState((state) => allUnsaved(project, reader, state));
    const notice = retirementNotice(project, [record], "forgot");
    const afterwards = (): void => {
      notice.afterwards();
      if (kind !== "chat") project.withState((state) => noteForgotten(state, record.id, kind, title, reader.nowMs));
    };
    return { id: record.id, removed: record, changes: removal(record), hints: notice.hints, afterwards };
  });
}
