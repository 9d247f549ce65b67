import { assembleLookBack } from "../../context/look-back.ts";
import { isInWindow } from "../../context/window.ts";
import { matchesPath } from "../../records/path-match.ts";
import { boundTo, type CachedRecord } from "../../store/queries.ts";
import { budgetOf, send, type Turn } from "./turn.ts";

const MAX_LOGS = 3;
const MAX_STANDING = 40;

function owedFor(turn: Turn, file: string): CachedRecord[] {
  const { reader, window, event } = turn;
  const mayBeName = event.type === "prompt";
  const load = (standing: boolean, limit: number): CachedRecord[] => {
    const keys = boundTo(reader.cache, file, standing, mayBeName);
    return keys.length ? reader.select({ keys, liveAtMs: reader.nowMs, order: "binding", limit }) : [];
  };
  const isWatched = (path: string): boolean => turn.project.config.lookBack.some((glob) => matchesPath(glob, path));
  const isNamed = ({ paths }: CachedRecord): boolean =>
    paths.some((path) => path.endsWith(`/${file}`) && isWatched(path));
  const logs = isWatched(file)
    ? load(false, MAX_LOGS)
    : mayBeName && !file.includes("/")
      ? load(false, MAX_LOGS).filter(isNamed)
      : [];
  const passed = Object.hasOwn(window.passedOver, file) ? window.passedOver[file] : undefined;
  // A log that was recalled by its title alone has not told its pitfalls.
  const isTold = (record: CachedRecord): boolean =>
    isInWindow(window, record) &&
    !(window.records[record.id]?.moment === "recall" && window.records[record.id]?.outcome === "line");
  return [...load(true, MAX_STANDING), ...logs].filter((record) => !isTold(record) && !passed?.includes(record.id));
}

/** Sends what is bound to some paths and not yet in the window. Returns whether it was worded as a refusal. */
export function lookBack(turn: Turn, paths: readonly string[], mayRefuse = false): boolean {
  const owed = paths.map((file) => ({ file, records: owedFor(turn, file) })).filter(({ records }) => records.length);
  if (!owed.length) return false;
  const all = [...new Map(owed.flatMap(({ records }) => records).map((record) => [record.id, record])).values()];
  const [rules = [], decisions = [], logs = []] = ["rule", "decision", "log"].map((kind) =>
    all.filter((record) => record.kind === kind),
  );
  const refuses = mayRefuse && rules.length + decisions.length > 0;
  const files = owed.map(({ file }) => file);
  const assembly = assembleLookBack(
    { files, rules, decisions, logs, refuses },
    budgetOf(turn, turn.project.config.budgets.lookBack),
  );
  send(turn, assembly);
  const dropped = assembly.receipt.items.filter(({ outcome }) => outcome === "dropped").map(({ id }) => id);
  const { passedOver } = turn.window;
  for (const file of dropped.length ? files : [])
    passedOver[file] = [...(Object.hasOwn(passedOver, file) ? (passedOver[file] ?? []) : []), ...dropped];
  return refuses;
}
