// Everything that a prompt may take from the store.

import { findRecord } from "../../core/project/find.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { warnOfProblems } from "../../core/project/read.ts";
import { nameOf } from "../../core/records/layout.ts";
import { KINDS } from "../../core/records/record.ts";
import { bodyChars, type CachedRecord, type Filter } from "../../core/store/cache/queries.ts";
import { changedFiles } from "../../core/store/cache/scan.ts";
import type { SyncOptions } from "../../core/store/cache/sync.ts";
import { parseQuery } from "../../core/text/query.ts";
import { gatherRecords, trackingSeen } from "../brief/gather.ts";
import { readerFor } from "../brief/imported-rules.ts";
import { fuseRankings, nearPassages } from "../search/meaning/fused.ts";
import { meaningFor, type Similarities } from "../search/meaning/meaning.ts";
import { findChats, type OwnChat } from "../search/recall/chats.ts";
import { isChatter } from "../search/recall/gate.ts";
import { findRecords, isRecallable, MAX_RECORDS, toRecalled } from "../search/recall/records.ts";
import type { Recalled } from "../search/recall/text.ts";
import { firstOf, type RankedRecord, rankingFor, recordsOf, retrieve } from "../search/retrieve.ts";
import { type WholeFile, wholeFileOf, wholeFileText } from "./layers.ts";
import type { Count } from "./messages.ts";
import type { GatheredMemory } from "./stack.ts";

const MAX_PASSAGES = 8;
const MIN_SHARE = 0.4;
const VECTORS_MS = 2000;
const FULL_CHECK_MS = 2000;
/** Knowledge with more characters than this to each token of its share is not worth counting. */
const CHARS_PER_TOKEN = 6;

export interface GatherOptions {
  own: OwnChat;
  /** The user's latest messages, newest first. */
  asked: string[];
  load: readonly string[];
  rulesTokens: number;
  memoryTokens: number;
  knowledgeTokens: number;
  count: Count;
}

/** What is close in meaning to each of the user's messages. */
type SimilaritiesByMessage = ReadonlyMap<string, Similarities | undefined>;

function passagesFor(reader: Reader, asked: string, near: Similarities | undefined, filter: Filter): Recalled[] {
  const query = parseQuery(asked);
  const ranking = rankingFor(reader, query);
  const { terms, score } = ranking;
  const lookup = { count: MAX_PASSAGES * 4, maxPostings: 5000, filter };
  const ranked = isChatter(query.terms) ? [] : retrieve(reader, ranking, lookup);
  const byWords = ranked.filter((each) => each.score.total >= (ranked[0]?.score.total ?? 0) * MIN_SHARE);
  return fuseRankings(byWords, nearPassages(reader, near, score, filter), terms.length)
    .slice(0, MAX_PASSAGES)
    .flatMap((each) => [...recordsOf(reader, [each])].map((found) => toRecalled(reader, found)));
}

/** The records other than knowledge that a message is about. */
function recalledFor(reader: Reader, asked: string, near: Similarities | undefined): Recalled[] {
  const byWords = findRecords(reader, asked).wanted.filter(({ record }) => record.kind !== "knowledge");
  if (!near?.size) return byWords.map((found) => toRecalled(reader, found));
  const { terms, score } = rankingFor(reader, parseQuery(asked));
  const close = nearPassages(reader, near, score, { kinds: KINDS.filter((kind) => kind !== "knowledge") });
  const byMeaning = firstOf(recordsOf(reader, close), MAX_RECORDS, isRecallable);
  // A record and one that it superseded can each have matched in one way.
  const seen = new Set<string>();
  const isNew = ({ record }: RankedRecord): boolean => !seen.has(record.id) && Boolean(seen.add(record.id));
  return firstOf(fuseRankings(byWords, byMeaning, terms.length), MAX_RECORDS, isNew).map((found) =>
    toRecalled(reader, found),
  );
}

function knowledgeOf(
  project: Project,
  reader: Reader,
  options: GatherOptions,
  similarities: SimilaritiesByMessage,
): Pick<GatheredMemory, "named" | "whole" | "searched" | "passages"> {
  const filter: Filter = { kinds: ["knowledge"], liveAtMs: reader.nowMs };
  const files = reader.select({ ...filter, withoutBody: true, order: "written" });
  const byName = (name: string): CachedRecord => {
    const matches = files.filter(({ path }) => nameOf(path) === name);
    return findRecord(project, reader, (matches.length === 1 && matches[0]?.id) || name);
  };
  const named = new Map(
    options.load.map(byName).map((record) => [record.id, wholeFileOf(record, "asked for by name")]),
  );
  const others = files.filter(({ id }) => !named.has(id));
  const keys = others.map(({ key }) => key);
  const mayFit =
    bodyChars(reader.cache, keys, options.knowledgeTokens * CHARS_PER_TOKEN) <=
    options.knowledgeTokens * CHARS_PER_TOKEN;
  const whole: WholeFile[] = [];
  let leftTokens = mayFit ? options.knowledgeTokens : -1;
  for (const key of keys) {
    const [record] = leftTokens < 0 ? [] : reader.select({ keys: [key] });
    if (!record) break;
    const file = wholeFileOf(record, "the knowledge fits its share");
    whole.push(file);
    leftTokens -= options.count(wholeFileText(file));
  }
  if (leftTokens >= 0) return { named: [...named.values()], whole, searched: [], passages: [] };
  // A follow-up such as "And on Windows?" matches nothing by itself, so the message before it is tried next.
  let passages: Recalled[] = [];
  for (const asked of options.asked) {
    passages = passagesFor(reader, asked, similarities.get(asked), filter);
    if (passages.length) break;
  }
  return {
    named: [...named.values()],
    whole: [],
    searched: others.map(({ id }) => id),
    passages: passages.filter(({ record }) => !named.has(record.id)),
  };
}

function gatherFrom(
  project: Project,
  reader: Reader,
  options: GatherOptions,
  similarities: SimilaritiesByMessage,
): GatheredMemory {
  const [asked = ""] = options.asked;

  // No hook sees which files this agent touches, so a rule for some paths is sent with its globs.
  const rules = reader.select({
    kinds: ["rule"],
    liveAtMs: reader.nowMs,
    order: "written",
    limit: Math.ceil(options.rulesTokens / 8),
  });
  const own = rules
    .filter(({ source }) => !source)
    .sort((a, b) => Number(a.paths.length > 0) - Number(b.paths.length > 0));
  const beyond = reader.count({ kinds: ["rule"], liveAtMs: reader.nowMs, imported: false }) - own.length;
  return {
    brief: {
      ...gatherRecords(project, reader, options.memoryTokens),
      rules: { records: own, beyond },
      importedRules: rules.filter(({ source }) => source),
    },
    ...knowledgeOf(project, reader, options, similarities),
    chats: findChats(reader, asked, options.own).map((found) => toRecalled(reader, found)),
    recalled: recalledFor(reader, asked, similarities.get(asked)),
  };
}

const lastQuoted = new WeakMap<Project, string[]>();
const lastFullCheckMs = new WeakMap<Project, number>();

/** Checking every file can cost more than all the rest, so calls that follow each other closely share one such check. */
async function checkEveryFileIfDue(project: Project): Promise<void> {
  const sinceMs = project.nowMs() - (lastFullCheckMs.get(project) ?? 0);
  if (sinceMs >= 0 && sinceMs < FULL_CHECK_MS) return;
  await project.read({ depth: "files" }, () => undefined);
  lastFullCheckMs.set(project, project.nowMs());
}

/** Every call checks the folders, and each file that it uses. */
export async function gatherForPrompt(project: Project, options: GatherOptions): Promise<GatheredMemory> {
  await checkEveryFileIfDue(project);
  const meaning = await meaningFor(project, VECTORS_MS);
  const similaritiesAfter = async (sync: SyncOptions): Promise<SimilaritiesByMessage> => {
    if (!meaning) return new Map();
    await project.read(sync, () => undefined);
    const queries = options.asked.filter((asked) => !isChatter(parseQuery(asked).terms));
    const similarities = await meaning(queries);
    return new Map(queries.map((asked, index) => [asked, similarities[index]]));
  };
  const attempt = async (files: string[]): Promise<{ gathered: GatheredMemory; used: string[] }> => {
    const sync: SyncOptions = { depth: "folders", files };
    const similarities = await similaritiesAfter(sync);
    return project.read(sync, (plain) => {
      warnOfProblems(project, plain);
      const reader = trackingSeen(readerFor(project, plain));
      const gathered = gatherFrom(project, reader, options, similarities);
      return { gathered, used: [...new Set([...reader.seen.values()].map(({ path }) => path))] };
    });
  };
  const checked = new Set(lastQuoted.get(project));
  const { gathered, used } = await attempt([...checked]);
  lastQuoted.set(project, used);
  const unchecked = used.filter((path) => !checked.has(path));
  const changed = await project.read({ depth: "none" }, ({ cache }) => changedFiles(cache, project.places, unchecked));
  return changed.length ? (await attempt(changed)).gathered : gathered;
}
