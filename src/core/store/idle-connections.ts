// Keeps closed databases' connections for their next use, which spares a server from preparing each statement again.

import { statIfPresent } from "./files/read-file.ts";
import type { OpenConnection } from "./sqlite.ts";

const MAX_STATEMENTS = 500;

/** Connections that wait for their next use, by path, each with its file's state when it was put aside. */
let idle: Map<string, OpenConnection & { stamp: string | undefined }> | undefined;

/** From now on, a database that is closed is used again, as long as nothing else touches its file. */
export function keepConnections(): void {
  idle ??= new Map();
}

function stampOf(path: string): string | undefined {
  const stats = statIfPresent(path);
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

export function closeIdle(path: string): void {
  idle?.get(path)?.connection.close();
  idle?.delete(path);
}

export function takeIdle(path: string): OpenConnection | undefined {
  const kept = idle?.get(path);
  if (kept && kept.stamp !== stampOf(path)) closeIdle(path);
  const open = idle?.get(path);
  idle?.delete(path);
  return open;
}

export function putAside(path: string, open: OpenConnection): void {
  const stamp = idle && open.statements.size < MAX_STATEMENTS && stampOf(path);
  closeIdle(path);
  if (stamp) idle?.set(path, { ...open, stamp });
  else open.connection.close();
}
