import type { Host } from "../../core/hosts/host.ts";
import { loadedByHost } from "../../core/hosts/wired.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";

const MAX_RULES = 2000;

/**
 * A reader that leaves out the imported rules that a host loads by itself, and the repeats among the rest: teams keep
 * the same sections in CLAUDE.md, AGENTS.md and GEMINI.md.
 */
export function readerFor({ places }: Project, reader: Reader, host?: Host): Reader {
  // Finding out reads the host's files, so it waits until there is an imported record to ask about.
  let isLoaded: ((source: string) => boolean) | undefined;
  let sent: Set<number> | undefined;
  const isSent = (record: CachedRecord): boolean => {
    if (!record.source || (record.kind !== "rule" && record.scope === "shared") || record.kind === "chat") return true;
    isLoaded ??= host ? loadedByHost(host, places.root) : () => false;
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
