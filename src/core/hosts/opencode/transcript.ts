// OpenCode keeps sessions in SQLite, and `opencode export` prints one as JSON. Either way, a message counts as a line.
import { basename, join, resolve } from "node:path";
import {
  listOf,
  numberOf,
  objectOf,
  type Payload,
  parseIfJson,
  stringOf,
  stringsOf,
} from "../../records/loose-json.ts";
import { statIfPresent } from "../../store/files/read-file.ts";
import { ownFolder } from "../../store/home.ts";
import { pathInside } from "../../store/places.ts";
import { faultOf, openDatabase, type SqlValue } from "../../store/sqlite.ts";
import type { Env } from "../host.ts";
import type { Step } from "../steps.ts";
import { toolCall } from "../tool-calls.ts";
import { entriesOf, newestFirst, readJsonObject, resultSteps, type TranscriptFormat } from "../transcript.ts";

const PAGE_ROWS = 50;
const REFUSAL =
  /^(?:Error: )?The user rejected permission to use this specific tool call(?: with the following feedback: ([\s\S]*))?/;

/** A release channel other than the usual ones has a database of its own, and the one in use was written last. */
function databaseOf(env: Env): string {
  const folder = join(ownFolder(env, "XDG_DATA_HOME", ".local/share"), "opencode");
  if (env.OPENCODE_DB) return resolve(folder, env.OPENCODE_DB);
  const [latest] = newestFirst(
    entriesOf(folder).filter((path) => /^opencode[\w.-]*\.db(?:-wal)?$/.test(basename(path))),
  );
  return latest?.replace(/-wal$/, "") ?? join(folder, "opencode.db");
}

export function transcriptAddress(env: Env, session: string): string {
  return `${databaseOf(env)}#${session}`;
}

/** Returns no rows if the database is missing or busy, or has a layout that this code does not know. */
function query<Row>(path: string, sql: string, ...values: SqlValue[]): Row[] {
  if (!statIfPresent(path)) return [];
  try {
    const database = openDatabase(path, 200);
    try {
      return database.all<Row>(sql, ...values);
    } finally {
      database.close();
    }
  } catch (error) {
    if (faultOf(error, path) || String(error).includes("no such column")) return [];
    throw error;
  }
}

function* messagesOf(address: string, from: number): Generator<unknown> {
  const [, path, session] = /^(.*)#(ses[\w-]*)$/.exec(address) ?? [];
  if (!path || !session) return yield* listOf(readJsonObject(address).messages).slice(from);
  const sql = `SELECT data, (SELECT json_group_array(json(data)) FROM (SELECT data FROM part WHERE message_id = message.id ORDER BY id)) parts,
    EXISTS (SELECT 1 FROM message later WHERE later.session_id = ?1 AND later.id > message.id) isPassed
    FROM message WHERE session_id = ?1 ORDER BY id LIMIT ${PAGE_ROWS} OFFSET ?2`;
  for (let offset = from; ; offset += PAGE_ROWS) {
    const rows = query<{ data: string; parts: string; isPassed: number }>(path, sql, session, offset);
    for (const { data, parts, isPassed } of rows) {
      const info = objectOf(parseIfJson(data));
      const isWritten = isPassed || (info.role === "user" ? parts !== "[]" : objectOf(info.time).completed);
      if (!isWritten) return;
      yield { info: { ...info, sessionID: session }, parts: parseIfJson(parts) };
    }
    if (rows.length < PAGE_ROWS) return;
  }
}

const folderOf = ({ info }: Payload): string | undefined => stringOf(objectOf(objectOf(info).path).cwd);

/** Only the agent's messages say where they were written, so a prompt takes the folder of the message after it. */
function* withFolders(messages: Iterable<unknown>): Generator<Payload> {
  let previous: Payload | undefined;
  for (const message of messages) {
    if (previous) yield { ...previous, folder: folderOf(previous) ?? folderOf(objectOf(message)) };
    previous = objectOf(message);
  }
  if (previous) yield { ...previous, folder: folderOf(previous) };
}

/** What the person typed. `opencode run` puts quotation marks around it. */
export function textOfParts(parts: readonly unknown[]): string {
  const typed = parts.map(objectOf).filter(({ type, synthetic }) => type === "text" && !synthetic);
  return stringsOf(...typed.map(({ text }) => text))
    .join("\n")
    .replace(/^"((?:[^"\\]|\\[\s\S])*)"$/, (_, inner: string) => inner.replaceAll('\\"', '"'));
}

function toolSteps({ tool, callID, state }: Payload): Step[] {
  const { input, output, error, status, metadata } = objectOf(state);
  const id = stringOf(callID);
  const failed = status === "error" || numberOf(objectOf(metadata).exit) > 0;
  const result = { type: "result", id, text: stringOf(output ?? error) ?? "", failed } as const;
  return [
    { type: "tool", id, ...toolCall(tool, input) },
    ...(status === "error" ? resultSteps(result, REFUSAL) : [result]),
  ];
}

function messageSteps(info: Payload, parts: readonly Payload[]): Step[] {
  const text = textOfParts(parts);
  if (info.role === "user") {
    const added = stringsOf(...parts.filter(({ synthetic }) => synthetic).map((part) => part.text));
    return [
      ...(text ? [{ type: "person", text } as const] : []),
      ...added.map((each): Step => ({ type: "injected", text: each, isCut: false })),
    ];
  }
  if (info.summary === true) return [{ type: "compaction" }, { type: "summary", text }];
  const { input, cache } = objectOf(info.tokens);
  const tokens = numberOf(input) + numberOf(objectOf(cache).read) + numberOf(objectOf(cache).write);
  return [
    ...(tokens ? [{ type: "usage", tokens } as const] : []),
    ...(text ? [{ type: "agent", text } as const] : []),
    ...parts.filter(({ type }) => type === "tool").flatMap(toolSteps),
  ];
}

export const transcript: TranscriptFormat = {
  recognises: ({ info, parts }) => Boolean(info) && Array.isArray(parts),
  omitsBrief: true,
  source: {
    *lines(address, from) {
      let end = from;
      for (const value of withFolders(messagesOf(address, from))) yield { value, end: ++end };
    },
    extent(address) {
      const [, path, session] = /^(.*\.db)#(.+)$/.exec(address) ?? [];
      const sql = "SELECT count(*) size, coalesce(max(time_updated), 0) mtimeMs FROM message WHERE session_id = ?";
      return path && session ? query<{ size: number; mtimeMs: number }>(path, sql, session)[0] : statIfPresent(address);
    },
  },
  folderOf: ({ folder }) => stringOf(folder),
  stepsOf(line, carry) {
    const info = objectOf(line.info);
    const opening: Step[] = carry.isOpen ? [] : [{ type: "opening", session: stringOf(info.sessionID) }];
    carry.isOpen = true;
    const atMs = numberOf(objectOf(info.time).created) || undefined;
    return [...opening, ...messageSteps(info, listOf(line.parts).map(objectOf))].map((step) => ({ ...step, atMs }));
  },
  find: (folder, env) =>
    query<{ id: string; directory: string }>(
      databaseOf(env),
      "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_updated DESC",
    )
      .filter(({ directory }) => pathInside(folder, directory) !== undefined)
      .map(({ id }) => transcriptAddress(env, id)),
};
