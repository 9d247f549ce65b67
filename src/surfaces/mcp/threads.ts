// What passes between the server's main thread, which answers hooks, and its other threads.

import { Worker } from "node:worker_threads";
import type { Payload } from "../../core/records/loose-json.ts";
import { realPath } from "../../core/store/places.ts";
import type { Chore } from "../../features/hooks/chores.ts";

export interface ServerOptions {
  folder: string | undefined;
  creates: boolean;
  /** A plugin's server is started in every folder, so it offers nothing outside a project. */
  isPlugin: boolean;
}

export type Job = { server: ServerOptions } | { chore: Chore };

/** `session` is the one whose hook was answered last. `null` says that the client has gone. */
export type ToTools = { message: Payload; session: string | undefined } | null;

export function startThread(job: Job): Worker {
  return new Worker(realPath(process.argv[1] ?? ""), { argv: ["mcp"], execArgv: [], workerData: job });
}
