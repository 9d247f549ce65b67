import { nameOf } from "../../records/layout.ts";
import type { Importer } from "../importer.ts";
import { isProseFile } from "../text/note-text.ts";

/** The Cline or Roo memory bank that a note lies in. Code in a folder of that name is no note. */
export function memoryBankOf(path: string): string | undefined {
  return isProseFile(path) ? /^(?:.*?\/)??\.?(?:memory[-_ ]?bank|cline[-_]docs)(?=\/)/i.exec(path)?.[0] : undefined;
}

/** One spelling for projectBrief.md, project-brief.md and PROJECT_BRIEF.md. Empty unless the file is Markdown. */
export function noteName(path: string): string {
  return /^(.*)\.(?:md|markdown)$/.exec(nameOf(path).toLowerCase().replace(/[-_ ]/g, ""))?.[1] ?? "";
}

/** A bank's other files are kept whole, as knowledge. */
export const memoryBank: Importer = { name: "memory bank", claims: memoryBankOf, read: () => [] };
