// The list of supported hosts, and the ways to tell which of them is calling.

import type { Payload } from "../records/loose-json.ts";
import { objectOf } from "../records/loose-json.ts";
import { usageError } from "../records/memory-error.ts";
import type { Writer } from "../records/record.ts";
import { claude } from "./claude/host.ts";
import { cline } from "./cline/host.ts";
import { codex } from "./codex/host.ts";
import { copilot } from "./copilot/host.ts";
import { cursor } from "./cursor/host.ts";
import { gemini } from "./gemini/host.ts";
import type { Env, Host } from "./host.ts";
import { opencode } from "./opencode/host.ts";
import { vscode } from "./vscode.ts";
import { windsurf } from "./windsurf/host.ts";

export const HOSTS: readonly Host[] = [claude, codex, gemini, copilot, opencode, cursor, cline, windsurf];

const SENDERS = [...HOSTS, vscode];

export function hostNamed(name: string): Host {
  const host = HOSTS.find((each) => each.name === name);
  if (host) return host;
  throw usageError(
    `"${name}" is not a host that memslip can wire.`,
    `Choose from: ${HOSTS.map((each) => each.name).join(", ")}.`,
  );
}

/** Finds the host that really sent an input. Some hosts run another's hooks as well as their own. */
export function senderOf(called: Host, payload: Payload, env: Env): Host {
  const borrowers = called === claude ? SENDERS : [vscode].filter(() => called === copilot);
  return borrowers.find((each) => each.borrowed?.(payload, env)) ?? called;
}

export function sessionKey(host: Host, id: string): string {
  return `${host.name}:${id}`;
}

export function sessionIdOf(sessionKey: string): string {
  return sessionKey.slice(sessionKey.indexOf(":") + 1);
}

export function hostOf(sessionKey: string): Host | undefined {
  return SENDERS.find(({ name }) => sessionKey.startsWith(`${name}:`));
}

/** The session that made an MCP call, if the call says. */
export function sessionOfCall(meta: unknown): string | undefined {
  for (const host of HOSTS) {
    const id = host.sessionOfCall?.(objectOf(meta));
    if (id) return sessionKey(host, id);
  }
  return undefined;
}

/** Who is at the other end of a command: a person, unless an agent's shell started it. */
export function whoIsCalling(env: Env): { by: Writer; session?: string | undefined; unsureOf?: string } {
  for (const host of HOSTS) {
    const session = host.sessionOf(env);
    if (session)
      return {
        by: "agent",
        session: session.id && sessionKey(host, session.id),
        ...(!session.id && { unsureOf: host.name }),
      };
  }
  return { by: env.AI_AGENT ? "agent" : "person" };
}

export const LIBRARY_HOST = "library";

export const conversationKey = (id: string): string => `${LIBRARY_HOST}:${id}`;
