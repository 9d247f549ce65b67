// So that `why` can tell "forgotten" from "never stored", a forgotten record leaves hashes of its terms, and no text.
import { derivedId } from "../../records/hash.ts";
import { formatDate } from "../../records/times.ts";
import { termsOf } from "../../search/terms.ts";
import type { Subject } from "../../sessions/mentions.ts";
import { type State, topic } from "../../store/state.ts";
import type { Project } from "../project/project.ts";

const forgotten = topic<{ kind: string; hashes: string[] }>("forgotten");

export function noteForgotten(state: State, id: string, kind: string, title: string, atMs: number): void {
  const hashes = termsOf(title.slice(0, 600)).map((term) => derivedId(id + term).slice(-4));
  forgotten.set(state, id, { kind, hashes: hashes.sort() }, atMs);
}

export function findForgotten(
  { zone }: Project,
  state: State,
  text: string,
  subject: Subject,
): { id: string; kind: string; date: string } | undefined {
  const found = forgotten
    .list(state)
    .findLast(
      ({ key, value }) =>
        key === text || subject.shareAmong((term) => value.hashes.includes(derivedId(key + term).slice(-4))),
    );
  return found && { id: found.key, kind: found.value.kind, date: formatDate(found.atMs, zone) };
}
