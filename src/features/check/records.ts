// Checks of what records say of each other and of the code.

import { dirname, posix } from "node:path";
import { fewOf } from "../../core/budget/entries.ts";
import { handoffEnd } from "../../core/project/branch-ends.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { type Action, commandOf, placeholder, superseding } from "../../core/records/action.ts";
import { parseCitation, placeText, renderCitation } from "../../core/records/citations.ts";
import { setField } from "../../core/records/front-matter.ts";
import { nameOf, SUPERSEDED_FOLDER } from "../../core/records/layout.ts";
import { clip, splitLines } from "../../core/records/lines.ts";
import { proseOf } from "../../core/records/markdown.ts";
import { markedId } from "../../core/records/overrides.ts";
import { isLive, STATEMENT_KINDS } from "../../core/records/record.ts";
import { DAY_MS } from "../../core/records/times.ts";
import { branchesOf } from "../../core/store/branches.ts";
import { targetFinder } from "../../core/store/cache/link-targets.ts";
import { type CachedRecord, knownIds } from "../../core/store/cache/queries.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { type Places, placeOf } from "../../core/store/places.ts";
import { duplicatesAmong } from "../../core/text/compare.ts";
import { moveToSuperseded } from "../save/statements.ts";
import { withAncestors } from "../tasks/task-order.ts";
import { deadGlobTest, isGone, isKeptByGit, lacksBranches, lacksLinkedFiles } from "./checkout.ts";
import type { Finding } from "./finding.ts";
import { REPAIR } from "./finding.ts";
import { isBulk, passingState } from "./placement.ts";

type Check = (records: readonly CachedRecord[], project: Project, reader: Reader) => Finding[];

function addTo(groups: Map<string, string[]>, key: string, value: string): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

const liveStatements = (records: readonly CachedRecord[]): CachedRecord[] =>
  records.filter(({ kind, status }) => STATEMENT_KINDS.includes(kind) && isLive(status));

export const forks: Check = (records) =>
  liveStatements(records)
    .filter(
      ({ id, conflictsWith = [], supersedes }) =>
        conflictsWith.length > 0 && conflictsWith.every((other) => id < other && !supersedes.includes(other)),
    )
    .map(({ id, kind, path, conflictsWith = [] }) => {
      const ids = [id, ...conflictsWith];
      const action = superseding(kind, ids);
      return {
        code: `forked-${kind}`,
        path,
        message: `${ids.join(" and ")} replace the same record, and are ${ids.length > 2 ? "all" : "both"} in force.`,
        fix: `Say which holds: ${commandOf(action)}`,
        plain: "Say which holds, in a record that supersedes them.",
        action,
      };
    });

/** The files that a text links to. An address without its scheme, such as `example.com/a.html`, is none. */
function linkedFiles(body: string): string[] {
  const prose = proseOf(splitLines(body))
    .join("\n")
    .replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\((?!\w+:|[#/~])([^\s()#%@<{$]{1,300}\.\w+)[#)]/g)]
    .map(([, file = ""]) => file)
    .filter((file) => !/^(?:[\w-]+\.)+(?:com|org|net|io|dev)(?:\/|$)/.test(file));
}

/** A link may start from its record's folder or from the project's root. Its target may since have been superseded. */
function isDeadLink(places: Places, from: string, file: string): boolean {
  if (statIfPresent(placeOf(places, posix.join(dirname(from), SUPERSEDED_FOLDER, nameOf(file))))) return false;
  return isGone(places, posix.join(dirname(from), file)) && (file.startsWith("../") || isGone(places, file));
}

const danglingLinks: Check = (records, { places }, reader) => {
  const { cache } = reader;
  const ids = knownIds(cache);
  const tasks = reader.select({ kinds: ["task"], withoutBody: true });
  for (const id of tasks.flatMap(({ spareIds = [] }) => spareIds)) ids.add(id);
  const find = targetFinder(cache);
  const isKnown = (ref: string): boolean =>
    ids.has(ref) || (ref.length < 10 ? [...ids].some((id) => id.startsWith(ref)) : find(ref) !== undefined);
  return records.flatMap(
    ({ path, kind, status, body, source, origin, supersedes, amends, decisions = [], after = [], basedOn = [] }) => {
      // A link that is not a whole id was already reported when its file was read.
      // A log that was replaced before it was committed is kept only by its writer.
      const whole = (kind === "log" ? [] : [...supersedes, ...amends]).filter((ref) => /^[0-9a-z]{10}$/.test(ref));
      const lost = [...whole, ...decisions, ...(isLive(status) ? after : [])].filter(
        (ref) => !isKnown(ref) && !basedOn.map(markedId).includes(ref),
      );
      // A copy's links start from where its original was.
      const hasOwnLinks = STATEMENT_KINDS.includes(kind) && isLive(status) && !source && !origin;
      const files = (hasOwnLinks ? linkedFiles(body) : []).filter((file) => isDeadLink(places, path, file));
      const missing = [...(lost.length && lacksLinkedFiles(places) ? [] : lost), ...files];
      if (!missing.length) return [];
      const message = `It names ${fewOf(missing, 5)}, which ${missing.length > 1 ? "are" : "is"} not here.`;
      const fix = "Restore what it names from git, or remove the link.";
      return [{ code: "dangling-link", path, message, fix, isAdvice: !lost.length && !isKeptByGit(places) }];
    },
  );
};

/** Finds tasks that wait for each other. It repeatedly removes the tasks that can start, and any that remain are stuck. */
const taskCycles: Check = (records) => {
  const tasks = new Map(
    records.filter(({ kind, status }) => kind === "task" && isLive(status)).map((task) => [task.id, task]),
  );
  const waits = new Map(
    [...tasks.values()].map((task) => [
      task.id,
      new Set(
        withAncestors(task, tasks)
          .flatMap(({ after = [] }) => after)
          .filter((id) => tasks.has(id)),
      ),
    ]),
  );
  const waiters = new Map<string, string[]>();
  for (const [id, others] of waits) {
    for (const other of others) addTo(waiters, other, id);
  }
  const free = [...waits].flatMap(([id, others]) => (others.size ? [] : [id]));
  for (const id of free) {
    for (const waiter of waiters.get(id) ?? [])
      if (waits.get(waiter)?.delete(id) && !waits.get(waiter)?.size) free.push(waiter);
  }
  const stuck = [...waits].flatMap(([id, others]) => (others.size ? [id] : []));
  const message = `Tasks wait for each other in a circle, so none of these can start: ${stuck.slice(0, 10).join(", ")}.`;
  return stuck.length
    ? [{ code: "cycle", path: tasks.get(stuck[0] ?? "")?.path ?? "", message, fix: "Remove one (AFTER: …) mark." }]
    : [];
};

export const citations: Check = (records, { places }, { locate }) =>
  records
    .filter(({ status, cites }) => (status === "active" || status === "stale") && cites.length)
    .flatMap(({ id, path, cites }): Finding[] => {
      const found = cites.map((stored) => ({ stored, was: parseCitation(stored), now: locate(stored, true) }));
      const lost = found.filter(({ now }) => !now).map(({ was }) => placeText(was));
      const confirm: Action = { operation: "confirm", input: { id } };
      if (lost.length)
        return [
          {
            code: "stale-citation",
            path,
            message: `The code that ${id} cites has changed or gone: ${lost.join(", ")}.`,
            fix: `If it still holds: ${commandOf(confirm)}. If not, supersede or forget it.`,
            plain: "If it no longer holds, supersede or forget it. If it does, confirm it.",
            action: confirm,
            isAdvice:
              found.every(({ was, now }) => now || !statIfPresent(placeOf(places, was.file))) && !isKeptByGit(places),
          },
        ];
      const moved = found.find(({ was, now }) => now && now.file !== was.file);
      if (!moved?.now) return [];
      const apply = (file: string): string =>
        setField(
          file,
          "cites",
          found.map(({ stored, now }) => (now ? renderCitation(now) : stored)),
        );
      const message = `The code that it cites has moved to ${placeText(moved.now)}.`;
      return [
        {
          code: "moved-citation",
          path,
          message,
          fix: commandOf(REPAIR),
          plain: "Have memslip update the citation.",
          action: REPAIR,
          isAdvice: true,
          repair: { edit: path, apply },
        },
      ];
    });

const deadPaths: Check = (records, { places }) => {
  const bound = liveStatements(records).filter(({ paths }) => paths.length);
  if (!bound.length) return [];
  const isDead = deadGlobTest(places);
  const isKept = isKeptByGit(places);
  return bound.flatMap(({ path, paths, source }) =>
    paths
      .filter((glob) => !glob.startsWith("!") && isDead(glob))
      .map((glob) => ({
        code: "dead-path",
        path,
        message: `Its path ${glob} matches no file, so nothing brings it to mind.`,
        fix: "Correct `paths` in the file, or retire the record.",
        isAdvice: Boolean(source) || !isKept,
      })),
  );
};

const nearDuplicates: Check = (records) =>
  duplicatesAmong(liveStatements(records).reverse())
    .filter(
      ([old, duplicate]) =>
        old.id !== duplicate.id &&
        old.paths.join() === duplicate.paths.join() &&
        ![...duplicate.amends, ...(duplicate.amendedBy ?? []), ...(duplicate.conflictsWith ?? [])].includes(old.id),
    )
    .map(([old, { path, source, kind }]) => ({
      code: "near-duplicate",
      // An import copies what it finds, and a document's title says less than a rule's.
      isAdvice: Boolean(source || old.source),
      path,
      message: `It says nearly the same as ${old.kind} ${old.id}, "${clip(old.title, 80)}".`,
      fix: `Keep one: add \`supersedes: [${old.id}]\` to this file${kind === "decision" ? "" : ", or forget one of them"}.`,
    }));

const misplacedDecisions: Check = (records, project) =>
  records
    // A file that states its own retired status misleads nobody, so it may stay where it is.
    .filter(({ status, supersededBy }) => status === "superseded" && supersededBy)
    .flatMap((record) =>
      moveToSuperseded(project, record).map((repair) => ({
        code: "unshelved",
        path: record.path,
        message: "It is superseded, but lies among the decisions in force, where a grep hit would mislead.",
        fix: commandOf(REPAIR),
        plain: "Have memslip move it.",
        action: REPAIR,
        isAdvice: true,
        repair,
      })),
    );

const placement: Check = (records) =>
  liveStatements(records).flatMap(({ id, kind, path, title, body }): Finding[] => {
    const passing = kind === "rule" && passingState(`${title}\n${body}`);
    const text = placeholder("TEXT");
    if (passing) {
      const action: Action = {
        operation: "remember",
        input: { text, type: "status", expires: placeholder("DATE"), supersedes: [id] },
      };
      return [
        {
          code: "passing-state",
          path,
          isAdvice: true,
          message: `A rule holds until it is retired, but this sounds temporary: "${passing.text}"`,
          fix: `Make it a fact that ends: ${commandOf(action)}`,
          plain: "Make it a fact that ends.",
          action,
        },
      ];
    }
    if (kind !== "fact" || !isBulk(`${title}\n${body}`)) return [];
    const action: Action = { operation: "remember", input: { text, type: "reference" } };
    const advice = "Move the data to .memory/knowledge/ or leave it at its source, and keep a pointer";
    return [
      {
        code: "bulk-data",
        path,
        isAdvice: true,
        message: "A fact is one thing, and this holds bulk data.",
        fix: `${advice}: ${commandOf(action)}`,
        plain: `${advice}.`,
        action,
      },
    ];
  });

const futureDates: Check = (records, _, { nowMs }) =>
  records
    .filter(({ created, parent }) => !parent && created && Date.parse(created) > nowMs + 2 * DAY_MS)
    .map(({ path, created }) => ({
      code: "future-date",
      path,
      isAdvice: true,
      message: `It is dated ${created?.slice(0, 10)}, which is in the future, so it counts as the oldest record until then.`,
      fix: "Correct `created` in the file, or this machine's clock.",
    }));

/** A clone that CI has made may lack other branches, so a hand-off never fails a check. */
const endedHandoffs: Check = (records, project) => {
  const handoffs = records.filter(({ kind, branch }) => kind === "handoff" && branch);
  const branches = handoffs.length ? branchesOf(project.places) : undefined;
  return handoffs.flatMap((handoff) => {
    const end = branches && handoffEnd(project, branches, handoff);
    if (!end || (end === "deleted" && lacksBranches(project.places))) return [];
    return {
      code: "ended-handoff",
      path: handoff.path,
      message: `Its branch ${clip(handoff.branch ?? "", 80)} was ${end}, so it is no longer sent.`,
      fix: commandOf(REPAIR),
      plain: "Have memslip remove it.",
      action: REPAIR,
      isAdvice: true,
      repair: { remove: handoff.path },
    };
  });
};

export const RECORD_CHECKS: readonly Check[] = [
  forks,
  danglingLinks,
  taskCycles,
  citations,
  deadPaths,
  nearDuplicates,
  misplacedDecisions,
  placement,
  futureDates,
  endedHandoffs,
];
