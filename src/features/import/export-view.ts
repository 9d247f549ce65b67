import { guardLines } from "../../core/records/guard.ts";
import { oneLine } from "../../core/records/lines.ts";
import { headingOf, scanBlocks } from "../../core/records/markdown.ts";
import { KINDS, type WholeRecord } from "../../core/records/record.ts";

const HEADINGS: Record<(typeof KINDS)[number], string> = {
  context: "Project context",
  rule: "Rules",
  decision: "Decisions",
  fact: "Facts",
  log: "Work log",
  handoff: "Hand-offs",
  task: "Tasks",
  knowledge: "Knowledge",
  chat: "Past chats",
};

/** Lowers a body's headings below the record's own heading, and closes a code fence that the body leaves open. */
function nestBody(body: string): string {
  const lines = body.split("\n");
  const { literal, unclosed } = scanBlocks(lines);
  const lowered = lines.map((line, index) => {
    const heading = literal[index] ? undefined : headingOf(line);
    return heading ? `${"#".repeat(Math.min(6, Math.max(4, heading.level + 2)))} ${heading.text}` : line;
  });
  return [...lowered, ...(unclosed ? [unclosed] : [])].join("\n");
}

function section(record: WholeRecord): string {
  const {
    id,
    status,
    created,
    scope,
    tags,
    paths,
    cites,
    supersededBy,
    amends,
    parent,
    after,
    priority,
    blocker,
    expires,
    source,
    body,
  } = record;
  const lists = {
    tags,
    when: record.when,
    paths,
    cites,
    "superseded by": supersededBy,
    amends,
    after,
    "step of": parent,
    blocker,
    expires,
    from: [record.origin, source].flatMap((each) => each ?? []),
    "not in": record.overriddenIn,
  };
  const details = Object.entries(lists).flatMap(([name, value]) =>
    value?.length ? [`${name}: ${[value].flat().join(", ")}`] : [],
  );
  const about = [
    id,
    status,
    created,
    scope !== "shared" && scope,
    record.pin && "pinned",
    priority !== "normal" && priority,
    ...details,
    ...guardLines(record),
  ].filter(Boolean);
  return `### ${record.title}\n\n${oneLine(about.join(" · "))}\n${body && `\n${nestBody(body)}\n`}`;
}

/** Renders the records as one Markdown document, grouped by kind. */
export function exportView(records: readonly WholeRecord[]): string {
  const parts = KINDS.flatMap((kind) => {
    const sections = records.filter((record) => record.kind === kind).map(section);
    return sections.length ? [`## ${HEADINGS[kind]}\n`, ...sections] : [];
  });
  return ["# Project memory\n", ...parts].join("\n").trimEnd();
}
