// Applies hosts' wiring to real files, and remembers each file as it was so that uninstall can give it back.

import { chmodSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { FileWiring, WiringOptions } from "../../core/hosts/host.ts";
import { type Decoded, decode, encode, notTextError } from "../../core/records/encoding.ts";
import { MemoryError, messageOf } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import { bytesIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { removeFile, writeWhole } from "../../core/store/files/write-file.ts";
import { type ClonePlaces, pathInside } from "../../core/store/places.ts";
import { stateKeeper } from "../../core/store/state.ts";
import { type WiringHistory, wiringHistories } from "../../core/store/topics.ts";
import { leftOutError, resolveWriteTarget } from "./target.ts";

export interface FileOutcome {
  path: string;
  action: "created" | "updated" | "removed" | "unchanged";
  holds: string;
}

export interface Outcomes {
  files: FileOutcome[];
  problems: Problem[];
}

/** `undefined` means a missing file as input, and "delete it" as output. */
type FileEdit = (
  wiring: FileWiring,
  text: string | undefined,
  history: WiringHistory | undefined,
) => { text: string | undefined; history?: WiringHistory | undefined };

function editFiles(places: ClonePlaces, wirings: readonly FileWiring[], edit: FileEdit): Outcomes {
  const states = stateKeeper(places.stateDir, () => {});
  const outcomes: Outcomes = { files: [], problems: [] };
  const done = new Set<string>();
  for (const wiring of wirings) {
    const { path, holds } = wiring;
    try {
      const target = resolveWriteTarget(places, path);
      // CLAUDE.md is often a link to AGENTS.md.
      if (done.has(target)) continue;
      done.add(target);
      const bytes = bytesIfPresent(target);
      const old: Decoded | undefined = bytes && decode(bytes);
      if (bytes && !old) throw notTextError("it");
      const key = `${places.worktree}/${pathInside(places.root, target) ?? target}`;
      const { text, history } = edit(
        wiring,
        old?.text,
        states.use((state) => wiringHistories.get(state, key)),
      );
      if (text === old?.text) {
        if (text !== undefined) outcomes.files.push({ path, holds, action: "unchanged" });
        continue;
      }
      const leftOut = old ? undefined : leftOutError(places, target);
      if (leftOut) throw leftOut;
      if (text === undefined) removeWithFolder(target, places.root);
      else writeWhole(target, encode({ encoding: "utf-8", bom: false, ...old, text }));
      if (text !== undefined && wiring.isProgram) chmodSync(target, 0o755);
      states.use((state) =>
        history ? wiringHistories.set(state, key, history, Date.now()) : wiringHistories.delete(state, key),
      );
      const writeAction = old ? "updated" : "created";
      outcomes.files.push({ path, holds, action: text === undefined ? "removed" : writeAction });
    } catch (error) {
      const fix = error instanceof MemoryError ? error.hint : "Correct it, then run the command again.";
      outcomes.problems.push({
        code: "not-wired",
        path,
        message: `Left alone: ${messageOf(error).replace(/\.$/, "")}.`,
        fix,
      });
    }
  }
  states.close();
  return outcomes;
}

function removeWithFolder(file: string, root: string): void {
  removeFile(file);
  for (let folder = dirname(file); pathInside(root, folder) && !readdirSync(folder).length; folder = dirname(folder))
    rmdirSync(folder);
}

function applyRepair(wiring: FileWiring, text: string, history: WiringHistory | undefined): string {
  if (!text.includes("memslip hook ")) return text;
  return (wiring.repairs ?? []).reduce((result, repair) => repair.apply(result, history?.before), text);
}

function removeWiring(
  wiring: FileWiring,
  text: string | undefined,
  history: WiringHistory | undefined,
): string | undefined {
  if (text === undefined || !(history || text.includes("memslip"))) return text;
  return text === history?.after ? history.before : wiring.unwire(applyRepair(wiring, text, history), history);
}

export function wireFiles(places: ClonePlaces, wirings: readonly FileWiring[], options: WiringOptions): Outcomes {
  return editFiles(places, wirings, (wiring, old, history) => {
    const after = wiring.wire(old, options);
    if (after === undefined) return { text: after };
    // A teammate may have wired the file already, and then there is no history of it here.
    const isWired = history || /memslip(?: hook |:start|"\s*:)/.test(old ?? "");
    const before = isWired ? removeWiring(wiring, old, history) : old;
    // Settings can hold API keys, so a copy is kept only if the wiring cannot be undone without one.
    const isUndoable = removeWiring(wiring, after, undefined) === before;
    return { text: after, history: isUndoable ? undefined : { before, after } };
  });
}

export function onlyChanges({ files, problems }: Outcomes): Outcomes {
  return { files: files.filter(({ action }) => action !== "unchanged"), problems };
}

/** Mends what earlier versions wrote in these files, and adds no wiring. */
export function repairFiles(places: ClonePlaces, wirings: readonly FileWiring[]): Outcomes {
  const wired = wirings.filter(
    ({ path, repairs }) => repairs?.length && textIfPlain(resolve(places.root, path))?.includes("memslip hook "),
  );
  return onlyChanges(
    editFiles(places, wired, (wiring, old, history) => {
      const text = old && applyRepair(wiring, old, history);
      const isAsLeft = history && text && history.after === old;
      return { text, history: isAsLeft ? { before: history.before, after: text } : history };
    }),
  );
}

export function unwireFiles(places: ClonePlaces, wirings: readonly FileWiring[]): Outcomes {
  return onlyChanges(
    editFiles(places, wirings, (wiring, text, history) => ({ text: removeWiring(wiring, text, history) })),
  );
}
