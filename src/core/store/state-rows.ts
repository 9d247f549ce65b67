// Reads rows of the state as they are stored, and writes them back, so that a change can be undone.
import type { State } from "./state.ts";

/** An entry of a topic, or a receipt if `topic` is `null`. */
export interface StateRow {
  topic: string | null;
  key: string | number;
  at: number;
  value: string;
}

/** The entries of some topics, and the receipts that name one of `ids`. Each is keyed by its topic and its own key. */
export function rowsOf(state: State, topics: readonly string[], ids: readonly string[]): Map<string, StateRow> {
  const entries = "SELECT topic, key, at, value FROM entries WHERE topic IN (SELECT value FROM json_each(?))";
  const receipts = "SELECT NULL topic, key, at, value FROM receipts WHERE instr(value, ?)";
  const rows = [
    ...state.all<StateRow>(`${entries} ORDER BY rowid`, JSON.stringify(topics)),
    ...ids.flatMap((id) => state.all<StateRow>(receipts, id)),
  ];
  return new Map(rows.map((row) => [`${row.topic} ${row.key}`, row]));
}

export function putRow(state: State, { topic, key, at, value }: StateRow): void {
  if (topic === null) state.run("UPDATE receipts SET value = ? WHERE key = ?", value, key);
  else state.run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", topic, key, at, value);
}
