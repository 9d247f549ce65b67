// The tool that answers a host's hooks, as `memslip hook` does. Each call opens the project afresh.

import { HOSTS, sessionKey } from "../../core/hosts/hosts.ts";
import { type Payload, stringOf } from "../../core/records/loose-json.ts";
import { messageOf } from "../../core/records/memory-error.ts";
import { keepConnections } from "../../core/store/idle-connections.ts";
import { writeTo } from "../../core/store/stdio.ts";
import { runHook } from "../../features/hooks/run-hook.ts";
import { startThread } from "./threads.ts";

interface HookTool {
  /** Returns what a hook's command would print. It never fails. */
  answer(args: Payload, meta: Payload): Promise<string>;
  latestSession(): string | undefined;
}

export function hookTool(): HookTool {
  let queue = Promise.resolve("");
  let latest: string | undefined;

  async function run({ host: name, event: eventName, ...fields }: Payload, meta: Payload): Promise<string> {
    const host = HOSTS.find((each) => each.name === name);
    if (!host?.hookInputOf) throw new Error(`no hook of "${name}" can be answered here`);
    keepConnections();
    const { output, event, chore } = await runHook({
      host,
      eventName: stringOf(eventName),
      input: host.hookInputOf(fields, meta),
      env: process.env,
      cwd: process.cwd(),
      isPlugin: true,
      isServed: true,
    });
    if (event) latest = sessionKey(host, event.session);
    if (chore) startThread({ chore }).on("error", () => undefined);
    return output;
  }

  return {
    answer(args, meta) {
      // Hooks run one at a time. Waiting for a lock blocks this thread, so a second hook would keep the first from releasing it.
      queue = queue
        .then(() => run(args, meta))
        .catch((error: unknown) => {
          writeTo("stderr", `memslip hook: ${messageOf(error)}\n`);
          return "";
        });
      return queue;
    },
    latestSession: () => latest,
  };
}
