// Keeps closed databases' connections for their next use, which spares a server from preparing each statement again.

import { stampAt } from "./cache/stamps.ts";
import type { OpenConnection } from "./sqlite.ts";

const MAX_STATEMENTS = 500;

/** Connections that wait for their next use, by path, each with its file's state when it was put aside. */
let idle: Map<string, OpenConnection & { stamp: number | undefined }> | undefined;

/** From now on, a database that is closed is used again, as long as nothing else touches its file. */
export function keepConnections(): void {
  idle ??= new Map();
}

/** libsql holds a closed database's file and memory until all of its statements have been collected. */
export function closeConnection({ connection, statements }: OpenConnection): void {
  statements.clear();
  connection.close();
}

export function closeIdle(path: string): void {
  const kept = idle?.get(path);
  if (kept) closeConnection(kept);
  idle?.delete(path);
}

export function takeIdle(path: string): OpenConnection | undefined {
  const kept = idle?.get(path);
  if (kept && kept.stamp !== stampAt(path)) closeIdle(path);
  const open = idle?.get(path);
  idle?.delete(path);
  return open;
}

export function putAside(path: string, open: OpenConnection): void {
  const stamp = idle && open.statements.size < MAX_STATEMENTS && stampAt(path);
  closeIdle(path);
  if (stamp) idle?.set(path, { ...open, stamp });
  else closeConnection(open);
}
