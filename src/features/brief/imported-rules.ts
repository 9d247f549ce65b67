import type { Reader } from "../../core/project/project.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";

const MAX_RULES = 2000;

/**
 * A reader that leaves out the imported rules that a host loads by itself, and the repeats among the rest: teams keep
 * the same sections in CLAUDE.md, AGENTS.md and GEMINI.md. `loader` is asked only if there are any.
 */
export function withoutRepeats(reader: Reader, loader: () => (source: string) => boolean): Reader {
  let isLoaded: ReturnType<typeof loader> | undefined;
  let sent: Set<number> | undefined;
  const isSent = (record: CachedRecord): boolean => {
    if (!record.source || (record.kind !== "rule" && record.scope === "shared") || record.kind === "chat") return true;
    isLoaded ??= loader();
    if (record.kind !== "rule") return !isLoaded(record.source);
    if (!sent) {
      const rules = reader.select({
        kinds: ["rule"],
        imported: true,
        withoutBody: true,
        order: "written",
        limit: MAX_RULES,
      });
      const known = new Set(rules.filter(({ source = "" }) => isLoaded?.(source)).map(({ digest }) => digest));
      sent = new Set(rules.filter(({ digest }) => !known.has(digest) && known.add(digest)).map(({ key }) => key));
    }
    return sent.has(record.key);
  };
  // What is asked for by id is wanted as it is.
  return {
    ...reader,
    select: (selection) =>
      reader.select(selection).filter((record) => (selection.ids && !selection.kinds) || isSent(record)),
  };
}
