import { usageError } from "../memory-error.ts";
import type { Writer } from "../records/record.ts";
import { claude } from "./claude/host.ts";
import type { Env, Host } from "./host.ts";

export const HOSTS: readonly Host[] = [claude];

export function hostNamed(name: string): Host {
  const host = HOSTS.find((each) => each.name === name);
  if (host) return host;
  throw usageError(
    `"${name}" is not a host that memslip can wire.`,
    `Choose from: ${HOSTS.map((each) => each.name).join(", ")}.`,
  );
}

export function sessionKey(host: Host, id: string): string {
  return `${host.name}:${id}`;
}

/** Who is at the other end of a command: a person, unless an agent's shell started it. */
export function whoIsCalling(env: Env): { by: Writer; session?: string | undefined } {
  for (const host of HOSTS) {
    const session = host.sessionOf(env);
    if (session) return { by: "agent", session: session.id && sessionKey(host, session.id) };
  }
  return { by: env.AI_AGENT ? "agent" : "person" };
}
