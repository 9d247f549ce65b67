// Checks whether cited code is still there, in its old place or in another.
import { extname } from "node:path";
import {
  type Citation,
  type ComparableCode,
  citedLength,
  comparableCode,
  findCited,
  parseCitation,
  placeText,
} from "../../records/citations.ts";
import { MEMORY_FOLDER, nameOf } from "../../records/layout.ts";
import { MAX_CITED_BYTES } from "../../records/limits.ts";
import { MINUTE_MS } from "../../records/times.ts";
import { isAnyIgnored, isOutOfReach, isStandIn } from "../absent.ts";
import { lossyTextIfPlain, statIfPresent } from "../files/read-file.ts";
import { projectFiles, runGit } from "../git.ts";
import { type Places, placeOf, realInside } from "../places.ts";
import { leftOutFiles, maybeSparse } from "../sparse.ts";
import type { Database } from "../sqlite.ts";
import { readMeta, writeMeta } from "./cache.ts";
import type { CachedRecord } from "./queries.ts";
import { isSettled, stampOf } from "./stamps.ts";

const MAX_CANDIDATES = 200;
/** A shorter text that turns up in another file is more likely a coincidence than the moved original. */
const MIN_MOVED_LENGTH = 40;
/** Lost text can turn up in any file, so the result "lost" is trusted only for this long. */
const LOST_FOR_MS = 10 * MINUTE_MS;

interface CitationCheck {
  /** Where the text is now, or `null` if it is lost. */
  now: Citation | null;
  /** The stamps of the cited file and of the file where the text was found. */
  stamps: string;
  atMs: number;
}

export function citationChecker(cache: Database, places: Places, deadlineMs = Number.POSITIVE_INFINITY) {
  const { root } = places;
  const codeByFile = new Map<string, ComparableCode | undefined>();
  let files: { file: string; changedMs: number }[] | undefined;

  function findIn(file: string, cited: Citation): Citation | undefined {
    if (!codeByFile.has(file)) {
      const text = lossyTextIfPlain(realInside(root, file), MAX_CITED_BYTES);
      if (codeByFile.size > 8) codeByFile.clear();
      codeByFile.set(file, text === undefined ? text : comparableCode(text));
    }
    const code = codeByFile.get(file);
    const range = code && findCited(code, cited);
    return range && { ...cited, file, range: cited.range && range };
  }

  /**
   * The files most likely to hold moved text: the one that git says it was renamed to, those with the same name, those
   * changed lately, and those committed together with the cited file.
   */
  function candidatesFor(file: string): string[] {
    files ??= projectFiles(root)
      .filter((each) => !each.startsWith(`${MEMORY_FOLDER}/`))
      .map((each) => ({ file: each, changedMs: statIfPresent(placeOf(places, each))?.ctimeMs ?? 0 }))
      .sort((a, b) => b.changedMs - a.changedMs);
    const format = ["--format=", "--name-status", "--find-renames", "-z", "--relative", "--full-diff"];
    // Each change is a status and a path. A rename is "R" with a score, the old path and the new one.
    const changes = runGit(root, ["--literal-pathspecs", "log", "-2", ...format, "--", file])?.split("\0") ?? [];
    const renamedTo = changes.filter((_, index) => changes[index - 1] === file && changes[index - 2]?.startsWith("R"));
    const all = files.map((each) => each.file);
    const likely = new Set([
      ...renamedTo,
      ...all.filter((each) => nameOf(each) === nameOf(file)),
      ...all.slice(0, 20),
      ...changes,
      ...all.filter((each) => extname(each) === extname(file)),
    ]);
    const others = new Set(all.filter((each) => each !== file));
    return [...likely].filter((each) => others.has(each)).slice(0, MAX_CANDIDATES);
  }

  /** Whether this checkout cannot show what a file holds, such as a generated one before the build. */
  function isUnseen(file: string): boolean {
    const place = placeOf(places, file);
    return isOutOfReach(places, file) || (statIfPresent(place) ? isStandIn(place) : isAnyIgnored(places, [file]));
  }

  /** Returns `null` if the text is lost, and `undefined` if time ran out before the other files were searched. */
  function search(cited: Citation): Citation | null | undefined {
    const here = cited.fingerprint ? findIn(cited.file, cited) : undefined;
    if (!here && isUnseen(cited.file)) return cited;
    if (!cited.fingerprint) return null;
    const isThere = codeByFile.get(cited.file) !== undefined;
    if (here || (isThere && (!cited.range || citedLength(cited.fingerprint ?? "") < MIN_MOVED_LENGTH)))
      return here ?? null;
    if (Date.now() > deadlineMs) return undefined;
    for (const file of candidatesFor(cited.file)) {
      if (Date.now() > deadlineMs) return undefined;
      const found = findIn(file, cited);
      if (found) return found;
    }
    return null;
  }

  function stampsOf(...cited: (Citation | null)[]): string {
    const all = cited.map((each) => each && statIfPresent(placeOf(places, each.file)));
    const stamps = all.map((stats) => {
      if (!stats) return 0;
      // A file that changed a moment ago gets a stamp that will not match, so that it is checked again.
      return isSettled(stats) ? stampOf(stats) : Math.random();
    });
    return stamps.join();
  }

  /** A file that a sparse checkout leaves out has not gone. Asking git costs a process, so a yes is kept for a while. */
  function isLeftOut(file: string, isThorough: boolean): boolean {
    if (!maybeSparse(places.git) || statIfPresent(placeOf(places, file))) return false;
    const key = `left out ${file}`;
    const seenMs = isThorough ? 0 : (readMeta<number>(cache, key) ?? 0);
    if (Math.abs(Date.now() - seenMs) < LOST_FOR_MS || Date.now() > deadlineMs) return true;
    const isOut = leftOutFiles(places, file).length > 0;
    writeMeta(cache, key, isOut ? Date.now() : 0);
    return isOut;
  }

  /** Returns `null` if the text has changed or gone. `isThorough` looks again for text that was lost before. */
  function locate(stored: string, isThorough = false): Citation | null {
    const cited = parseCitation(stored);
    if (!realInside(root, cited.file)) return null;
    if (isLeftOut(cited.file, isThorough)) return cited;
    const isThere = Boolean(statIfPresent(placeOf(places, cited.file)));
    if (!cited.fingerprint && isThere) return cited;
    const key = `cited ${stored}`;
    const kept = readMeta<CitationCheck>(cache, key);
    // A missing file's stamp stays the same when its submodule arrives without it.
    const isUnchecked = isThorough && !isThere && kept?.now?.file === cited.file;
    const isTrusted = kept && !isUnchecked && (kept.now || (!isThorough && Date.now() - kept.atMs < LOST_FOR_MS));
    if (isTrusted && kept.stamps === stampsOf(cited, kept.now)) return kept.now;
    const now = search(cited);
    if (now !== undefined)
      writeMeta(cache, key, { now, stamps: stampsOf(cited, now), atMs: Date.now() } satisfies CitationCheck);
    return now ?? null;
  }

  function marked(record: CachedRecord): CachedRecord {
    const lost = record.status === "active" ? record.cites.filter((stored) => !locate(stored)) : [];
    return lost.length
      ? { ...record, status: "stale", staleCites: lost.map((stored) => placeText(parseCitation(stored))) }
      : record;
  }

  return { locate, marked };
}
