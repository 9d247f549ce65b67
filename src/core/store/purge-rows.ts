// Takes a purged record's words out of one clone's state, and leaves the rest of each row as it was.
import { parseIfJson } from "../records/loose-json.ts";
import type { State } from "./state.ts";
import { ALL_TOPICS } from "./topics.ts";

/** Replaces the purged record's words in a text. */
type BlankText = (text: string) => string;

/**
 * Blanks the strings of a JSON value. A receipt's item for the record is removed, since it lists the words that
 * matched.
 */
function withoutRecord(value: unknown, id: string, blank: BlankText): unknown {
  if (typeof value === "string") return blank(value);
  if (Array.isArray(value))
    return value
      .filter((item) => !(item?.id === id && "outcome" in item))
      .map((item) => withoutRecord(item, id, blank));
  if (typeof value !== "object" || !value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withoutRecord(each, id, blank)]));
}

interface Row {
  row: number;
  topic: string;
  key: string;
  value: string;
}

const ROWS = {
  entries: "SELECT rowid row, topic, key, value FROM entries",
  receipts: "SELECT rowid row, '' topic, '' key, value FROM receipts",
};

export interface StateChanges {
  /** By topic: how many entries were deleted because the topic's rule says so. */
  deleted: Record<string, number>;
  /** How many other rows changed. */
  blanked: number;
}

export function purgeState(state: State, id: string, blank: BlankText): StateChanges {
  const changes: StateChanges = { deleted: {}, blanked: 0 };
  for (const [table, sql] of Object.entries(ROWS))
    for (const { row, topic, key, value: json } of state.all<Row>(sql)) {
      const rule = ALL_TOPICS.find(({ name }) => name === topic)?.onPurge ?? "blank";
      if (rule === "keep") continue;
      const value = parseIfJson(json);
      const blanked = JSON.stringify(withoutRecord(value, id, blank));
      const quotesRecord = blanked !== JSON.stringify(value);
      const remove = (): void => void state.run(`DELETE FROM ${table} WHERE rowid = ?`, row);
      if (rule === "delete" && (quotesRecord || json.includes(id))) {
        remove();
        changes.deleted[topic] = (changes.deleted[topic] ?? 0) + 1;
      } else if (value === json || key.includes(id) || blank(key) !== key) {
        // A damaged value cannot be checked, and a key cannot be blanked.
        remove();
        changes.blanked++;
      } else if (quotesRecord) {
        state.run(`UPDATE ${table} SET value = ? WHERE rowid = ?`, blanked, row);
        changes.blanked++;
      }
    }
  return changes;
}
