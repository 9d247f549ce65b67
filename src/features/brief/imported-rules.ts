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
  // Asking what the host loads reads its files, so that is put off until an imported record comes up.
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
      sent = new Set();
      for (const { key, digest } of rules) {
        if (!known.has(digest)) sent.add(key);
        known.add(digest);
      }
    }
    return sent.has(record.key);
  };
  // A record that is asked for by its id alone is never left out.
  return {
    ...reader,
    select: (selection) =>
      reader.select(selection).filter((record) => (selection.ids && !selection.kinds) || isSent(record)),
  };
}
