// Decides which of a source's records are copied, and as which files. It uses no clock, so two clones write the same bytes.

import { derivedId } from "../../core/records/hash.ts";
import { idInLink } from "../../core/records/ids.ts";
import { nameOf, stemOf } from "../../core/records/layout.ts";
import { deriveLineage, type Link } from "../../core/records/lineage.ts";
import { type Kind, type ParsedRecord, STATEMENT_KINDS } from "../../core/records/record.ts";
import { cleanTags } from "../../core/records/tags.ts";
import { filesFor, linkForward } from "../import/as-files.ts";

export interface Fork {
  id: string;
  title: string;
  /** The id that the other successor took over. */
  rivalId: string;
}

const COPIED_KINDS: readonly Kind[] = [...STATEMENT_KINDS, "knowledge"];

const idInCopy = (name: string, id: string): string => derivedId(`${name}\n${id}`);

/** A link may give a record's id, the start of its id, or its file's name. */
function withLinksResolved(records: readonly ParsedRecord[]): ParsedRecord[] {
  const byName = new Map(records.map(({ path, id }) => [stemOf(path), id]));
  const resolve = (target: string): string => {
    const id = idInLink(target);
    if (id.length === 10 && !byName.has(target)) return id;
    const named = byName.get(nameOf(target)) ?? byName.get(stemOf(target));
    return named ?? (id ? records.find((each) => each.id.startsWith(id))?.id : undefined) ?? target;
  };
  const resolved = records.map((each) => ({
    ...each,
    supersedes: each.supersedes.map(resolve),
    amends: each.amends.map(resolve),
  }));
  linkForward(resolved);
  return resolved;
}

function liveAmong(records: readonly ParsedRecord[]): ParsedRecord[] {
  const links = records
    .filter(({ kind }) => STATEMENT_KINDS.includes(kind))
    .flatMap(({ id, supersedes }) => supersedes.map((to): Link => ({ from: id, relation: "supersedes", to })));
  const ended = new Set(records.filter(({ status }) => status !== "active").map(({ id }) => id));
  const { lineage } = deriveLineage(links, ended);
  return records.filter(({ id }) => !ended.has(id) && !lineage.get(id)?.supersededBy);
}

/**
 * Each live record's id in the copy. A successor takes the id of the first record in its line, so that an override of
 * that one goes on holding.
 */
function idsInCopy(name: string, all: readonly ParsedRecord[], live: readonly ParsedRecord[]): Map<string, string> {
  const predecessors = new Map(all.map(({ id, supersedes }) => [id, supersedes[0]]));
  const taken = new Set(live.map(({ id }) => id));
  const entries = live.map(({ id }) => {
    let first = id;
    for (let older = predecessors.get(id); older && !taken.has(older); older = predecessors.get(older)) {
      taken.add(older);
      first = older;
    }
    return [id, idInCopy(name, first)] as const;
  });
  return new Map(entries);
}

function firstInLine(all: readonly ParsedRecord[], id: string): string {
  const line = new Set([id]);
  for (const newer of line) line.add(all.find((each) => each.id === newer)?.supersedes[0] ?? newer);
  return [...line].at(-1) ?? id;
}

/**
 * `files` has each file's text by its path in the copy. Where two records supersede the same one, only the older takes
 * over its id, and the other is in `forks`.
 */
export function copyOf(
  name: string,
  records: readonly ParsedRecord[],
  tags: readonly string[],
): { files: Map<string, string>; forks: Fork[] } {
  const all = withLinksResolved(records.filter(({ kind }) => COPIED_KINDS.includes(kind)));
  // Of two successors of one record, the older takes its id.
  const live = liveAmong(all).sort((a, b) => (`${a.created} ${a.id}` < `${b.created} ${b.id}` ? -1 : 1));
  const ids = idsInCopy(name, all, live);
  const wanted = cleanTags(tags);
  const copies = live
    .filter((record) => !tags.length || cleanTags(record.tags).some((tag) => wanted.includes(tag)))
    .map(({ source, ...record }) => ({
      ...record,
      id: ids.get(record.id) ?? record.id,
      supersedes: [],
      amends: record.amends.flatMap((id) => ids.get(id) ?? []),
    }));
  const files = filesFor(copies).sort((a, b) => (a.inner < b.inner ? -1 : 1));
  const forks = live.filter(({ id, supersedes }) => supersedes.length > 0 && ids.get(id) === idInCopy(name, id));
  return {
    files: new Map(files.map(({ inner, text }) => [inner, text])),
    forks: forks.map(({ id, title }) => ({
      id: idInCopy(name, id),
      title,
      rivalId: idInCopy(name, firstInLine(all, id)),
    })),
  };
}
