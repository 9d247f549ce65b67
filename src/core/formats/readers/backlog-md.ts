import { setField } from "../../records/front-matter.ts";
import { nameOf } from "../../records/layout.ts";
import type { Imported, Importer, Ref, Source } from "../importer.ts";
import {
  fieldValue,
  isEntryPath,
  isIndexOrTemplate,
  parentPath,
  readEntryFile,
  scalarList,
  scalarText,
} from "../text/entry-text.ts";
import { priorityNamed, statusNamed } from "../text/tracker-words.ts";
import { dateIn } from "../text/written-dates.ts";
import { adrFolder } from "./adr-folder.ts";

const PLACE = /^((?:.*\/)?\.?backlog)\/(tasks|completed|drafts|archive|decisions)\//i;
const STATUS_NAMES = {
  open: "To Do",
  "in-progress": "In Progress",
  blocked: "Blocked",
  done: "Done",
  dropped: "Won't Do",
};

function backlogFolderOf(path: string): string | undefined {
  return PLACE.exec(path)?.[2]?.toLowerCase();
}

function isTask(path: string): boolean {
  return (
    isEntryPath(path) &&
    !isIndexOrTemplate(path) &&
    backlogFolderOf(path) !== "decisions" &&
    !/\/archive\/(?:milestones|docs)\//i.test(path)
  );
}

/** `task-007.01`, `TASK-7.1` and `7.1` name one task. */
function idIn(text: string): string | undefined {
  const [, prefix = "", number] = /^([a-z]+-)?(\d+(?:\.\d+)*)/i.exec(text) ?? [];
  return number && `${/^draft/i.test(prefix) ? "draft-" : ""}${number.split(".").map(Number).join(".")}`;
}

function refsTo(written: readonly string[], source: Source): Ref[] {
  if (!written.length) return [];
  const root = PLACE.exec(source.path)?.[1];
  const paths = new Map<string | undefined, string>();
  // An archived task's id is given out again, so a live task with that id is the one that is meant.
  const rank = (path: string): number => {
    if (backlogFolderOf(path) === "archive") return 0;
    return parentPath(path) === parentPath(source.path) ? 2 : 1;
  };
  const tasks = source
    .neighbours()
    .filter((path) => path !== source.path && PLACE.exec(path)?.[1] === root && isTask(path));
  for (const path of tasks.sort().sort((a, b) => rank(a) - rank(b))) paths.set(idIn(nameOf(path)), path);
  return written.flatMap((text) => {
    const path = paths.get(idIn(text) ?? "");
    return path ? [{ path, key: "" }] : [];
  });
}

function read(source: Source): Imported[] {
  const place = backlogFolderOf(source.path);
  if (place === "decisions") return adrFolder.read(source);
  if (!isTask(source.path) || !source.text.trim()) return [];
  const { fields, prose, record } = readEntryFile(source);
  const stated =
    statusNamed(scalarText(fields.status) || (fieldValue(prose, "status")[0] ?? "")) ??
    (place === "completed" ? "done" : "open");
  const status = place === "archive" && stated !== "done" ? "dropped" : stated;
  const above = /^(.+)\.\d+$/.exec(idIn(nameOf(source.path)) ?? "")?.[1];
  return [
    {
      ...record,
      kind: "task",
      created: dateIn(scalarText(fields.created_date ?? fields.created), source),
      status,
      priority: place === "drafts" ? "backlog" : priorityNamed(scalarText(fields.priority)),
      parent: refsTo(scalarList(fields.parent_task_id ?? fields.parent ?? above), source)[0],
      after: refsTo(scalarList(fields.dependencies), source),
      blocker: (status === "blocked" && scalarText(fields.blocker)) || undefined,
      completed: status === "done" ? dateIn(scalarText(fields.completed_date), source)?.slice(0, 10) : undefined,
    },
  ];
}

export const backlogMd: Importer = {
  name: "Backlog.md",
  claims: (path) => (isEntryPath(path) ? PLACE.exec(path)?.[1] : undefined),
  read,
  changeTask({ path, text }, key, change) {
    if (key || !isTask(path)) return undefined;
    const changed = setField(text, "status", STATUS_NAMES[change.status]);
    return setField(changed, "blocker", change.status === "blocked" ? change.reason : undefined);
  },
};
