// The `str_replace` and `insert` commands.

import { retirementNotice } from "../../../core/project/notices.ts";
import type { Project } from "../../../core/project/project.ts";
import { readFrontMatter } from "../../../core/records/front-matter.ts";
import { lineEndOf, spliceLines, splitLines } from "../../../core/records/lines.ts";
import { STATEMENT_KINDS } from "../../../core/records/record.ts";
import { redact } from "../../../core/records/secrets/secrets.ts";
import { withoutBareMark, writtenBy } from "../../../core/records/writer.ts";
import { moveToSuperseded } from "../../../features/save/statements.ts";
import { resolveLinks } from "./create.ts";
import { parseEntry, refuseDecision, refuseStub } from "./guards.ts";
import { refusal, requireWritable } from "./paths.ts";
import { save } from "./save.ts";
import { fileLines, numberLines, readEntryText } from "./view.ts";

const CONTEXT_LINES = 2;

/** The new text, and the line on which the change starts. */
type Edit = (old: string, added: string) => { text: string; line: number };

/** The write path redacts only the new text, and a value can become a secret by what already stands beside it. */
async function refuseNewSecret(project: Project, path: string, addition: string, change: Edit): Promise<void> {
  const entry = requireWritable(project, path);
  refuseDecision(entry);
  const old = readEntryText(entry);
  const before = await redact(old);
  const cleanAddition = await redact(addition);
  const after = await redact(change(old, cleanAddition.text).text);
  if (after.found.length > before.found.length)
    throw refusal("secret", `That would put a secret in ${entry.shown}.`, "Name where the secret is kept instead.");
}

function supersededRefs(record: ReturnType<typeof parseEntry>["records"][number] | undefined): readonly string[] {
  return record && STATEMENT_KINDS.includes(record.kind) ? record.supersedes : [];
}

async function edit(project: Project, path: string, addition: string, change: Edit): Promise<string> {
  await refuseNewSecret(project, path, addition, change);
  let reply = "";
  const notes = await save(project, addition, (added, reader) => {
    const entry = requireWritable(project, path);
    refuseDecision(entry);
    const old = readEntryText(entry);
    const [before] = parseEntry(project, entry, old).records;
    refuseStub(entry, before);
    const { records, problems } = parseEntry(project, entry, change(old, added).text);
    const [after] = records;
    refuseStub(entry, after);
    const had = supersededRefs(before);
    const has = supersededRefs(after);
    if (had.some((ref) => !has.includes(ref)))
      throw refusal(
        "protected",
        `That would bring back what ${entry.shown} replaced.`,
        "Keep its `supersedes` line and some text, or delete the file.",
      );
    const replaced = resolveLinks(
      reader,
      has.filter((ref) => !had.includes(ref)),
    );
    const edited = before && STATEMENT_KINDS.includes(before.kind) ? reader.select({ ids: [before.id] }) : [];
    const notices = [retirementNotice(project, replaced, "superseded"), retirementNotice(project, edited, "edited")];
    const apply = (current: string): string => {
      const changed = change(withoutBareMark(current), added);
      const wasMarked = withoutBareMark(current) !== current;
      const text = writtenBy(wasMarked ? "agent" : project.caller.by, entry.path, changed.text);
      const lines = fileLines(withoutBareMark(text));
      const line = changed.line + lines.length - fileLines(changed.text).length;
      const last = line + Math.max(0, fileLines(added).length - 1) + CONTEXT_LINES;
      reply = `Edited ${entry.shown}:\n${numberLines(lines, Math.max(1, line - CONTEXT_LINES), last)}`;
      return text;
    };
    return {
      changes: [{ edit: entry.path, apply }, ...replaced.flatMap((target) => moveToSuperseded(project, target))],
      hints: [
        ...notices.flatMap(({ hints }) => hints),
        ...problems.slice(0, 5).map(({ code, message, fix }) => ({ code, message: `${message} ${fix}` })),
      ],
      afterwards() {
        for (const notice of notices) notice.afterwards();
      },
    };
  });
  return [reply, ...notes].join("\n");
}

export function replace(project: Project, path: string, oldText: string, newText: string): Promise<string> {
  return edit(project, path, newText, (old, added) => {
    if (!oldText) throw refusal("usage", "old_str is empty.", "Give the text to replace, or use insert.");
    // A view does not show line ends, so the model cannot know them.
    const withEnds = (text: string): string => splitLines(text).join(lineEndOf(old));
    const wanted = old.includes(withEnds(oldText)) ? withEnds(oldText) : oldText;
    const lineAt = (index: number): number => splitLines(old.slice(0, index)).length;
    const at = old.indexOf(wanted);
    if (at < 0) throw refusal("no-match", `old_str is not in ${path}.`, "View the file, and copy the text exactly.");
    const again = old.indexOf(wanted, at + 1);
    if (again >= 0) {
      const message = `old_str is in ${path} more than once, first on lines ${lineAt(at)} and ${lineAt(again)}.`;
      throw refusal("ambiguous", message, "Include more of the text around it.");
    }
    return { text: old.slice(0, at) + withEnds(added) + old.slice(at + wanted.length), line: lineAt(at) };
  });
}

export function insert(project: Project, path: string, afterLine: number, addition: string): Promise<string> {
  return edit(project, path, addition, (old, added) => {
    const lines = fileLines(old);
    if (afterLine < 0 || afterLine > lines.length)
      throw refusal(
        "out-of-range",
        `insert_line ${afterLine} is not in ${path}.`,
        `Give a line from 0 to ${lines.length}.`,
      );
    // Front matter is added on create, so a model that counts lines from what it wrote would break it.
    const { next } = readFrontMatter(lines, () => undefined);
    if (afterLine < next) {
      const hint = `Give an insert_line of ${next} or more, or change the front matter with str_replace.`;
      throw refusal("out-of-range", `Lines 1 to ${next} of ${path} are front matter.`, hint);
    }
    return { text: spliceLines(old, afterLine, 0, added ? fileLines(added) : [""]), line: afterLine + 1 };
  });
}
