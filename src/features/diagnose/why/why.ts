// Gathers what is known of a subject in a session, for diagnose.ts to judge.

import { HOSTS, hostOf, LIBRARY_HOST } from "../../../core/hosts/hosts.ts";
import { isWired } from "../../../core/hosts/wired.ts";
import { tasksWithTrackerIds } from "../../../core/project/find.ts";
import { findForgotten } from "../../../core/project/forgotten/notes.ts";
import { parseInput } from "../../../core/project/input.ts";
import type { Project, Reader } from "../../../core/project/project.ts";
import { asRecord, readFresh } from "../../../core/project/read.ts";
import { usageError } from "../../../core/records/memory-error.ts";
import { isLive, STATEMENT_KINDS } from "../../../core/records/record.ts";
import { scrubbed } from "../../../core/records/secrets/scrubbed.ts";
import { foldedId, shownId } from "../../../core/records/tasks/tracker-ids.ts";
import type { CachedRecord } from "../../../core/store/cache/queries.ts";
import { statIfPresent } from "../../../core/store/files/read-file.ts";
import { placeOf } from "../../../core/store/places.ts";
import { receiptsOf } from "../../../core/store/receipts.ts";
import { isIdentical, isNegative, keyWordsOf } from "../../../core/text/compare.ts";
import { isQuestion } from "../../../core/text/prose.ts";
import { bestMention, type Subject, subjectOf } from "../../../core/text/subject.ts";
import { termsOf } from "../../../core/text/terms.ts";
import { loadStatusFor } from "../../brief/imported-rules.ts";
import { describe } from "../../guards/breach.ts";
import { eventsOf } from "../../guards/events.ts";
import { createMatcher } from "../../guards/matcher.ts";
import { judgeStep } from "../../guards/past-steps.ts";
import { recordsAbout } from "../../search/retrieve.ts";
import { allUnsaved } from "../../sessions/instructions.ts";
import { type ProjectOrFolder, type Workspace, workspaceOf } from "../../sessions/transcripts.ts";
import type { Diagnosis, WhyOptions } from "../api.ts";
import { evidenceOf, findSession, type KnownSession, knownSessions } from "../find-session.ts";
import { mentionIn, type Watch } from "../history.ts";
import { WHY_INPUT } from "../input.ts";
import { diagnose } from "./diagnose.ts";
import { findInInstructionFiles, onOtherBranch, wasCommitted } from "./elsewhere.ts";
import type { Fix } from "./fixes.ts";
import type { Observations } from "./judgement.ts";

const EARLIER_SESSIONS = 6;
const MAX_RECORDS = 5;

interface Match {
  record: CachedRecord;
  /** How well it fits the question. Only the order matters. */
  fit: number;
  /** Whether it has the question's words, and says something else with them. */
  differs: boolean;
}

function fitOf({ title, kind, status }: CachedRecord, asked: string, subject: Subject): number {
  if (isIdentical(title, asked)) return 2 + Number(isLive(status));
  // "Use PostgreSQL, not MongoDB" holds every word of "MongoDB", and a record that chose MongoDB fits better.
  const { terms, denied } = keyWordsOf(title);
  const rejected = isNegative(asked) || denied.length === terms.length ? [] : denied;
  const held = termsOf(title).filter((term) => !rejected.includes(term));
  const share = subject.shareAmong((term) => held.includes(term));
  return share + Number(STATEMENT_KINDS.includes(kind)) * 0.3 + Number(isLive(status)) * 0.1;
}

/** The records that hold most of a subject's words, best first. */
function matchesOf(reader: Reader, asked: string, subject: Subject): Match[] {
  const hits = [undefined, { kinds: STATEMENT_KINDS }].flatMap((filter) => recordsAbout(reader, subject.terms, filter));
  const matches = new Map<string, Match>();
  for (const { record, part } of hits) {
    const { id, title, tags, kind, body } = record;
    const isInHead = subject.shareIn([title, ...tags, STATEMENT_KINDS.includes(kind) ? body : ""].join(" ")) > 0;
    const isInBody = mentionIn(subject, part?.text ?? body) !== undefined;
    const differs = !isInBody && subject.differsFrom(title, part?.text ?? body);
    if (isInHead || isInBody) matches.set(id, { record, fit: fitOf(record, asked, subject), differs });
  }
  // Of two that fit alike, the project's own is more likely meant than one from a source or another package.
  const isForeign = ({ record }: Match): number => Number(record.origin !== undefined);
  return [...matches.values()].sort((a, b) => b.fit - a.fit || isForeign(a) - isForeign(b));
}

interface StoredMatches
  extends Pick<
    Observations,
    "record" | "otherRecords" | "similar" | "sentEarlier" | "successor" | "instruction" | "forgotten" | "inEarlierChat"
  > {
  records: CachedRecord[];
  watch: Watch;
}

function nothingStored(asked: string): StoredMatches {
  return { records: [], otherRecords: [], watch: { subject: subjectOf(asked), ids: [] } };
}

function withChangeTime({ places }: Project, record: CachedRecord): Observations["record"] {
  // A pull or an edit by hand leaves the record's own date alone.
  const modifiedMs = record.kind === "task" ? 0 : (statIfPresent(placeOf(places, record.path))?.mtimeMs ?? 0);
  return { ...record, changedMs: Math.max(record.instantMs, Math.floor(modifiedMs)) };
}

/** Finds a record whose entry said the subject when a session was sent it. */
function findSentEarlier(
  project: Project,
  reader: Reader,
  sessionKey: string,
  subject: Subject,
): Observations["sentEarlier"] {
  const items = project.withState((state) => receiptsOf(state, sessionKey)).flatMap((receipt) => receipt.items);
  const item = items.findLast(({ text = "" }) => mentionIn(subject, text.slice(text.indexOf("] ") + 2)));
  if (!item) return undefined;
  const [now] = reader.select({ ids: [item.id], withoutBody: true });
  return now?.digest === item.digest ? undefined : { id: item.id, title: now?.title };
}

function breachFinder(record: CachedRecord): Watch["breachIn"] {
  const matcher = createMatcher();
  const guard = { ...record, globs: [] };
  return (step) => judgeStep(step, guard, matcher).map(describe)[0];
}

function lookUp(project: Project, reader: Reader, asked: string, sessionKey: string | undefined): StoredMatches {
  const unsaved = project.withState((state) => allUnsaved(project, reader, state));
  const [byId] = [...reader.select({ ids: [asked] }), ...tasksWithTrackerIds(reader, [foldedId(asked)])];
  const words = byId?.title ?? unsaved.find(({ id }) => id === asked)?.text ?? asked;
  const subject = subjectOf(words);
  const chats = recordsAbout(reader, subject.terms, undefined, ["chats"]).flatMap(({ record, part }) =>
    record.session !== sessionKey && mentionIn(subject, part?.text ?? record.body)
      ? [{ id: record.id, date: record.created?.slice(0, 10) }]
      : [],
  );
  const matches = byId ? [{ record: byId, fit: 1, differs: false }] : matchesOf(reader, words, subject);
  const [best, ...others] = matches.filter(({ differs }) => !differs).slice(0, MAX_RECORDS);
  const forgotten = project.withState((state) => findForgotten(project, state, asked, subject));
  const ids = best ? [...new Set([best.record.id, shownId(best.record)])] : [];
  return {
    records: (best ? [best, ...others] : []).map(({ record }) => record),
    record: best && withChangeTime(project, best.record),
    otherRecords: others.flatMap(({ record, fit }) =>
      fit === best?.fit && STATEMENT_KINDS.includes(record.kind) ? record : [],
    ),
    similar: best ? undefined : matches[0]?.record,
    sentEarlier: best || !sessionKey ? undefined : findSentEarlier(project, reader, sessionKey, subject),
    successor: reader.select({ ids: best?.record.supersededBy ?? [] })[0]?.title,
    instruction: unsaved.findLast(({ text }) => bestMention(subject, [text])),
    forgotten: forgotten && { ...forgotten, wasCommitted: wasCommitted(project.places.root, forgotten.id) },
    inEarlierChat: chats[0],
    watch: {
      subject,
      ids,
      isTitle: isIdentical(words, best?.record.title ?? ""),
      needsBody: Boolean(byId?.body),
      breachIn: best && breachFinder(best.record),
    },
  };
}

/** The latest of a few other sessions in which the person said it. */
function earlierSessionSaying(
  workspace: Workspace,
  own: KnownSession | undefined,
  watch: Watch,
): Observations["inEarlierSession"] {
  for (const other of knownSessions(workspace, EARLIER_SESSIONS).slice(0, EARLIER_SESSIONS)) {
    const sightings = other.key === own?.key ? [] : (evidenceOf(workspace, other, watch).history?.sightings ?? []);
    const said = sightings.find(({ source }) => source === "person");
    if (said) return { id: other.id, quote: said.quote };
  }
  return undefined;
}

/** Someone who asks from outside a session, and has had several, may mean another than the one that was examined. */
function choiceNote(workspace: Workspace, { key, id, host }: KnownSession): string[] {
  const isOwn = [key, id].includes(workspace.project?.caller.session ?? "");
  if (isOwn || knownSessions(workspace, 2).length < 2) return [];
  return [
    `This is about the latest session, in ${hostOf(key)?.title ?? host}. For another, add --session and an id from \`memslip sessions\`.`,
  ];
}

/** A transcript has not been scrubbed of secrets, and an agent may read the answer. */
async function scrubbedFix({ fix, action, plain }: Fix): Promise<Fix> {
  const words = action?.input.text;
  const input = typeof words === "string" ? { ...action?.input, text: await scrubbed(words) } : action?.input;
  return {
    fix: await scrubbed(fix),
    ...(action && input && { action: { ...action, input } }),
    ...(plain && { plain }),
  };
}

export async function why(
  place: ProjectOrFolder,
  written: string,
  options: WhyOptions | undefined,
): Promise<Diagnosis> {
  const { text: asked, ...named } = parseInput("why", WHY_INPUT, { ...options, text: written });
  if (!subjectOf(asked).terms.length)
    throw usageError(
      `"${asked}" has no word to look for.`,
      'Say what was forgotten: memslip why "queries go through the repository layer"',
      { plain: 'Say what was forgotten, such as "queries go through the repository layer".' },
    );
  const workspace = workspaceOf(place);
  const { project, root } = workspace;
  const session = findSession(workspace, named);
  const { records, watch, ...stored } = project
    ? await readFresh(project, (reader) => lookUp(project, reader, asked, session?.key))
    : nothingStored(asked);
  const { history, deliveries } = session
    ? evidenceOf(workspace, session, watch)
    : { history: undefined, deliveries: [] };
  const isUnseen = !records.length && !stored.instruction && !history?.sightings.length;
  const partly = subjectOf(asked, 0.3);
  const looksEarlier = isUnseen && !stored.inEarlierChat && !named.transcript;
  const wired = HOSTS.filter((each) => isWired(each, "hooks", root, workspace.env));
  const host = session ? hostOf(session.key) : wired.find(() => wired.length === 1);
  const events = (session && project?.withState((state) => eventsOf(state, session.key))) ?? [];
  const { verdict, evidence, fix } = diagnose({
    ...stored,
    history,
    deliveries,
    guardEvents: events.map(({ value }) => value).filter(({ id }) => id === stored.record?.id),
    host: session?.host,
    hooks: session?.hooked,
    isAssembled: session?.host === LIBRARY_HOST,
    isInitialised: Boolean(project),
    nearest: isUnseen ? history?.prompts.find(({ text }) => partly.shareIn(text) && !isQuestion(text)) : undefined,
    inEarlierSession: looksEarlier ? earlierSessionSaying(workspace, session, watch) : undefined,
    onOtherBranch: records.length ? undefined : onOtherBranch(root, watch.subject),
    inFile: findInInstructionFiles(workspace, watch.subject, host, history?.loadedFiles ?? []),
    loadStatus:
      project && host && stored.record && loadStatusFor(project, host, session?.hooked?.folder)(stored.record),
  });
  const choice = session && !named.session && !named.transcript ? choiceNote(workspace, session) : [];
  return {
    verdict,
    records: records.map(asRecord),
    evidence: await Promise.all([...evidence, ...choice].map(scrubbed)),
    ...(await scrubbedFix(fix)),
    session: session?.id ?? null,
  };
}
