// What an edit tool is about to do to each file, in one shape for every host's tools.

import { splitLines } from "../records/lines.ts";
import { listOf, objectOf, type Payload, stringsOf } from "../records/loose-json.ts";

export interface Replacement {
  /** Empty for an insertion. */
  old: string;
  new: string;
  isForAll?: boolean;
}

/** `path` and `movedTo` are as the host gave them. */
export type FileEdit = { path: string; movedTo?: string } & (
  | { type: "write"; text: string }
  | { type: "replace"; replacements: Replacement[] }
  /** The new source of one cell of a notebook. */
  | { type: "cell"; text: string }
  | { type: "delete" }
);

const PATCH_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)/;
const SEARCH_AND_REPLACE = /^[-<]{3,} SEARCH\r?\n([\s\S]*?)^={3,}\r?\n([\s\S]*?)^[+>]{3,} REPLACE/gm;

/** Unlike `stringOf`, this keeps an empty text. */
function firstText(...values: unknown[]): string | undefined {
  return values.find((value) => typeof value === "string");
}

function addPatchLine(edit: FileEdit, line: string): void {
  if (edit.type === "write" && line.startsWith("+")) edit.text += `${line.slice(1)}\n`;
  if (edit.type !== "replace" || line.startsWith("*** ")) return;
  if (line.startsWith("@@") || !edit.replacements.length) edit.replacements.push({ old: "", new: "" });
  const hunk = edit.replacements.at(-1);
  if (!hunk || line.startsWith("@@")) return;
  if (!line.startsWith("+")) hunk.old += `${line.slice(1)}\n`;
  if (!line.startsWith("-")) hunk.new += `${line.slice(1)}\n`;
}

/** Reads the patch format of Codex, which other hosts use too. */
function patchEdits(patch: string): FileEdit[] {
  const edits: FileEdit[] = [];
  for (const line of splitLines(patch.split(/^\*\*\* End Patch/m, 1)[0]?.trimEnd() ?? "")) {
    const [, header, written = ""] = PATCH_HEADER.exec(line) ?? [];
    const path = written.trim();
    const current = edits.at(-1);
    if (header === "Add File") edits.push({ type: "write", path, text: "" });
    else if (header === "Update File") edits.push({ type: "replace", path, replacements: [] });
    else if (header === "Delete File") edits.push({ type: "delete", path });
    else if (current && header) current.movedTo = path;
    else if (current) addPatchLine(current, line);
  }
  return edits;
}

function replacementsIn(args: Payload): Replacement[] {
  const blocks = [...(firstText(args.diff) ?? "").matchAll(SEARCH_AND_REPLACE)];
  if (blocks.length) return blocks.map(([, old = "", added = ""]) => ({ old, new: added }));
  const added = firstText(args.new_string, args.newString, args.new_str, args.new_text, args.insert_text, args.code);
  if (added === undefined) return [];
  const old = firstText(args.old_string, args.oldString, args.old_str, args.old_text) ?? "";
  const isForAll = Boolean(args.replace_all ?? args.replaceAll ?? args.allow_multiple);
  return [{ old, new: added, isForAll }];
}

function editOf(name: string, path: string, args: Payload): FileEdit {
  if (/^delete/i.test(name)) return { type: "delete", path };
  if (typeof args.new_source === "string") return { type: "cell", path, text: args.new_source };
  const text = firstText(args.content, args.contents, args.file_text);
  if (text !== undefined) return { type: "write", path, text };
  return { type: "replace", path, replacements: [args, ...listOf(args.edits).map(objectOf)].flatMap(replacementsIn) };
}

/** `files` are the paths among the tool's arguments. A patch names its own. */
export function fileEdits(name: string, input: unknown, files: readonly string[]): FileEdit[] {
  const args = objectOf(input);
  const patches = stringsOf(input, args.command, args.input, args.patch, args.patchText);
  const several = listOf(args.replacements).map(objectOf);
  const ofSeveral = several.flatMap((each) => stringsOf(each.filePath).map((path) => editOf(name, path, each)));
  return [...files.map((path) => editOf(name, path, args)), ...ofSeveral, ...patches.flatMap(patchEdits)];
}
