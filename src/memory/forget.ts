import { MemoryError } from "../memory-error.ts";
import { renderFrontMatter } from "../records/front-matter.ts";
import { fileNameFor } from "../records/layout.ts";
import type { Change } from "../store/changes.ts";
import type { CachedRecord } from "../store/queries.ts";
import type { Written } from "./api.ts";
import { findRecord } from "./find.ts";
import { parseInput, text } from "./input.ts";
import { retirementNotice } from "./notices.ts";
import type { Project } from "./project.ts";
import { write } from "./write.ts";

function refusal({ id, kind, path }: CachedRecord): MemoryError {
  if (kind === "decision") {
    return new MemoryError("append-only", `${id} is a decision, and decisions are only ever superseded.`, {
      hint: `Record what holds now: memslip decide TEXT --why TEXT --supersedes ${id}`,
    });
  }
  return new MemoryError("wrong-kind", `${id} is a ${kind}, and forget takes a fact or a rule.`, {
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

export function forget(project: Project, ref: string): Promise<Written> {
  const { id } = parseInput("forget", { id: text }, { id: ref });
  return write(project, {}, (_, reader) => {
    const record = findRecord(project, reader, id);
    if (record.kind !== "fact" && record.kind !== "rule") throw refusal(record);
    return {
      id: record.id,
      removed: record,
      changes: removal(record),
      ...retirementNotice(project, [record], "forgot"),
    };
  });
}
