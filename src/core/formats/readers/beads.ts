import { clip } from "../../records/lines.ts";
import { isObject, objectIn, type Payload } from "../../records/loose-json.ts";
import { cleanTags } from "../../records/tags.ts";
import type { Imported, Importer, Ref, Source } from "../importer.ts";
import { MAX_TITLE_CHARS, scalarList, scalarText } from "../text/entry-text.ts";
import { labelledFields, objectLines, valueAsText } from "../text/json-objects.ts";
import { priorityNamed, statusNamed } from "../text/tracker-words.ts";
import { dateIn } from "../text/written-dates.ts";

function isIssue({ id, title }: Payload): boolean {
  return Boolean(scalarText(id) && scalarText(title));
}

function read(source: Source): Imported[] {
  const rows = objectLines(source, "an issue with an id and a title", isIssue);
  // A merge can leave two lines for one issue. The newer is used, and the older is kept as text.
  const latest = new Map<string, (typeof rows)[number]>();
  const updatedMs = (value?: Payload): number => Date.parse(scalarText(value?.updated_at)) || 0;
  for (const row of rows) {
    const id = scalarText(row.value.id);
    const seen = latest.get(id);
    if (seen)
      source.report(
        "bad-line",
        `Lines ${seen.line} and ${row.line} are both ${id}; the newer was used.`,
        "Remove one of them.",
      );
    if (updatedMs(row.value) >= updatedMs(seen?.value)) latest.set(id, row);
  }
  return [...latest].map(([key, { value, line }]): Imported => {
    const { title: written, description, dependencies, ...others } = value;
    const links = (Array.isArray(dependencies) ? dependencies : []).filter(isObject);
    const linked = (type: string): Ref[] =>
      links
        .filter((link) => (scalarText(link.type ?? link.dependency_type) || "blocks") === type)
        .map((link) => ({ key: scalarText(link.depends_on_id ?? link.id) }))
        .filter((ref) => ref.key !== key && latest.has(ref.key));
    const title = clip(scalarText(written), MAX_TITLE_CHARS);
    const status = statusNamed(scalarText(value.status)) ?? "open";
    const isDropped =
      status === "done" && /^(?:won.?t ?(?:fix|do)|duplicate|not planned)/i.test(scalarText(value.close_reason));
    const parts = [
      title === written ? "" : valueAsText(written),
      valueAsText(description),
      labelledFields({ ...others, dependencies }),
    ];
    return {
      key,
      kind: "task",
      title,
      body: parts.filter(Boolean).join("\n\n"),
      line,
      endLine: line,
      created: dateIn(scalarText(value.created_at), source),
      tags: cleanTags(scalarList(value.labels)),
      status: isDropped ? "dropped" : status,
      priority: value.status === "deferred" ? "backlog" : priorityNamed(scalarText(value.priority)),
      parent: linked("parent-child")[0],
      after: linked("blocks"),
      completed: status === "done" ? dateIn(scalarText(value.closed_at), source)?.slice(0, 10) : undefined,
    };
  });
}

export const beads: Importer = {
  name: "Beads",
  // The folder's other files are merge snapshots and journals, which would repeat the issues.
  claims: (path) => (/(?:^|\/)\.beads\/(?:issues|beads|bd)\.jsonl$/i.test(path) ? path : undefined),
  recognises({ path, text }) {
    const isBead = (value?: Payload): boolean => Boolean(value && isIssue(value) && "issue_type" in value);
    return /\.jsonl$/i.test(path) && text.split("\n", 5).map(objectIn).some(isBead);
  },
  read,
};
