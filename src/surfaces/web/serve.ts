import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Project } from "../../core/project/project.ts";
import { codeOf, MemoryError, usageError } from "../../core/records/memory-error.ts";
import { readUsage } from "../../features/diagnose/usage.ts";
import { createApp } from "./app.ts";

const USUAL_PORT = 7457;

/** `program` is memslip's command. With no port, it takes the usual one, or any other if that is taken. */
export async function servePage(
  project: Project,
  program: string,
  port?: number,
): Promise<{ url: string; close(): Promise<void> }> {
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65_535))
    throw usageError("--port must be a whole number, up to 65535.", "Leave it out to have one chosen.");
  const token = randomBytes(18).toString("base64url");
  const stopping = new AbortController();
  const app = createApp(project, { path: program, signal: stopping.signal }, token);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const listen = (number: number): Promise<unknown> => once(server.listen(number, "127.0.0.1"), "listening");
  await listen(port ?? USUAL_PORT).catch((error: unknown) => {
    if (port === undefined) return listen(0);
    const reason = codeOf(error) === "EADDRINUSE" ? "is in use" : `cannot be used (${codeOf(error)})`;
    throw new MemoryError("port-unavailable", `Port ${port} ${reason}.`, {
      hint: "Name another, or leave --port out to have one chosen.",
    });
  });
  try {
    // A month of receipts can take a second to read, which is better spent now than on the first click.
    readUsage(project);
  } catch {
    // The view that needs them will say what is wrong.
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      stopping.abort();
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
