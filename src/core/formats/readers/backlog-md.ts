import { type Fields, readFrontMatter, setField } from "../../records/front-matter.ts";
import { nameOf } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import { MemoryError } from "../../records/memory-error.ts";
import { basesOf } from "../../records/path-match.ts";
import { isFinished, type TaskStatus } from "../../records/record.ts";
import { keepsHolds, type TaskChange } from "../../records/tasks/checklist.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { type Column, columnNamed, columnsOf } from "../text/board-columns.ts";
import {
  fieldValue,
  isEntryPath,
  isIndexOrTemplate,
  parentPath,
  readEntryFile,
  scalarList,
  scalarText,
} from "../text/entry-text.ts";
import { settingsIn } from "../text/note-text.ts";
import { isPutOff, PRIORITY_NAMES, priorityNamed, statusNamed } from "../text/tracker-words.ts";
import { dateIn } from "../text/written-dates.ts";
import { adrFolder } from "./adr-folder.ts";

const FOLDERS = "tasks|completed|drafts|archive|decisions";
const USUAL_PLACE = new RegExp(String.raw`^((?:.*/)?\.?backlog)/(?:${FOLDERS})/`, "i");
const ANY_PLACE = new RegExp(`/(?:${FOLDERS})/`, "i");
const ROOT_CONFIG = "backlog.config.yml";
const WRITTEN_ID = /^([a-z]+-)?(\d+(?:\.\d+)*)/i;
/** For a folder with no settings. */
const USUAL_COLUMNS = columnsOf(["To Do", "In Progress", "Blocked", "Done", "Won't Do"], "To Do");

interface Board {
  folder: string;
  settings: Fields;
}

const inFolder = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** The folder that the settings at the top of a project move the board to. */
function movedFolder(configPath: string, settings: Fields): string | undefined {
  const parts = scalarText(settings.backlog_directory ?? settings.backlogdirectory).split(/[/\\]/);
  const names = parts.filter((part) => part && part !== ".");
  return parts[0] && names.length && !names.includes("..")
    ? inFolder(parentPath(configPath), names.join("/"))
    : undefined;
}

function boardOf({ path, otherFile }: Source): Board | undefined {
  const usual = USUAL_PLACE.exec(path)?.[1];
  for (const above of ANY_PLACE.test(path) ? basesOf(parentPath(path)).toReversed() : []) {
    const configPath = inFolder(above, ROOT_CONFIG);
    const text = otherFile?.(configPath);
    if (text === undefined) continue;
    const settings = settingsIn(text);
    const folder = movedFolder(configPath, settings) ?? (usual && parentPath(usual) === above ? usual : undefined);
    if (folder && path.startsWith(`${folder}/`)) return { folder, settings };
  }
  if (!usual) return undefined;
  const text = otherFile?.(`${usual}/config.yml`) ?? otherFile?.(`${usual}/config.yaml`);
  return { folder: usual, settings: settingsIn(text ?? "") };
}

function columnsOn({ settings }: Board): Column[] {
  const names = scalarList(settings.statuses);
  return names.length ? columnsOf(names, scalarText(settings.default_status)) : USUAL_COLUMNS;
}

/** Which of the board's folders a file lies in. */
function placeOn({ folder }: Board, path: string): string {
  return path.startsWith(`${folder}/`)
    ? (path
        .slice(folder.length + 1)
        .split("/")[0]
        ?.toLowerCase() ?? "")
    : "";
}

function isTask(board: Board, path: string): boolean {
  return (
    isEntryPath(path) &&
    !isIndexOrTemplate(path) &&
    ["tasks", "completed", "drafts", "archive"].includes(placeOn(board, path)) &&
    !/\/archive\/(?:milestones|docs|decisions)\//i.test(path)
  );
}

/** `task-007.01`, `TASK-7.1` and `7.1` name one task. */
function numberIn(text: string): string | undefined {
  const [, prefix = "", number] = WRITTEN_ID.exec(text) ?? [];
  return number && `${/^draft/i.test(prefix) ? "draft-" : ""}${number.split(".").map(Number).join(".")}`;
}

/** The paths of the board's other tasks, by their numbers. Archived ones are left out, since their ids are given out again. */
function otherTasks(board: Board, source: Source): Map<string | undefined, string> {
  const isBeside = (path: string): number => Number(parentPath(path) === parentPath(source.path));
  const paths = source
    .neighbours()
    .filter((path) => path !== source.path && isTask(board, path))
    .filter((path) => isBeside(path) || placeOn(board, path) !== "archive");
  return new Map(paths.sort((a, b) => isBeside(a) - isBeside(b)).map((path) => [numberIn(nameOf(path)), path]));
}

function statusAt(place: string, stated: TaskStatus, blocker: string): TaskStatus {
  if (isFinished(stated)) return stated;
  if (place === "completed") return "done";
  if (place === "archive") return "dropped";
  return blocker ? "blocked" : stated;
}

function read(source: Source): Imported[] {
  const board = boardOf(source);
  if (!board) return [];
  const place = placeOn(board, source.path);
  if (place === "decisions") return adrFolder.read(source);
  if (!isTask(board, source.path) || !source.text.trim()) return [];
  const { fields, prose, record } = readEntryFile(source);
  const columns = columnsOn(board);
  const written = scalarText(fields.status) || (fieldValue(prose, "status")[0] ?? "");
  const stated = columnNamed(columns, written)?.status ?? statusNamed(written);
  const blocker = scalarText(fields.blocker);
  const status = statusAt(place, stated ?? "open", blocker);

  const [idInName] = WRITTEN_ID.exec(nameOf(source.path)) ?? [];
  const above = /^(.+)\.\d+$/.exec(idInName ?? "")?.[1];
  const parents = scalarList(fields.parent_task_id ?? fields.parent ?? above);
  const dependencies = scalarList(fields.dependencies);
  const others = parents.length || dependencies.length ? otherTasks(board, source) : undefined;
  const pathOf = (id: string): string | undefined => others?.get(numberIn(id) ?? "");
  const refsTo = (ids: readonly string[]) => ids.flatMap((id) => pathOf(id) ?? []).map((path) => ({ path, key: "" }));
  const unknown = dependencies.filter((id) => !pathOf(id));
  const ordinal = Number.parseFloat(scalarText(fields.ordinal));
  const reasons = [
    place === "drafts" && "draft",
    isPutOff(written) && written.toLowerCase(),
    written && !stated && Object.keys(board.settings).length > 0 && `the board has no column ${written}`,
    unknown.length > 0 && `it depends on ${unknown.join(", ")}, which is archived or missing`,
  ];
  return [
    {
      ...record,
      kind: "task",
      trackerId: scalarText(fields.id) || idInName,
      created: dateIn(scalarText(fields.created_date ?? fields.created), source),
      status,
      priority: place === "drafts" ? "backlog" : priorityNamed(scalarText(fields.priority)),
      ordinal: Number.isFinite(ordinal) ? ordinal : undefined,
      parent: refsTo(parents)[0],
      after: refsTo(dependencies),
      notReady: reasons.find(Boolean) || undefined,
      blocker: (status === "blocked" && blocker) || undefined,
      completed: status === "done" ? dateIn(scalarText(fields.completed_date), source)?.slice(0, 10) : undefined,
    },
  ];
}

/** Only a status that the board has is written. Where it has no column for blocked or dropped work, the task keeps its own. */
function withStatus(board: Board, { path, text }: Source, change: TaskChange): string {
  if (placeOn(board, path) === "drafts" && change.status !== "dropped")
    throw new MemoryError("linked", `${path} is a draft, and Backlog.md gives it a new id when it becomes a task.`, {
      hint: `Promote it first: backlog draft promote ${WRITTEN_ID.exec(nameOf(path))?.[0] ?? "ID"}`,
    });
  const columns = columnsOn(board).filter(({ name }) => !isPutOff(name));
  const fitting = columns.filter(({ status }) => status === change.status);
  const column = change.status === "done" ? fitting.at(-1) : fitting[0];
  if (!column && change.status !== "blocked" && change.status !== "dropped")
    throw new MemoryError("linked", `The board has no column for work that is ${change.status.replace("-", " ")}.`, {
      hint: `Add one to "statuses" in Backlog.md's settings. It has ${columns.map(({ name }) => name).join(", ")}.`,
    });
  const { fields } = readFrontMatter(splitLines(text), () => {});
  const wasFinished = isFinished(columnNamed(columns, scalarText(fields.status))?.status ?? "");
  const name = (column ?? (wasFinished ? columns[0] : undefined))?.name;
  const moved = name ? setField(text, "status", name) : text;
  if (keepsHolds(statusAt(placeOn(board, path), wasFinished ? "done" : "open", ""), change.status)) return moved;
  const blocker = change.status === "blocked" ? change.reason || (column ? undefined : "no reason given") : undefined;
  return setField(moved, "blocker", blocker);
}

export const backlogMd: Importer = {
  name: "Backlog.md",
  holdsTasks: true,
  claims: (path) => (isEntryPath(path) ? USUAL_PLACE.exec(path)?.[1] : undefined),
  leadsTo(path, readText) {
    const folder = nameOf(path) === ROOT_CONFIG ? movedFolder(path, settingsIn(readText())) : undefined;
    return folder ? [folder] : [];
  },
  recognises: (source) => isEntryPath(source.path) && boardOf(source) !== undefined,
  read,
  changeTask(source, key, change) {
    const board = boardOf(source);
    return board && !key && isTask(board, source.path) ? withStatus(board, source, change) : undefined;
  },
  changePriority(source, key, priority) {
    const board = boardOf(source);
    const isOwn = board && !key && isTask(board, source.path);
    return isOwn ? setField(source.text, "priority", PRIORITY_NAMES[priority]) : undefined;
  },
  moveTask(source, { status }) {
    const board = boardOf(source);
    if (!board) return undefined;
    const place = placeOn(board, source.path);
    const movedTo = (folder: string): string => `${board.folder}/${folder}/${nameOf(source.path)}`;
    if (place === "archive" || place === "completed")
      return isFinished(status) ? undefined : movedTo(/\/drafts\/[^/]+$/i.test(source.path) ? "drafts" : "tasks");
    const hasColumn = columnsOn(board).some((column) => column.status === "dropped");
    return status === "dropped" && !hasColumn ? movedTo(`archive/${place}`) : undefined;
  },
};
