// Applies hosts' wiring to real files, and remembers each file as it was so that uninstall can give it back.
import { chmodSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { FileWiring, WiringOptions } from "../../hosts/host.ts";
import { MemoryError, messageOf } from "../../memory-error.ts";
import { type Decoded, decode, encode } from "../../records/encoding.ts";
import type { Problem } from "../../records/record.ts";
import { bytesIfPresent } from "../../store/files/read-file.ts";
import { linkTarget, removeFile, writeWhole } from "../../store/files/write-file.ts";
import { runGit } from "../../store/git.ts";
import { type ClonePlaces, pathInside, realPath } from "../../store/places.ts";
import { stateKeeper, topic } from "../../store/state.ts";

export interface FileOutcome {
  path: string;
  action: "created" | "updated" | "removed" | "unchanged";
  holds: string;
}

export interface Outcomes {
  files: FileOutcome[];
  problems: Problem[];
}

interface History {
  before: string | undefined;
  after: string;
}

const histories = topic<History>("wiring");

/** A person may link a file to their dotfiles, but a link that came with the clone must stay inside it. */
function targetOf({ root, git }: ClonePlaces, path: string): string {
  const target = realPath(linkTarget(resolve(root, path)));
  const inner = pathInside(git?.top ?? root, target);
  const isInside = inner !== undefined && !inner.startsWith(".git/");
  if (
    !isInside &&
    git &&
    /^120000 /m.test(runGit(root, ["ls-files", "--stage", "--", path.split("/")[0] ?? path]) ?? "")
  ) {
    throw new Error("a committed link leads from it out of the project");
  }
  return target;
}

/** Nothing in, for a file that is missing; nothing out, for one that should go. */
type Edit = (
  wiring: FileWiring,
  text: string | undefined,
  history: History | undefined,
) => { text: string | undefined; history?: History | undefined };

function editFiles(places: ClonePlaces, wirings: readonly FileWiring[], edit: Edit): Outcomes {
  const states = stateKeeper(places.stateDir, () => {});
  const outcomes: Outcomes = { files: [], problems: [] };
  const done = new Set<string>();
  for (const wiring of wirings) {
    const { path, holds } = wiring;
    try {
      const target = targetOf(places, path);
      // CLAUDE.md is often a link to AGENTS.md.
      if (done.has(target)) continue;
      done.add(target);
      const bytes = bytesIfPresent(target);
      const old: Decoded | undefined = bytes && decode(bytes);
      if (bytes && (!old || !encode(old))) throw new Error("it is not UTF-8");
      const key = `${places.worktree}/${pathInside(places.root, target) ?? target}`;
      const { text, history } = edit(
        wiring,
        old?.text,
        states.use((state) => histories.get(state, key)),
      );
      if (text === old?.text) {
        if (text !== undefined) outcomes.files.push({ path, holds, action: "unchanged" });
        continue;
      }
      if (text === undefined) removeWithFolder(target, places.root);
      else writeWhole(target, encode({ encoding: "utf-8", bom: false, ...old, text }) ?? text);
      if (text !== undefined && wiring.isProgram) chmodSync(target, 0o755);
      states.use((state) => (history ? histories.set(state, key, history, Date.now()) : histories.delete(state, key)));
      outcomes.files.push({ path, holds, action: text === undefined ? "removed" : old ? "updated" : "created" });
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

const withoutOurs: Edit = (wiring, text, history) => ({
  text:
    text === undefined || !(history || text.includes("memslip"))
      ? text
      : text === history?.after
        ? history.before
        : wiring.unwire(text, history),
});

export function wireFiles(places: ClonePlaces, wirings: readonly FileWiring[], options: WiringOptions): Outcomes {
  return editFiles(places, wirings, (wiring, old, history) => {
    const after = wiring.wire(old, options);
    // A teammate may have wired the file already, and then there is no history of it here.
    const isWired = history || /memslip(?: hook |:start|"\s*:)/.test(old ?? "");
    const before = isWired ? withoutOurs(wiring, old, history).text : old;
    // Settings can hold keys, so no copy is kept unless it is needed.
    return { text: after, history: wiring.unwire(after) === before ? undefined : { before, after } };
  });
}

export function unwireFiles(places: ClonePlaces, wirings: readonly FileWiring[]): Outcomes {
  const { files, problems } = editFiles(places, wirings, withoutOurs);
  return { files: files.filter(({ action }) => action !== "unchanged"), problems };
}
