import { callingSession } from "../../core/project/calling-session.ts";
import { parseInput } from "../../core/project/input.ts";
import { creationTime, newFile, withFolding } from "../../core/project/new-file.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { write } from "../../core/project/write.ts";
import { type Action, commandOf } from "../../core/records/action.ts";
import { setField } from "../../core/records/front-matter.ts";
import { usageError } from "../../core/records/memory-error.ts";
import {
  HANDOFF_SECTIONS,
  mergeSections,
  readSections,
  renderSections,
  replaceSections,
} from "../../core/records/sections.ts";
import { foldedId, trackerIdsIn } from "../../core/records/tasks/tracker-ids.ts";
import type { Hint, Written } from "../../core/records/written.ts";
import { isIdentical, normalised } from "../../core/text/compare.ts";
import type { HandoffInput } from "./api.ts";
import { HANDOFF_INPUT } from "./input.ts";
import { labelFields } from "./labels.ts";
import { REPEATED } from "./repeats.ts";

/** The tasks that a hand-off is about: those in progress, and those that its text names by id or title. */
function tasksOf({ select, nowMs }: Reader, text: string): string[] {
  const said = normalised(text);
  const trackerIds = trackerIdsIn(text);
  return select({ kinds: ["task"], scope: "shared", liveAtMs: nowMs, order: "written", withoutBody: true })
    .filter(
      ({ id, title, status, trackerId = "" }) =>
        status === "in-progress" ||
        trackerIds.includes(foldedId(trackerId)) ||
        said.includes(id) ||
        (title.length > 10 && said.includes(normalised(title))),
    )
    .map(({ id }) => id)
    .slice(0, 20);
}

/** Some models fill every field that they do not mean with an empty text, so a writer is told what that cleared. */
function clearedHints(oldBody: string, sections: Readonly<Record<string, string | undefined>>): Hint[] {
  const old: Readonly<Record<string, string | undefined>> = readSections(oldBody, HANDOFF_SECTIONS);
  const cleared = Object.entries(HANDOFF_SECTIONS)
    .filter(([name]) => old[name] && sections[name] === "")
    .map(([, heading]) => heading);
  return cleared.length ? [{ code: "cleared", message: `Cleared: ${cleared.join(", ")}.` }] : [];
}

export function handoff(project: Project, input: HandoffInput): Promise<Written> {
  return write(project, parseInput("handoff", HANDOFF_INPUT, input), (clean, reader) => {
    const sections = mergeSections(HANDOFF_SECTIONS, clean.text ?? "", "now", clean);
    const body = renderSections(HANDOFF_SECTIONS, sections);
    const labels = labelFields(project, clean);
    const session = project.withState((state) => callingSession(project, state));
    const branch = project.branch();
    const author = project.author();
    const mine = { kinds: ["handoff"], scope: "shared", liveAtMs: reader.nowMs, branch, author, limit: 1 } as const;
    const [own] = session ? reader.select({ ...mine, session }) : [];
    // An empty value clears a section of the session's hand-off, but cannot start one.
    if (!Object.values(sections).some((text) => (own ? text !== undefined : text))) {
      const action: Action = { operation: "handoff", input: { now: "What is under way", next: "What to do first" } };
      throw usageError("A hand-off needs at least one section.", `Try: ${commandOf(action)}`, {
        plain: "Say where the work stands.",
        action,
      });
    }

    if (own) {
      const tasks = tasksOf(reader, replaceSections(own.body, HANDOFF_SECTIONS, sections));
      const added = Object.entries(labels).filter(([, values]) => values.length);
      // `created` dates the notes, so the session that wrote last is the one that is resumed.
      const fields = [...added, ["created", creationTime(project, reader)], ["tasks", tasks]] as const;
      const apply = (file: string): string =>
        fields.reduce(
          (text, [key, value]) => setField(text, key, value),
          replaceSections(file, HANDOFF_SECTIONS, sections),
        );
      return { id: own.id, changes: [{ edit: own.path, apply }], hints: clearedHints(own.body, sections) };
    }
    const [latest] = reader.select(mine);
    if (latest && isIdentical(latest.body, body)) return { id: latest.id, changes: [], hints: [REPEATED] };
    const title = branch ? `Hand-off on ${branch}` : "Hand-off";
    const fields = { branch, author, session, tasks: tasksOf(reader, body), ...labels };
    const { id, change } = newFile(project, reader, { kind: "handoff", title, body, fields });
    return { id, changes: withFolding(project, change) };
  });
}
