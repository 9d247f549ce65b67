import { isInWindow } from "../../core/project/window.ts";
import { matchesPath } from "../../core/records/path-match.ts";
import type { Kind } from "../../core/records/record.ts";
import { boundTo, type CachedRecord } from "../../core/store/cache/queries.ts";
import type { Shortlist } from "../brief/layout.ts";
import { assembleLookBack } from "./look-back-text.ts";
import { budgetOf, send, type Turn } from "./turn.ts";

const MAX_LOGS = 3;
const MAX_CANDIDATES = 40;

/** What had no room when a file was read is still owed when it is edited, so each has its own list. */
type Occasion = "read" | "edit";

/** Without their bodies: most calls find that nothing is owed. */
function owedFor(turn: Turn, file: string, occasion: Occasion): CachedRecord[] {
  const { reader, window, event } = turn;
  const mayBeName = event.type === "prompt";
  const load = (standing: boolean, limit?: number): CachedRecord[] => {
    const keys = boundTo(reader.cache, file, standing, mayBeName);
    return keys.length
      ? reader.select({ keys, liveAtMs: reader.nowMs, order: "binding", limit, withoutBody: true })
      : [];
  };
  const isWatched = (path: string): boolean => turn.project.config.lookBack.some((glob) => matchesPath(glob, path));
  const isNamed = ({ paths }: CachedRecord): boolean =>
    paths.some((path) => path.endsWith(`/${file}`) && isWatched(path));
  const logs = isWatched(file)
    ? load(false, MAX_LOGS)
    : mayBeName && !file.includes("/")
      ? load(false, MAX_LOGS).filter(isNamed)
      : [];
  const passed = window.passedOver[`${occasion} ${file}`];
  // A log that was recalled by its title alone has not told its pitfalls.
  const isTold = (record: CachedRecord): boolean =>
    isInWindow(window, record) &&
    !(window.records[record.id]?.moment === "recall" && window.records[record.id]?.outcome === "line");
  return [...load(true), ...logs].filter((record) => !isTold(record) && !passed?.includes(record.id));
}

/** Sends what is bound to some paths and not yet in the window. With `mayRefuse`, a rule or decision among it holds the edit. */
export function lookBack(turn: Turn, paths: readonly string[], mayRefuse = false): void {
  const occasion = mayRefuse ? "edit" : "read";
  const owed = new Map<string, CachedRecord>();
  const files: string[] = [];
  const byFile = [...new Set(paths)].map((file) => ({ file, records: owedFor(turn, file, occasion) }));
  for (const { file, records } of byFile) {
    if (records.some(({ id }) => !owed.has(id))) files.push(file);
    for (const record of records) owed.set(record.id, record);
  }
  if (!owed.size) return;
  const shelf = (kind: Kind): Shortlist => {
    const keys = [...owed.values()].filter((record) => record.kind === kind).map(({ key }) => key);
    const records = keys.length ? turn.reader.select({ keys, order: "binding", limit: MAX_CANDIDATES }) : [];
    return { records, beyond: keys.length - records.length };
  };
  const [rules, decisions, logs] = [shelf("rule"), shelf("decision"), shelf("log")];
  const refuses = mayRefuse && rules.records.length + decisions.records.length > 0;
  const assembly = assembleLookBack(
    { files, rules, decisions, logs, refuses },
    budgetOf(turn, turn.project.config.budgets.lookBack),
  );
  send(turn, assembly);
  const sent = new Set(assembly.receipt.items.filter(({ outcome }) => outcome !== "dropped").map(({ id }) => id));
  const { passedOver } = turn.window;
  for (const { file, records } of byFile) {
    const left = records.map(({ id }) => id).filter((id) => !sent.has(id));
    for (const key of left.length ? [`read ${file}`, `${occasion} ${file}`] : [])
      passedOver[key] = [...new Set([...(passedOver[key] ?? []), ...left])];
  }
  turn.isRefusal = refuses;
}
