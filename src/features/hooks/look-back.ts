// The look-back: when the agent touches a file, it is sent the records that are bound to that file.

import type { Project, Reader } from "../../core/project/project.ts";
import { isGuard } from "../../core/records/guard.ts";
import { isInAny, matchesPath } from "../../core/records/path-match.ts";
import type { Kind } from "../../core/records/record.ts";
import { isBinding } from "../../core/records/record.ts";
import { boundTo, type CachedRecord } from "../../core/store/cache/queries.ts";
import type { Shortlist } from "../brief/layout.ts";
import { hasSeen } from "./far-back.ts";
import { holdUntilRefusalIsRead, noteHeld } from "./held-edits.ts";
import { lessonsForFile } from "./history.ts";
import type { LookBack } from "./look-back-text.ts";
import { assembleLookBack } from "./look-back-text.ts";
import { budgetOf, type HookTurn, send } from "./turn.ts";

const MAX_LOGS = 3;
const MAX_CANDIDATES = 40;
/** One message cannot hold this many rules, however short they are. */
const MAX_RULES_AT_EDIT = 400;
/** The list in `passedOver` of the rules that are too long for one message. It holds for every file. */
const TOO_LONG = "too long";

/** A record that did not fit when a file was read is tried again when it is edited, so each occasion has its own list. */
type Occasion = "read" | "edit";

/** `shell` is a change that a command has already made. It is sent only the rules that no guard checks. */
type Touch = Occasion | "shell";

interface FileRecords {
  file: string;
  records: CachedRecord[];
}

interface LookBackOptions {
  /** Whether a rule or decision that the agent has not read holds the edit. */
  mayRefuse?: boolean;
  /** Rules without paths that no brief has sent. They count as bound to each file. */
  general?: readonly CachedRecord[];
}

/**
 * The rules and decisions that are bound to a file, and the logs that have pitfalls for it unless the config's `lookBack`
 * names other paths. They come without their bodies, because most calls find that none needs sending. With `mayBeName`,
 * as in a prompt, the file may be given without its folder.
 */
export function recordsForFile(
  { project, reader }: { project: Project; reader: Reader },
  file: string,
  mayBeName: boolean,
): CachedRecord[] {
  const bound = (sort: "statements" | "logs"): CachedRecord[] => {
    const keys = boundTo(reader.cache, file, sort === "statements", mayBeName);
    const limit = sort === "logs" ? MAX_LOGS : undefined;
    const records = keys.length
      ? reader.select({ keys, liveAtMs: reader.nowMs, order: "binding", limit, withoutBody: true })
      : [];
    return records.filter(({ overriddenIn }) => !isInAny(overriddenIn, file));
  };
  const { lookBack: globs } = project.config;
  const isWatched = (path: string): boolean => !globs.length || globs.some((glob) => matchesPath(glob, path));
  if (isWatched(file)) return [...bound("statements"), ...bound("logs")];
  const isNamed = ({ paths }: CachedRecord): boolean =>
    paths.some((path) => path.endsWith(`/${file}`) && isWatched(path));
  return [...bound("statements"), ...(mayBeName && !file.includes("/") ? bound("logs").filter(isNamed) : [])];
}

/** Sorts records into the look-back's sections, and loads their bodies. */
export function shortlistsOf(
  reader: Reader,
  records: readonly CachedRecord[],
  isEdit: boolean,
): Pick<LookBack, "rules" | "decisions" | "logs"> {
  const shortlist = (kind: Kind): Shortlist => {
    const keys = records.filter((record) => record.kind === kind).map(({ key }) => key);
    const limit = isEdit && kind === "rule" ? MAX_RULES_AT_EDIT : MAX_CANDIDATES;
    const loaded = keys.length ? reader.select({ keys, order: "binding", limit }) : [];
    return { records: loaded, beyond: keys.length - loaded.length };
  };
  const pitfalls = shortlist("log");
  const commits = records.filter(({ kind }) => kind === "commit");
  const logs = { ...pitfalls, records: [...commits, ...pitfalls.records] };
  return { rules: shortlist("rule"), decisions: shortlist("decision"), logs };
}

function isAlreadySent(turn: HookTurn, record: CachedRecord, occasion: Occasion): boolean {
  const { window } = turn;
  const sent = window.records[record.id];
  const needsWhole = occasion === "edit" && record.kind === "rule" && !window.passedOver[TOO_LONG]?.includes(record.id);
  return hasSeen(turn, record) && !(needsWhole && sent?.outcome !== "whole");
}

function unsentFor(turn: HookTurn, file: string, occasion: Occasion, bound: readonly CachedRecord[]): CachedRecord[] {
  const passedOver = turn.window.passedOver[`${occasion} ${file}`] ?? [];
  if (occasion === "edit") turn.applying.push(...bound.filter((record) => hasSeen(turn, record)).map(({ id }) => id));
  return bound.filter((record) => !isAlreadySent(turn, record, occasion) && !passedOver.includes(record.id));
}

/** Notes the records that did not fit, so that they are not tried again each time the file is touched. */
function notePassedOver({ window }: HookTurn, lists: readonly string[], ids: readonly string[]): void {
  if (!ids.length) return;
  for (const key of lists) window.passedOver[key] = [...new Set([...(window.passedOver[key] ?? []), ...ids])];
}

/** A guard is checked, so an edit that keeps it need not wait for the agent to read it. */
const holdsEdit = (record: CachedRecord): boolean => isBinding(record) && !isGuard(record);

/** Sends those of each file's records that are not in the window. Rules that have no room at an edit are sent at the next. */
function sendUnsent(turn: HookTurn, bound: readonly FileRecords[], touch: Touch, mayRefuse: boolean): void {
  const occasion = touch === "shell" ? "edit" : touch;
  const isEdit = occasion === "edit";
  const isWanted = (record: CachedRecord): boolean => touch !== "shell" || (record.kind === "rule" && !isGuard(record));
  const unsent = new Map<string, CachedRecord>();
  const files: string[] = [];
  const byFile = bound.map(({ file, records }) => ({
    file,
    records: unsentFor(turn, file, occasion, records).filter(isWanted),
  }));
  for (const { file, records } of byFile) {
    if (records.some(({ id }) => !unsent.has(id))) files.push(file);
    for (const record of records) unsent.set(record.id, record);
  }
  if (!unsent.size) return;

  const { rules, decisions, logs } = shortlistsOf(turn.reader, [...unsent.values()], isEdit);
  const refuses = mayRefuse && [...unsent.values()].some(holdsEdit);
  const sharesMessage = turn.texts.length > 0;
  const budget = budgetOf(turn, turn.project.config.budgets.lookBack);
  const assembly = assembleLookBack(
    { files, rules, decisions, logs, isEdit, isByShell: touch === "shell", refuses },
    budget,
  );
  send(turn, assembly);
  turn.isRefusal ||= refuses;

  const sent = new Set(assembly.receipt.items.filter(({ outcome }) => outcome !== "dropped").map(({ id }) => id));
  const carried = [...unsent.values()].filter((record) => holdsEdit(record) && sent.has(record.id)).map(({ id }) => id);
  if (turn.isRefusal && carried.length) noteHeld(turn, carried);
  const ruleIds = rules.records.map(({ id }) => id);
  const shortened = ruleIds.filter((id) => sent.has(id) && turn.window.records[id]?.outcome !== "whole");
  if (isEdit) notePassedOver(turn, [TOO_LONG], shortened);
  // If nothing fitted a whole message, trying again would hold the edit for ever.
  const canSendMore = sent.size > 0 || sharesMessage;
  const triesAgain = isEdit && canSendMore && (rules.beyond > 0 || ruleIds.some((id) => !sent.has(id)));
  for (const { file, records } of byFile) {
    const leftOut = records.map(({ id }) => id).filter((id) => !sent.has(id));
    notePassedOver(turn, triesAgain ? [`read ${file}`] : [`read ${file}`, `${occasion} ${file}`], leftOut);
  }
}

/** Sends the records that are bound to the paths and not yet in the window. */
export function lookBack(turn: HookTurn, paths: readonly string[], touch: Touch, options: LookBackOptions = {}): void {
  const { mayRefuse = false, general = [] } = options;
  const bound = [...new Set(paths)].map((file) => ({
    file,
    records: [...general, ...recordsForFile(turn, file, turn.event.type === "prompt"), ...lessonsForFile(turn, file)],
  }));
  sendUnsent(turn, bound, touch, mayRefuse);
  if (turn.window.hold)
    holdUntilRefusalIsRead(turn, new Set(bound.flatMap(({ records }) => records.map(({ id }) => id))), mayRefuse);
}
