// Mends what an earlier `init` wired wrongly or left out. The files alone show it, so any clone can mend it for the team.

import { lstatSync, readlinkSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Env, Wiring, WiringScope } from "../../core/hosts/host.ts";
import { instructionBlock, withoutBlock } from "../../core/hosts/instructions/instruction-block.ts";
import { AGENTS_FILE } from "../../core/hosts/instructions/instruction-files.ts";
import { repairsDue } from "../../core/hosts/wired.ts";
import { printable } from "../../core/records/lines.ts";
import type { Problem } from "../../core/records/record.ts";
import { statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { removeFile, writeWhole } from "../../core/store/files/write-file.ts";
import { type ClonePlaces, realInside } from "../../core/store/places.ts";
import { hiddenByBlock, onePerMessage } from "../check/wiring.ts";
import { isStandIn } from "./target.ts";
import { type Outcomes, repairFiles, unwireFiles } from "./wire.ts";

export interface Repairs extends Outcomes {
  notes: Problem[];
}

function withNotes(outcomes: Outcomes, scope: WiringScope, messageFor: (path: string) => string): Repairs {
  const fix = scope === "project" ? "Commit the change." : "Restart the agent.";
  const notes = outcomes.files.map(({ path }) => ({ code: "repaired", path, message: messageFor(path), fix }));
  return { ...outcomes, notes: onePerMessage(notes) };
}

export function repairSettings(places: ClonePlaces, scope: WiringScope, all: readonly Wiring[], env: Env): Repairs {
  const files = all.flatMap((wiring) => wiring.files(scope, places.root, env));
  const due = new Map(files.map((file) => [file.path, repairsDue(places.root, file)]));
  return withNotes(repairFiles(places, files), scope, (path) =>
    (due.get(path) ?? []).map(({ harm, result }) => `An earlier \`init\` ${harm}. ${result}`).join(" "),
  );
}

export function removeHidingFile(places: ClonePlaces, all: readonly Wiring[], env: Env): Repairs {
  const hidden = hiddenByBlock(places.root, all, env);
  const outcomes = unwireFiles(places, hidden.length ? [instructionBlock(AGENTS_FILE)] : []);
  const message = `It held only memslip's block, and hid ${hidden.join(" and ")} from some agents, so it was removed.`;
  return withNotes(outcomes, "project", () => message);
}

/**
 * Restores a link whose target had the block appended to it. That happened where the link was checked out as a plain
 * file (a stand-in), in this clone or in one that then committed it.
 */
export function restoreLinks(places: ClonePlaces, paths: readonly string[]): Repairs {
  const outcomes: Outcomes = { files: [], problems: [] };
  for (const path of paths) {
    const folder = realInside(places.root, dirname(path));
    if (!folder || !statIfPresent(folder)?.isDirectory()) continue;
    const file = join(folder, basename(path));
    const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
    const stored = isLink ? readlinkSync(file) : (textIfPlain(file) ?? "");
    const target = withoutBlock(stored);
    // A stand-in has no line end, so neither had the block that was appended to it.
    if (target === stored || !stored.endsWith("-->") || !(isLink || isStandIn(file, target))) continue;
    if (isLink) {
      removeFile(file);
      symlinkSync(target, file);
    } else {
      writeWhole(file, target);
    }
    outcomes.files.push({ path, action: "updated", holds: `a link to ${printable(target)}` });
  }
  return withNotes(outcomes, "project", () => "It is a link, which memslip's block had broken. It works again.");
}
