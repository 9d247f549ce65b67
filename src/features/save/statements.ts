// Saves statements: the rules, facts and decisions that hold until another record replaces them.

import { requireUnstashed } from "../../core/project/find.ts";
import { parseDate, parseInput } from "../../core/project/input.ts";
import { newFile } from "../../core/project/new-file.ts";
import { retirementNotice } from "../../core/project/notices.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { type Plan, write } from "../../core/project/write.ts";
import { type Action, commandOf } from "../../core/records/action.ts";
import { anchorsTo } from "../../core/records/anchors.ts";
import { setFields } from "../../core/records/front-matter.ts";
import {
  checkedGuard,
  type GivenGuard,
  type GuardFields,
  guardKeys,
  isGuard,
  PATTERN_FIELDS,
} from "../../core/records/guard.ts";
import { KIND_FOLDERS, SUPERSEDED_FOLDER } from "../../core/records/layout.ts";
import { clip } from "../../core/records/lines.ts";
import { splitTitle } from "../../core/records/markdown.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { basedOnMarks } from "../../core/records/overrides.ts";
import { kindName, type Scope, STATEMENT_KINDS } from "../../core/records/record.ts";
import type { FieldValue } from "../../core/records/render-fields.ts";
import { expiryMs } from "../../core/records/times.ts";
import { writtenBy } from "../../core/records/writer.ts";
import type { Hint, Written } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import type { Change } from "../../core/store/changes.ts";
import { scopeOf } from "../../core/store/places.ts";
import { isIdentical } from "../../core/text/compare.ts";
import { noteLesson } from "../branches/lessons.ts";
import type { DecisionInput, FactInput, RuleInput } from "./api.ts";
import { cleanCues, cueHints } from "./cues.ts";
import { DECIDE_INPUT, REMEMBER_INPUT, RULE_INPUT } from "./input.ts";
import { type LabelFields, labelFields } from "./labels.ts";
import { announce } from "./other-worktrees.ts";
import { findByTitle, grownLists, hasSameCapitals, opposing, REPEATED, resembling } from "./repeats.ts";
import {
  anchorsAfter,
  droppedGuardHints,
  findAll,
  type Inherited,
  refuseRetired,
  withInherited,
} from "./successors.ts";

function scopeAsked(input: Pick<RuleInput, "private" | "global">): Scope {
  if (input.global) return "global";
  return input.private ? "private" : "shared";
}

interface StatementInput extends LabelFields, GivenGuard {
  kind: "rule" | "fact" | "decision";
  scope: Scope;
  text: string;
  supersedes: string[];
  amends: string[];
  when: string[];
  pin?: boolean | undefined;
  type?: string | undefined;
  expires?: string | undefined;
}

function wrongScope(target: CachedRecord, scope: Scope): MemoryError {
  const message = `${target.id} is ${target.scope}, and the new record would be ${scope}.`;
  if (target.scope === "shared")
    return new MemoryError("wrong-scope", message, {
      hint: "Only a shared record can replace it for the team. Share the new one, or save it without naming this one.",
    });
  // `global` wins over `private`, so a call that gave it has to take it back.
  const action: Action = {
    operation: "again",
    input: { ...(scope === "global" && { global: false }), [target.scope]: true },
  };
  return new MemoryError("wrong-scope", message, {
    hint: `Give ${commandOf(action)} to replace it, or forget it first.`,
    plain: `Forget it first, or make the new one ${target.scope} too.`,
    action,
  });
}

export function checkTarget(target: CachedRecord, scope: Scope): CachedRecord {
  if (!STATEMENT_KINDS.includes(target.kind)) {
    throw new MemoryError("wrong-kind", `${target.id} is a ${kindName(target.kind)}.`, {
      hint: "A rule, a decision or a fact can supersede or amend only another of these.",
    });
  }
  if (target.scope !== scope) throw wrongScope(target, scope);
  return target;
}

/** Moves a superseded decision to the `superseded` folder, so that a grep hit shows its status in its path. */
export function moveToSuperseded({ places }: Project, { kind, scope, path }: CachedRecord): Change[] {
  const folder = `${places.folders[scope]}/${KIND_FOLDERS.decision}/`;
  const target = `${folder}${SUPERSEDED_FOLDER}/`;
  const movable = kind === "decision" && path.startsWith(folder) && !path.startsWith(target);
  return movable ? [{ move: path, to: target + path.slice(folder.length) }] : [];
}

/** A record can replace only one of its own scope. A private one is still told of a shared one that it may contradict. */
function resemblanceHints(reader: Reader, id: string, title: string, scope: Scope): Hint[] {
  const similar = [...resembling(reader, STATEMENT_KINDS, title), ...opposing(reader, title)];
  const old = similar.find((each) => each.scope === scope) ?? similar.find((each) => each.scope === "shared");
  if (!old) return [];
  const lead = `${id} resembles ${old.kind} ${old.id}, "${clip(old.title, 100)}".`;
  const plainLead = `It resembles the ${old.kind} "${clip(old.title, 100)}".`;
  if (old.scope !== scope)
    return [
      {
        code: "similar-shared",
        message: `${lead} That is the team's, and still holds.`,
        plain: `${plainLead} That is the team's, and still holds, so read it.`,
        action: { operation: "show", input: { id: old.id } },
      },
    ];
  const action: Action = { operation: "again", input: { supersedes: [old.id] } };
  return [
    {
      code: "similar",
      message: `${lead} If this replaces it, run the command again with ${commandOf(action)}.`,
      plain: `${plainLead} If this replaces that, supersede it.`,
      action,
    },
  ];
}

export function guardIn(input: GivenGuard & { paths: readonly string[] }): GuardFields {
  const { guard, faults } = checkedGuard(input, input.paths);
  const [fault] = faults;
  if (fault) throw new MemoryError("bad-guard", `${fault.message} Nothing was saved.`, { hint: fault.fix });
  return guard;
}

/** Whether a new guard can be added to a record with the same words, and check just what was asked for. */
function canTakeGuard(old: CachedRecord, guard: GuardFields, paths: readonly string[]): boolean {
  if (!isGuard(guard)) return true;
  const waitsAlike = !guard.require || !old.require || guard.before === old.before;
  return !old.source && waitsAlike && old.paths.length === paths.length;
}

/** The keys that a record would gain from being saved again, with their new values. */
function gainedKeys(
  old: CachedRecord,
  guard: GuardFields,
  { pin, type, tags, when, cites }: Inherited,
): [string, FieldValue][] {
  const joined: GuardFields = { ...guard };
  for (const field of PATTERN_FIELDS) {
    if (guard[field]) joined[field] = [...new Set([...(old[field] ?? []), ...guard[field]])];
  }
  const held: Record<string, FieldValue> = { pin: old.pin, type: old.type, ...guardKeys(old) };
  const labels = { type, ...Object.fromEntries(grownLists(old, { tags, when, cites })) };
  return Object.entries({ pin: pin || undefined, ...labels, ...guardKeys(joined) }).filter(
    ([key, value]) => value && `${value}` !== `${held[key]}`,
  );
}

function planStatement(project: Project, reader: Reader, statement: StatementInput, given: RuleInput): Plan {
  const { kind, scope } = statement;
  const { title, body } = splitTitle(statement.text);
  const replaced = findAll(project, reader, statement.supersedes).map((target) => checkTarget(target, scope));
  for (const target of replaced) requireUnstashed(reader, target);
  const amended = findAll(project, reader, statement.amends).map((target) => checkTarget(target, scope));
  const own = { ...statement, ...labelFields(project, statement, scope), when: cleanCues(statement.when) };
  const { keys, hints: keyHints } = withInherited(project, reader, { kind, own, given }, replaced);
  const { tags, paths, cites, when, type, expires } = keys;
  const pin = keys.pin || undefined;
  const guard = guardIn({ ...statement, paths });
  const supersedes = replaced.map(({ id }) => id);
  const amends = amended.map(({ id }) => id);
  const basedOn = basedOnMarks([...replaced, ...amended]);

  const allIn = (wanted: readonly string[], held: readonly string[]): boolean =>
    wanted.every((each) => held.includes(each));
  const gainedBy = (old: CachedRecord): [string, FieldValue][] => gainedKeys(old, guard, { ...own, pin, when });
  const duplicate = findByTitle(reader, kind, title).find(
    (old) =>
      // A linked file is another tool's and takes no keys, so they need a record of their own.
      !(scopeOf(project.places, old.path).isLinked && gainedBy(old).length) &&
      !(old.source && (supersedes.length || amends.length)) &&
      !old.origin &&
      old.scope === scope &&
      !supersedes.includes(old.id) &&
      hasSameCapitals(old.title, title) &&
      (!body || isIdentical(old.body, body)) &&
      allIn(own.paths, old.paths) &&
      (paths.length > 0 || kind !== "rule" || !old.paths.length) &&
      (own.expires ?? old.expires) === old.expires &&
      canTakeGuard(old, guard, old.paths.length ? paths : own.paths),
  );
  const gained = duplicate ? gainedBy(duplicate) : [];
  if (duplicate && !gained.length && allIn(supersedes, duplicate.supersedes) && allIn(amends, duplicate.amends))
    return { id: duplicate.id, changes: [], hints: [REPEATED] };
  for (const target of [...replaced, ...amended]) refuseRetired(target, duplicate?.id);

  const retiring = replaced.filter(({ supersededBy }) => !supersededBy);
  const notice = retirementNotice(project, retiring, "superseded");
  const linkHints = [...notice.hints, ...keyHints, ...droppedGuardHints(kind, guard, retiring)];
  const moves = replaced.flatMap((target) => moveToSuperseded(project, target));
  if (duplicate) {
    // The same words were saved again with more links or keys, so the existing record gets those.
    const links = {
      supersedes: [...new Set([...duplicate.supersedes, ...supersedes])],
      amends: [...new Set([...duplicate.amends, ...amends])],
      "based-on": [...new Set([...(duplicate.basedOn ?? []), ...basedOn])],
      anchors: anchorsAfter(reader, duplicate, [...replaced, ...amended]),
    };
    const lacking = (["tags", "paths", "cites", "type", "expires"] as const).filter(
      (key) => retiring.length && !duplicate[key]?.length,
    );
    const apply = (file: string): string => {
      const fields = [...Object.entries(links), ...gained, ...lacking.map((key) => [key, keys[key]] as const)];
      const edited = setFields(file, fields);
      return writtenBy(project.caller.by, duplicate.path, edited);
    };
    return { id: duplicate.id, changes: [{ edit: duplicate.path, apply }, ...moves], ...notice, hints: linkHints };
  }
  const fields = {
    pin,
    type,
    expires,
    tags,
    when,
    paths,
    ...guardKeys(guard),
    supersedes,
    amends,
    "based-on": basedOn,
    anchors: anchorsTo([...replaced, ...amended]),
    cites,
  };
  const { id, change } = newFile(project, reader, { kind, scope, title, body, fields });
  const similar = supersedes.length || amends.length ? [] : resemblanceHints(reader, id, title, scope);
  const isAlwaysSent = kind === "rule" || pin || paths.length > 0;
  const hints = [...linkHints, ...similar, ...(isAlwaysSent || when.length ? [] : cueHints(project))];
  const afterwards = (): void => {
    notice.afterwards();
    if (scope === "shared") noteLesson(project, { id, kind, title, body, tags, paths, when, supersedes });
    if (kind === "decision" && scope === "shared")
      project.withState((state) => announce(project, state, { id, title, path: change.create }, reader.nowMs));
  };
  return { id, changes: [change, ...moves], hints, afterwards };
}

export function rule(project: Project, input: RuleInput): Promise<Written> {
  return write(project, parseInput("rule", RULE_INPUT, input), (clean, reader) =>
    planStatement(project, reader, { ...clean, kind: "rule", scope: scopeAsked(clean) }, input),
  );
}

export function decide(project: Project, input: DecisionInput): Promise<Written> {
  return write(project, parseInput("decide", DECIDE_INPUT, input), (clean, reader) =>
    planStatement(
      project,
      reader,
      {
        ...clean,
        kind: "decision",
        scope: scopeAsked(clean),
        text: `${clean.text}\n\nWhy: ${clean.why}`,
      },
      input,
    ),
  );
}

export function remember(project: Project, input: FactInput): Promise<Written> {
  const parsed = parseInput("remember", REMEMBER_INPUT, input);
  const scope = scopeAsked(parsed);
  const expires = parsed.expires ? parseDate(parsed.expires, project.zone) : undefined;
  const isPast = expires && expiryMs(expires, project.zone) <= project.nowMs();
  const hints = isPast
    ? [{ code: "expired", message: `${expires.text} has passed, so this fact will not be sent.` }]
    : [];
  return write(project, parsed, (clean, reader) => {
    const plan = planStatement(project, reader, { ...clean, kind: "fact", scope, expires: expires?.text }, input);
    return { ...plan, hints: [...(plan.hints ?? []), ...hints] };
  });
}
