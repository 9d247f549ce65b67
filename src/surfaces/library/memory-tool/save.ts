import type { Project, Reader } from "../../../core/project/project.ts";
import { type FilePlan, writeFiles } from "../../../core/project/write.ts";

/** Runs a plan on the write path, with `text` redacted, and returns what the model should be told. */
export async function save(
  project: Project,
  text: string,
  plan: (text: string, reader: Reader) => FilePlan,
): Promise<string[]> {
  const hints = await writeFiles(project, { text }, (clean, reader) => plan(clean.text, reader));
  return hints.map(({ message }) => message);
}
