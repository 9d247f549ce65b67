import { hostOf, LIBRARY_HOST } from "../../../core/hosts/hosts.ts";
import { findForgotten } from "../../../core/project/forgotten/notes.ts";
import { optionalText, parseInput, text } from "../../../core/project/input.ts";
import type { Project, Reader } from "../../../core/project/project.ts";
import { asRecord, readSwept } from "../../../core/project/read.ts";
import { usageError } from "../../../core/records/memory-error.ts";
import { isLive, STANDING_KINDS } from "../../../core/records/record.ts";
import { scrubbed } from "../../../core/records/secrets/scrubbed.ts";
import type { CachedRecord } from "../../../core/store/cache/queries.ts";
import { isQuestion } from "../../../core/text/prose.ts";
import { bestMention, type Subject, subjectOf } from "../../../core/text/subject.ts";
import { recordsAbout } from "../../search/retrieve.ts";
import { allUnsaved } from "../../sessions/instructions.ts";
import type { Diagnosis, WhyOptions } from "../api.ts";
import { evidenceOf, findSession, type KnownSession, knownSessions, type Place, sceneOf } from "../find-session.ts";
import { mentionIn } from "../history.ts";
import { diagnose } from "./diagnose.ts";
import { inInstructionFile, onOtherBranch, wasCommitted } from "./elsewhere.ts";
import type { Facts } from "./finding.ts";

const EARLIER_SESSIONS = 6;
const CONTRAST = /\b(?:not|instead of|no longer|never|rather than|replaces?)\b|不用|不是|不再/i;

/** The records that say a subject, best first: by their titles, then by kind, then those that still hold. */
function recordsSaying(reader: Reader, asked: string, subject: Subject): CachedRecord[] {
  const worth = ({ title, kind, status }: CachedRecord): number => {
    // "Use PostgreSQL, not MongoDB" holds every word of "use MongoDB", and does not say it.
    const [said = ""] = CONTRAST.test(asked) ? [title] : title.split(CONTRAST).filter((part) => part.trim());
    return subject.shareIn(said) + Number(STANDING_KINDS.includes(kind)) * 0.3 + Number(isLive(status)) * 0.1;
  };
  const hits = [undefined, { kinds: STANDING_KINDS }].flatMap((filter) => recordsAbout(reader, subject.terms, filter));
  const saying = hits.filter(({ record, part }) => {
    const { title, tags, kind, body } = record;
    return (
      subject.shareIn([title, ...tags, STANDING_KINDS.includes(kind) ? body : ""].join(" ")) ||
      mentionIn(subject, part?.text ?? body)
    );
  });
  return [...new Map(saying.map(({ record }) => [record.id, record])).values()]
    .sort((a, b) => worth(b) - worth(a))
    .slice(0, 5);
}

type Stored = Pick<Facts, "text" | "successor" | "instruction" | "forgotten" | "inEarlierChat"> & {
  records: CachedRecord[];
};

function lookUp(project: Project, reader: Reader, asked: string, sessionKey: string | undefined): Stored {
  const unsaved = project.withState((state) => allUnsaved(project, reader, state));
  const [named] = reader.select({ ids: [asked] });
  const text = named?.title ?? unsaved.find(({ id }) => id === asked)?.text ?? asked;
  const subject = subjectOf(text);
  const said = bestMention(
    subject,
    unsaved.map((each) => each.text),
  );
  const chats = recordsAbout(reader, subject.terms, undefined, ["chats"]).flatMap(({ record, part }) =>
    record.session !== sessionKey && mentionIn(subject, part?.text ?? record.body)
      ? [{ id: record.id, date: record.created?.slice(0, 10) }]
      : [],
  );
  const records = named ? [named] : recordsSaying(reader, text, subject);
  const forgotten = project.withState((state) => findForgotten(project, state, asked, subject));
  return {
    text,
    records,
    successor: reader.select({ ids: records[0]?.supersededBy ?? [] })[0]?.title,
    instruction: unsaved.findLast((each) => each.text === said),
    forgotten: forgotten && { ...forgotten, wasCommitted: wasCommitted(project.places.root, forgotten.id) },
    inEarlierChat: chats[0],
  };
}

export async function why(place: Place, written: string, options: WhyOptions | undefined): Promise<Diagnosis> {
  const shape = { text, session: optionalText, transcript: optionalText };
  const { text: asked, ...named } = parseInput("why", shape, { ...options, text: written });
  if (!subjectOf(asked).terms.length)
    throw usageError(
      `"${asked}" has no word to look for.`,
      'Say what was forgotten: memslip why "queries go through the repository layer"',
    );
  const scene = sceneOf(place);
  const { project, root } = scene;
  const session = findSession(scene, named);
  const nothing = {
    text: asked,
    records: [],
    successor: undefined,
    instruction: undefined,
    forgotten: undefined,
    inEarlierChat: undefined,
  };
  const { records, ...stored }: Stored = project
    ? await readSwept(project, (reader) => lookUp(project, reader, asked, session?.key))
    : nothing;
  const subject = subjectOf(stored.text);
  const watch = { subject, ids: records.map(({ id }) => id) };
  const { history, deliveries } = session ? evidenceOf(scene, session, watch) : { history: undefined, deliveries: [] };
  const isUnseen = !records.length && !stored.instruction && !history?.sightings.length;
  const partly = subjectOf(stored.text, 0.3);
  const earlier =
    isUnseen && !stored.inEarlierChat && !named.transcript
      ? knownSessions(scene, EARLIER_SESSIONS).slice(0, EARLIER_SESSIONS)
      : [];
  const saysIt = (other: KnownSession): boolean =>
    other.key !== session?.key &&
    Boolean(evidenceOf(scene, other, watch).history?.sightings.some(({ source }) => source === "person"));
  const { verdict, evidence, fix } = diagnose({
    ...stored,
    nearest: isUnseen ? history?.prompts.find(({ text }) => partly.shareIn(text) && !isQuestion(text)) : undefined,
    inEarlierSession: earlier.find(saysIt)?.id,
    ...{
      history,
      deliveries,
      record: records[0],
      host: session?.host,
      hooks: session?.hooked,
      isAssembled: session?.host === LIBRARY_HOST,
      isInitialised: Boolean(project),
    },
    onOtherBranch: records.length ? undefined : onOtherBranch(root, subject),
    inFile: inInstructionFile(root, subject, session && hostOf(session.key), history?.loadedFiles ?? []),
  });
  // A transcript is not scrubbed, and this may be read by an agent.
  return {
    verdict,
    records: records.map(asRecord),
    evidence: await Promise.all(evidence.map(scrubbed)),
    fix: await scrubbed(fix),
    session: session?.id ?? null,
  };
}
