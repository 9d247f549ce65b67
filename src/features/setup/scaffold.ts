import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../core/hosts/host.ts";
import { newId } from "../../core/project/new-file.ts";
import { FORMAT } from "../../core/records/config.ts";
import { ATTRIBUTES_FILE, CONTEXT_FILE, MEMORY_FOLDER } from "../../core/records/layout.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { ATTRIBUTES, CONTEXT_TEMPLATE, FOLDER_README } from "../../core/records/templates.ts";
import { absentConfig } from "../../core/store/config.ts";
import { writeWhole } from "../../core/store/files/write-file.ts";
import { findGit } from "../../core/store/git.ts";
import { CONFIG_PATH, realInside, realPath } from "../../core/store/places.ts";
import { leftOutFiles } from "../../core/store/sparse.ts";
import { systemTimezone } from "../../core/store/zone.ts";
import { ignoreText } from "../check/ignore-rules.ts";
import { owningProject, owningRoot } from "./root.ts";

/** Writes the files of a memory folder that are missing, and returns their paths. */
export function scaffold(
  root: string,
  settings: { timezone?: string | undefined; lookBack?: readonly string[] | undefined },
): string[] {
  if (!realInside(root, MEMORY_FOLDER))
    throw new MemoryError("outside-project", `${MEMORY_FOLDER} is a link that leads out of the project.`, {
      hint: "Remove the link.",
    });
  // A new config has a new project id, so committing it would cut everyone off from their private records.
  const absent = existsSync(join(root, CONFIG_PATH)) ? undefined : absentConfig(root, root);
  if (absent) throw absent;
  const git = findGit(root);
  const config = {
    format: FORMAT,
    projectId: newId(),
    timezone: settings.timezone ?? systemTimezone(),
    lookBack: settings.lookBack ?? [],
  };
  // The config comes last: it is what makes the folder a project.
  const files = {
    ".gitignore": ignoreText({ root, git }),
    [ATTRIBUTES_FILE]: ATTRIBUTES,
    "README.md": FOLDER_README,
    [CONTEXT_FILE]: CONTEXT_TEMPLATE,
    "config.json": `${JSON.stringify(config, null, 2)}\n`,
  };
  return Object.entries(files).flatMap(([name, text]) => {
    const path = join(root, MEMORY_FOLDER, name);
    if (lstatSync(path, { throwIfNoEntry: false })) return [];
    if (leftOutFiles({ root, git }, `${MEMORY_FOLDER}/${name}`).length) return [];
    writeWhole(path, text);
    return [`${MEMORY_FOLDER}/${name}`];
  });
}

/** Gives a folder a memory of its own, unless it is part of a project. */
export function ensureProject(folder: string, env: Env): void {
  if (owningProject(folder, env)) return;
  const root = realPath(folder);
  const absent = absentConfig(root, owningRoot(root, env) ?? root);
  if (absent) throw absent;
  scaffold(root, {});
}
