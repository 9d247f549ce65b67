// Which imported records a host is sent. Import must not make an agent worse, so a host is not told what it loads by
// itself, nor what was written for another host when it has instructions of its own.

import { instructionPlaceOf, isLocalFile } from "../../core/formats/instruction-paths.ts";
import type { Host } from "../../core/hosts/host.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import { hasOwnWords, instructionsOf, type LoadStatus } from "../../core/hosts/instructions/instructions-of.ts";
import { instructionText } from "../../core/hosts/instructions/loading.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { nameOf } from "../../core/records/layout.ts";
import type { Kind, WholeRecord } from "../../core/records/record.ts";
import { isLive } from "../../core/records/record.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { folderOf, isUnder, pathIn, placeOf, scopeOf } from "../../core/store/places.ts";
import { withoutPunctuation } from "../../core/text/compare.ts";
import { memoised } from "../../core/text/memoised.ts";
import { withoutRepeats } from "./repeated-rules.ts";

const MAX_RULES = 2000;
/** Left out when the host loads their file. Other kinds are sent anyway, since memory adds a task's id or a decision's status. */
const PLAIN_KINDS: readonly Kind[] = ["rule", "fact", "context"];
const MISSING: LoadStatus = { is: "missing" };

type Sourced = Pick<WholeRecord, "source" | "path" | "scope" | "kind" | "title" | "origin">;

const comparable = (text: string): string => withoutPunctuation(text.toLowerCase());

/** Where files repeat a line, the lowest rank wins: AGENTS.md, then other visible files, then hidden ones, which go stale most. */
const rankOf = ({ source = "" }: Sourced): number =>
  nameOf(source) === "AGENTS.md" ? 0 : 1 + Number(/(?:^|\/)\./.test(source));

/** Tells whether a host loads, excludes or replaces the file that a record came from. memslip sends only a `missing` one. */
export function loadStatusFor(project: Project, host: Host, launchFolder?: string): (record: Sourced) => LoadStatus {
  const { places, config, caller } = project;
  const instructions = instructionsOf(host, places.root, caller.env, launchFolder);
  // AGENTS.md is written for every host, so where memslip sends it, it takes the place of the other main files.
  const besideAgentsFile = (path: string): LoadStatus => {
    const place = instructionPlaceOf(path);
    const by = pathIn(place?.folder || ".", "AGENTS.md");
    const isOtherMainFile = place && !place.rules && path !== by && !isLocalFile(path);
    const isReplaced =
      isOtherMainFile &&
      config.links.includes(by) &&
      hasOwnWords(placeOf(places, by)) &&
      [by, path].every((each) => instructions.loadStatusOf(each).is === "missing");
    return isReplaced ? { is: "replaced", by } : MISSING;
  };
  const ofFile = memoised((source): LoadStatus => {
    const includedBy = config.included[source];
    const own = instructions.loadStatusOf(source, includedBy);
    const loadStatus = own.is === "missing" ? besideAgentsFile(includedBy ?? source) : own;
    const isForOneHost = includedBy !== undefined || instructionPlaceOf(source) !== undefined;
    const isAskedFor = config.allHosts.some((path) =>
      [source, includedBy ?? source].some((each) => isUnder(path, each)),
    );
    return loadStatus.is === "replaced" && (isAskedFor || !isForOneHost) ? MISSING : loadStatus;
  });
  return ({ source, path, scope, kind, title, origin }) => {
    if (!source || origin) return MISSING;
    const file = placeOf(places, source);
    // A person's copy of some other CLAUDE.md has the same name as the project's.
    const isOtherFile =
      scope !== "shared" &&
      !scopeOf(places, path).isLinked &&
      !comparable(instructionText(file)).includes(comparable(title.split(": ").at(-1) ?? ""));
    if (isOtherFile || !statIfPresent(file))
      return scope !== "shared" && instructions.loadsFromHome(source) ? { is: "loaded" } : MISSING;
    const loadStatus = ofFile(source);
    return kind === "rule" || loadStatus.is === "loaded" ? loadStatus : MISSING;
  };
}

/** Whether a file that was linked for an `@` line is still taken in by one. */
function isStillIncluded({ places, config, caller }: Project, source: string): boolean {
  const by = config.included[source];
  return (
    !by ||
    HOSTS.some((host) =>
      [places.root, placeOf(places, folderOf(by))].some(
        (launchFolder) =>
          instructionsOf(host, places.root, caller.env, launchFolder).loadStatusOf(source, by).is === "loaded",
      ),
    )
  );
}

/** A reader that leaves out the imported records that a host must not be sent. With no host, it leaves out only repeats. */
export function readerFor(project: Project, reader: Reader, host?: Host, launchFolder?: string): Reader {
  // Asking what the host loads reads its files, so that is put off until an imported record comes up.
  let loadStatus: ((record: Sourced) => LoadStatus) | undefined;
  const loadStatusOf = (record: Sourced): LoadStatus["is"] => {
    loadStatus ??= host ? loadStatusFor(project, host, launchFolder) : () => MISSING;
    return loadStatus(record).is;
  };
  const isIncluded = memoised((source) => isStillIncluded(project, source));
  let bodies: Map<string, string> | undefined;
  const chooseRules = (): Map<string, string> => {
    const rules = reader.select({
      kinds: ["rule"],
      imported: true,
      liveAtMs: reader.nowMs,
      order: "written",
      limit: MAX_RULES,
    });
    const loaded = rules.filter((rule) => loadStatusOf(rule) === "loaded");
    const missing = rules.filter((rule) => loadStatusOf(rule) === "missing" && isIncluded(rule.source ?? ""));
    return withoutRepeats(
      loaded,
      missing.sort((a, b) => rankOf(a) - rankOf(b)),
    );
  };
  const asSent = (record: CachedRecord): CachedRecord[] => {
    if (!record.source || record.kind === "chat") return [record];
    if (record.scope === "shared" && !PLAIN_KINDS.includes(record.kind)) return [record];
    if (loadStatusOf(record) !== "missing") return [];
    if (record.kind !== "rule" || !isLive(record.status)) return [record];
    bodies ??= chooseRules();
    const body = bodies.get(record.id);
    return body === undefined ? [] : [{ ...record, body: record.body && body }];
  };
  // A record that is asked for by its id alone is never left out.
  return {
    ...reader,
    select: (selection) =>
      selection.ids && !selection.kinds ? reader.select(selection) : reader.select(selection).flatMap(asSent),
  };
}
