// The CPU time of a real session of median length, with its hooks as processes and through the server.
import { join } from "node:path";
import { hookInputs, loadSessions, replayPlace } from "./replay.mjs";
import { startServer } from "./server.mjs";
import { BIN, cpuMs } from "./speed.mjs";
import { textSource, writeGuards, writeStore } from "./store.mjs";

async function replayed(folder, node, session, isServed) {
  const { root, home, env } = replayPlace(folder);
  const place = { node, cwd: root, env };
  writeStore(root, 1000, textSource());
  writeGuards(root, 30);
  cpuMs([node, BIN, "status"], place);
  const server = isServed ? await startServer(BIN, place) : undefined;
  let [totalMs, hooks] = [0, 0];
  for (const { input } of hookInputs(session, { root, home })) {
    hooks++;
    if (server && input.source !== "startup") await server.hook(input);
    else totalMs += cpuMs([node, BIN, "hook", "claude"], { ...place, input: JSON.stringify(input) });
  }
  totalMs += server?.cpuMs() ?? 0;
  await server?.stop();
  return { hooks, "CPU seconds": Number((totalMs / 1000).toFixed(1)) };
}

export async function sessionCpu(folder, node) {
  const byLength = loadSessions().toSorted((a, b) => a.events.length - b.events.length);
  const session = byLength[byLength.length >> 1];
  return {
    "as processes": await replayed(join(folder, "processes"), node, session, false),
    "through the server, with its start": await replayed(join(folder, "served"), node, session, true),
  };
}
