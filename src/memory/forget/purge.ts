// What is left of a record once its file is gone: in caches, in the state, and in past chats.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { stemOf } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import { headingOf } from "../../records/markdown.ts";
import type { WholeRecord } from "../../records/record.ts";
import { statIfPresent } from "../../store/files/read-file.ts";
import { removeFile, writeFailure } from "../../store/files/write-file.ts";
import { removeDatabaseFile } from "../../store/sqlite.ts";
import { purgeState } from "../../store/state.ts";
import type { Hint } from "../api.ts";
import type { Project } from "../project/project.ts";
import { blankInChats } from "../sessions/chats.ts";
import { purgeSummary } from "../synthesis/revise-summary.ts";

/** A shorter line is too likely to be something else's too. */
const MIN_CHARS = 12;
const MAX_LINES = 500;

export async function purgeTraces(project: Project, { id, title, body, path, scope }: WholeRecord): Promise<Hint[]> {
  const { stateDir, git } = project.places;
  const lines = splitLines(body)
    .filter((line) => !headingOf(line))
    .map((line) => line.replace(/^(?:Why:|\*\*\w+:\*\*|[-*+] )/, "").trim());
  const name = path.endsWith(`--${id}.md`) ? stemOf(path) : "";
  const texts = [...new Set([title, name, ...lines])].filter(({ length }) => length >= MIN_CHARS).slice(0, MAX_LINES);
  blankInChats(project, texts);
  purgeSummary(project, id, texts);
  project.withState((state, isKept) => {
    if (!isKept) throw writeFailure(stateDir, "it is read-only here, so only the file was removed");
    purgeState(state, id, texts);
  });
  // An index keeps deleted words until it is compacted, so every worktree's is made anew.
  await project.close();
  const caches = join(stateDir, "cache");
  for (const name of statIfPresent(caches) ? readdirSync(caches) : []) removeDatabaseFile(join(caches, name));
  removeFile(join(stateDir, "state.db.damaged"));
  const history =
    "If it was ever committed, git history still holds it, and so do other clones and branches. Replace any secret that it had.";
  return [
    {
      code: "purged",
      message: `It is gone from the files, the caches and the private state. ${git && scope === "shared" ? history : "The host's own transcripts are not touched."}`,
    },
  ];
}
