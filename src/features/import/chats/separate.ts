// Tells the files that hold past chats from the rest. What lies beside them is as private as they are: an export comes
// with the chats again as HTML and with the account's details, and a transcript with the output of its tools.

import { basename, dirname } from "node:path";
import { fewOf } from "../../../core/budget/entries.ts";
import type { Project } from "../../../core/project/project.ts";
import { isMarkdown, nameOf } from "../../../core/records/layout.ts";
import type { Problem } from "../../../core/records/record.ts";
import { runGit } from "../../../core/store/git.ts";
import { pathInside } from "../../../core/store/places.ts";
import type { SourceFile } from "../project-sources.ts";
import { claimOf } from "../project-sources.ts";
import { chatFormatOf } from "./chats.ts";

type ReportProblem = (problem: Problem) => void;

/** A file that came with the repository is not this person's conversation, unless they say so by naming it. */
function withoutCommitted({ places }: Project, chats: readonly SourceFile[], report: ReportProblem): SourceFile[] {
  const isDoubtful = ({ isPrivate, isNamed }: SourceFile): boolean => !isPrivate && !isNamed;
  if (!places.git || !chats.some(isDoubtful)) return [...chats];
  const untracked = new Set(runGit(places.root, ["ls-files", "-z", "--others", "--exclude-standard"])?.split("\0"));
  return chats.filter((chat) => {
    if (!isDoubtful(chat) || untracked.has(chat.path)) return true;
    report({
      code: "committed-chat",
      path: chat.path,
      message: "It is part of the repository, so it was not taken for a chat of yours.",
      fix: "If it is one, import that file by its name.",
    });
    return false;
  });
}

/** The folder that holds what came with a file of chats. What came with a zip is usually inside it. */
function exportFolderOf(file: string): string | undefined {
  const folder = dirname(file);
  // OpenAI's privacy portal puts the payments and the contact details beside this folder.
  if (basename(folder) === "User Online Activity") return dirname(folder);
  return /\.zip$/i.test(file) ? undefined : folder;
}

export async function separateChats(
  project: Project,
  sources: readonly SourceFile[],
  report: ReportProblem,
): Promise<{ chats: string[]; others: SourceFile[] }> {
  const found = new Set<SourceFile>();
  for (const source of sources) {
    // A zip can be nothing else that memslip reads, so whoever names one is told that it holds no chats.
    const isNamedZip = source.isNamed && /\.zip$/i.test(source.file);
    if (!source.link && (isNamedZip || (await chatFormatOf(source.file)))) found.add(source);
  }
  const chats = withoutCommitted(project, [...found], report);
  const folders = [...new Set(chats.flatMap(({ file }) => exportFolderOf(file) ?? []))];

  const others: SourceFile[] = [];
  const leftOut: SourceFile[] = [];
  for (const source of sources.filter((each) => !found.has(each))) {
    const isNotes = isMarkdown(source.path) || claimOf(source.path) !== undefined;
    const isBeside = folders.some((folder) => pathInside(folder, source.file) !== undefined);
    // The project's own notes are in the repository already.
    if (!isBeside || (isNotes && !source.isPrivate)) others.push(source);
    else if (isNotes || source.isNamed) others.push({ ...source, isPrivate: true, canBeShared: false });
    else leftOut.push(source);
  }
  for (const group of new Set(leftOut.map(({ group }) => group))) {
    const names = leftOut.filter((source) => source.group === group).map(({ path }) => nameOf(path));
    project.warn({
      code: "beside-chats",
      path: group,
      message: `It holds chats, so what came with them stayed out: ${fewOf(names, 3)}.`,
      fix: "Name a file to import it.",
    });
  }
  return { chats: chats.map(({ file }) => file), others };
}
