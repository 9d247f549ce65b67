import { lstatSync } from "node:fs";
import { join } from "node:path";
import { MemoryError } from "../../memory-error.ts";
import { FORMAT } from "../../records/config.ts";
import { CONTEXT_FILE, MEMORY_FOLDER } from "../../records/layout.ts";
import { CONTEXT_TEMPLATE, FOLDER_README, GITIGNORE } from "../../records/templates.ts";
import { writeWhole } from "../../store/files/write-file.ts";
import { realInside } from "../../store/places.ts";
import { systemTimezone } from "../../store/zone.ts";
import { newId } from "../save/new-file.ts";

/** Writes the files of a memory folder that are missing, and returns their paths. */
export function scaffold(
  root: string,
  settings: { timezone?: string | undefined; lookBack?: readonly string[] | undefined },
): string[] {
  if (!realInside(root, MEMORY_FOLDER))
    throw new MemoryError("outside-project", `${MEMORY_FOLDER} is a link that leads out of the project.`, {
      hint: "Remove the link.",
    });
  const config = {
    format: FORMAT,
    projectId: newId(),
    timezone: settings.timezone ?? systemTimezone(),
    lookBack: settings.lookBack ?? [],
  };
  // The config comes last: it is what makes the folder a project.
  const files = {
    ".gitignore": GITIGNORE,
    "README.md": FOLDER_README,
    [CONTEXT_FILE]: CONTEXT_TEMPLATE,
    "config.json": `${JSON.stringify(config, null, 2)}\n`,
  };
  return Object.entries(files).flatMap(([name, text]) => {
    const path = join(root, MEMORY_FOLDER, name);
    if (lstatSync(path, { throwIfNoEntry: false })) return [];
    writeWhole(path, text);
    return [`${MEMORY_FOLDER}/${name}`];
  });
}
