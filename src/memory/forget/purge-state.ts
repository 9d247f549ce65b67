// Takes a purged record's words out of one clone's state, and leaves the rest of each row as it was.
import { parsed } from "../../hosts/payload.ts";
import type { State } from "../../store/state.ts";
import { endInstructions } from "../sessions/instructions.ts";
import { dropDrafts } from "../synthesis/drafts.ts";
import type { Blank } from "./passages.ts";

/** The copy of the hosts' settings that `uninstall` gives back. */
const UNTOUCHED_TOPIC = "wiring";

/** Blanks the strings of a JSON value. A receipt's item for the record goes whole, since it lists the words that matched. */
function withoutRecord(value: unknown, id: string, blank: Blank): unknown {
  if (typeof value === "string") return blank(value);
  if (Array.isArray(value))
    return value
      .filter((item) => !(item?.id === id && "outcome" in item))
      .map((item) => withoutRecord(item, id, blank));
  if (typeof value !== "object" || !value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withoutRecord(each, id, blank)]));
}

/** Returns how many rows changed. One that is damaged cannot be checked, so it is deleted. */
function blankRows(state: State, table: "entries" | "receipts", id: string, blank: Blank): number {
  const where = table === "entries" ? `WHERE topic != '${UNTOUCHED_TOPIC}'` : "";
  const rows = state.all<{ row: number; key: string | number; value: string }>(
    `SELECT rowid row, key, value FROM ${table} ${where}`,
  );
  let changed = 0;
  for (const { row, key, value: json } of rows) {
    const name = String(key);
    const value = parsed(json);
    const blanked = JSON.stringify(withoutRecord(value, id, blank));
    if (value === json || name.includes(id) || blank(name) !== name)
      state.run(`DELETE FROM ${table} WHERE rowid = ?`, row);
    else if (blanked !== JSON.stringify(value))
      state.run(`UPDATE ${table} SET value = ? WHERE rowid = ?`, blanked, row);
    else continue;
    changed++;
  }
  return changed;
}

export interface StateChanges {
  instructions: number;
  drafts: number;
  rows: number;
}

export function purgeState(state: State, id: string, blank: Blank): StateChanges {
  const quotes = (text = ""): boolean => blank(text) !== text;
  return {
    instructions: endInstructions(state, ({ text }) => quotes(text)),
    drafts: dropDrafts(state, ({ source, title, quote, why }) => source === id || [title, quote, why].some(quotes)),
    rows: blankRows(state, "entries", id, blank) + blankRows(state, "receipts", id, blank),
  };
}
