import { clip, oneLine } from "../../records/lines.ts";
import { isObject, objectIn, objectOf, type Payload, parseIfJson } from "../../records/loose-json.ts";
import { isFinished, type TaskStatus } from "../../records/record.ts";
import { cleanTags } from "../../records/tags.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { MAX_TITLE_CHARS, parentPath, scalarList, scalarText } from "../text/entry-text.ts";
import { labelledFields, objectLines, valueAsText } from "../text/json-objects.ts";
import { titleAndBody } from "../text/note-text.ts";
import { priorityNamed, statusNamed } from "../text/tracker-words.ts";
import { dateIn } from "../text/written-dates.ts";

/** The types of Beads' own bookkeeping, and of the orchestrators that build on it. */
const NOT_WORK = ["message", "event", "agent", "role", "rig", "slot", "convoy"];
/** These can hold other work up, but nobody works on them. */
const NEVER_READY = ["gate", "molecule", "merge-request", "milestone"];
const USUAL_STATUS = /^(?:open|in_progress|blocked|closed)$/i;
const GIVEN_UP = /^(?:won.?t ?(?:fix|do)|duplicate|not planned|supersede|replaced|rejected|obsolete|cancel|abandon)/i;
/** What a project's own statuses mean, by the category that it gives them. Any other is not ready. */
const CATEGORIES: Readonly<Record<string, TaskStatus>> = { active: "open", wip: "in-progress", done: "done" };

interface Link {
  type: string;
  target: string;
  metadata: Payload;
}

interface Issue {
  id: string;
  value: Payload;
  line: number;
  type: string;
  links: Link[];
  status: TaskStatus;
  /** Set if its status keeps it from being ready. */
  held: string | undefined;
  kind: Imported["kind"];
  children: Issue[];
}

const isIssue = ({ id, title }: Payload): boolean => Boolean(scalarText(id) && scalarText(title));
const isMemory = ({ _type, value }: Payload): boolean => _type === "memory" && Boolean(scalarText(value));
/** A line of another type, such as the header of an export, is no fault. */
const isKnown = (value: Payload): boolean =>
  isIssue(value) || "_schema" in value || (typeof value._type === "string" && value._type !== "issue");
const targetsOf = ({ links }: Issue, type: string): string[] =>
  links.flatMap((link) => (link.type === type ? link.target : []));

/** Reads `status.custom: "review:wip,parked:frozen"`, whether the key is dotted or nested. */
function categoriesOf({ path, otherFile }: Source): Map<string, string> {
  const settings = otherFile?.(`${parentPath(path)}/config.yaml`) ?? "";
  const list = /^status(?:\.|:[ \t]*\r?\n[ \t]+)custom:(.*)/m.exec(settings)?.[1] ?? "";
  return new Map([...list.matchAll(/([\w-]+):(\w+)/g)].map(([, name = "", category = ""]) => [name, category]));
}

function issueOf(value: Payload, line: number, categories: ReadonlyMap<string, string>): Issue {
  const id = scalarText(value.id);
  const links = (Array.isArray(value.dependencies) ? value.dependencies : []).filter(isObject).map((link) => ({
    type: scalarText(link.type ?? link.dependency_type).toLowerCase() || "blocks",
    target: scalarText(link.depends_on_id ?? link.id),
    metadata: objectOf(parseIfJson(link.metadata)),
  }));
  const written = scalarText(value.status).toLowerCase() || "open";
  const category = categories.get(written);
  const stated = category ? CATEGORIES[category] : statusNamed(written);
  const isGivenUp =
    GIVEN_UP.test(scalarText(value.close_reason)) ||
    links.some(({ type }) => type === "supersedes" || type === "duplicates");
  // An issue that is deferred until a date wakes by itself.
  const isReady = written === "open" || category === "active" || (written === "deferred" && value.defer_until);
  const status = stated === "done" && isGivenUp ? "dropped" : (stated ?? "open");
  return {
    id,
    value,
    line,
    type: scalarText(value.issue_type).toLowerCase(),
    links: links.filter(({ target }) => target !== id),
    status,
    held: status === "open" && !isReady ? written : undefined,
    kind: "task",
    children: [],
  };
}

function kindOf({ value, type, status, held }: Issue): Imported["kind"] {
  const isTemplate = value.is_template === true;
  if (isTemplate || value.ephemeral === true || NOT_WORK.includes(type)) return "knowledge";
  // A decision stays open while it holds, or is closed once it is made.
  if (type === "decision")
    return status === "done" || (status === "open" && (!held || held === "pinned")) ? "decision" : "knowledge";
  if (held === "pinned" || value.pinned === true) return isFinished(status) ? "knowledge" : "fact";
  return "task";
}

/** A merge can leave two lines for one issue. The newer is used, and the older is kept as text. */
function issuesIn(rows: readonly { value: Payload; line: number }[], source: Source): Map<string, Issue> {
  const categories = categoriesOf(source);
  const issues = new Map<string, Issue>();
  const updatedMs = (value?: Payload): number => Date.parse(scalarText(value?.updated_at)) || 0;
  for (const { value, line } of rows) {
    const issue = issueOf(value, line, categories);
    const seen = issues.get(issue.id);
    if (seen)
      source.report(
        "bad-line",
        `Lines ${seen.line} and ${line} are both ${issue.id}; the newer was used.`,
        "Remove one of them.",
      );
    if (updatedMs(value) >= updatedMs(seen?.value)) issues.set(issue.id, { ...issue, kind: kindOf(issue) });
  }
  for (const issue of issues.values())
    for (const parent of targetsOf(issue, "parent-child")) issues.get(parent)?.children.push(issue);

  // The steps of a template are no work either.
  const templates = new Set(
    [...issues.values()].filter(
      ({ value, type }) =>
        value.is_template === true ||
        (["epic", "molecule"].includes(type) && scalarList(value.labels).includes("template")),
    ),
  );
  for (const template of templates) {
    template.kind = "knowledge";
    for (const child of template.children) templates.add(child);
  }
  return issues;
}

/** The issues that must be closed before a link lets its issue start. */
function awaitedBy({ type, target, metadata }: Link, issues: ReadonlyMap<string, Issue>): Issue[] {
  const other = issues.get(target);
  if (!other) return [];
  if (type === "blocks" || type === "conditional-blocks") return [other];
  if (type !== "waits-for") return [];
  // This waits for the other issue's children. While there are none, they are still to come from it.
  const { children } = other;
  const isThrough = metadata.gate === "any-children" && children.some(({ status }) => isFinished(status));
  const waitsForItself = !children.length || String(metadata.also_blocks) === "true";
  return [...(isThrough ? [] : children), ...(waitsForItself ? [other] : [])];
}

function taskFields(issue: Issue, issues: ReadonlyMap<string, Issue>, source: Source): Partial<Imported> {
  const { id, value, type, links, status, held, children } = issue;
  const awaited = [...new Set(links.flatMap((link) => awaitedBy(link, issues)))].filter((other) => other !== issue);
  const isPinned = (other: Issue): boolean => other.held === "pinned";
  const waits = [
    ...awaited.flatMap((other) =>
      other.kind === "task" || isFinished(other.status) || isPinned(other) ? [] : other.id,
    ),
    ...targetsOf(issue, "blocks").filter((target) => target.startsWith("external:")),
  ];
  const hasWork = children.some((child) => !isFinished(child.status));
  const reasons = [
    held,
    NEVER_READY.includes(type) && !hasWork && type,
    waits.length > 0 && `waits for ${waits.join(", ")}`,
  ];
  const parent = targetsOf(issue, "parent-child").find((target) => issues.get(target)?.kind === "task");
  return {
    trackerId: id,
    status,
    priority: held === "deferred" ? "backlog" : priorityNamed(scalarText(value.priority)),
    parent: parent ? { key: parent } : undefined,
    after: awaited.filter(({ kind }) => kind === "task").map((other) => ({ key: other.id })),
    notReady: reasons.find(Boolean) || undefined,
    notBefore: dateIn(scalarText(value.defer_until), source),
    completed: status === "done" ? dateIn(scalarText(value.closed_at), source)?.slice(0, 10) : undefined,
  };
}

function recordOf(issue: Issue, issues: ReadonlyMap<string, Issue>, source: Source): Imported {
  const { id, value, line, kind, status } = issue;
  const { title: written, description, dependencies, _type, content_hash, updated_at, ...others } = value;
  // A copy has these in its own line, where they can change.
  const inLine = kind === "task" && {
    id: undefined,
    ...(USUAL_STATUS.test(scalarText(value.status)) && { status: undefined }),
  };
  const title = clip(scalarText(written), MAX_TITLE_CHARS);
  const parts = [
    title === written ? "" : valueAsText(written),
    valueAsText(description),
    labelledFields({ ...others, ...inLine, dependencies }),
  ];
  // `bd supersede` closes the older issue and links it to the newer. A link that was added by hand goes the other way.
  const older = kind === "decision" && status === "open" ? targetsOf(issue, "supersedes") : [];
  return {
    key: id,
    kind,
    title,
    body: parts.filter(Boolean).join("\n\n"),
    line,
    endLine: line,
    created: dateIn(scalarText(value.created_at), source),
    tags: cleanTags(scalarList(value.labels)),
    supersedes: older.filter((key) => issues.get(key)?.kind === "decision").map((key) => ({ key })),
    ...(kind === "task" && taskFields(issue, issues, source)),
  };
}

/** What `bd remember` saved. */
function memoryOf({ value: { key, value }, line }: { value: Payload; line: number }): Imported {
  const [first = "", ...rest] = valueAsText(value).split("\n");
  const name = scalarText(key);
  return {
    key: `\0memory ${name || oneLine(first)}`,
    kind: "fact",
    ...titleAndBody(first, rest.join("\n").trim()),
    tags: cleanTags([name]),
    line,
    endLine: line,
  };
}

function read(source: Source): Imported[] {
  const rows = objectLines(source, "an issue with an id and a title", isKnown);
  const issues = issuesIn(
    rows.filter(({ value }) => isIssue(value)),
    source,
  );
  return [
    ...[...issues.values()].map((issue) => recordOf(issue, issues, source)),
    ...rows.filter(({ value }) => isMemory(value)).map(memoryOf),
  ];
}

export const beads: Importer = {
  name: "Beads",
  holdsTasks: true,
  // The folder's other files are merge snapshots and journals, which would repeat the issues.
  claims: (path) => (/(?:^|\/)\.beads\/(?:issues|beads|bd)\.jsonl$/i.test(path) ? path : undefined),
  recognises({ path, text }) {
    const isBead = (value?: Payload): boolean =>
      Boolean(value && (isMemory(value) || (isIssue(value) && "issue_type" in value)));
    return /\.jsonl$/i.test(path) && text.split("\n", 5).map(objectIn).some(isBead);
  },
  read,
};
