import type { CachedRecord } from "../../store/queries.ts";
import type { Project, Reader } from "../project.ts";
import { type Plan, write } from "../write.ts";

export type FilePlan = Omit<Plan, "id" | "removed">;

/** `write` answers with one record, but a file command may leave several or none. Only its hints are used here. */
const NO_RECORD: CachedRecord = {
  ...{ id: "", kind: "knowledge", title: "", body: "", path: "", scope: "shared", status: "active", by: "agent" },
  ...{ created: null, tags: [], paths: [], supersedes: [], amends: [], cites: [] },
  ...{ key: 0, digest: "", instantMs: 0, bodyLine: 0 },
};

/** Runs a plan on the write path, with `text` redacted, and returns what the model should be told. */
export async function save(
  project: Project,
  text: string,
  plan: (text: string, reader: Reader) => FilePlan,
): Promise<string[]> {
  const { hints } = await write(project, { text }, (clean, reader) => ({
    ...plan(clean.text, reader),
    id: "",
    removed: NO_RECORD,
  }));
  return hints.map(({ message }) => message);
}
