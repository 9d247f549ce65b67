// Recognises the second run of a hook for one event, where a host is wired in two places.

import { isInSettings } from "../../core/hosts/wired.ts";
import { derivedId } from "../../core/records/hash.ts";
import type { HookTurn } from "./turn.ts";

/** The same event arriving twice within this time is one event. */
const DUPLICATE_MS = 5000;
const MAX_HEARD = 12;
const DIGESTED_CHARS = 2000;

/** A server is given fewer fields than a command, so only those that both have count. */
function digestOf({ event }: HookTurn): string {
  const { folders, transcript, windowTokens, attended, ...shared } = event;
  return derivedId(
    JSON.stringify(shared, (_, value) => (typeof value === "string" ? value.slice(0, DIGESTED_CHARS) : value)),
  );
}

function isInBothSettings({ host, project: { places, caller } }: HookTurn): boolean {
  return (["user", "project"] as const).every((scope) => isInSettings(host, "hooks", places.root, caller.env, scope));
}

/**
 * Notes an event in the session. It is a "copy" if both the plugin and the settings delivered it. A "repeat" came twice
 * from the settings, and may as well be the agent retrying the call.
 */
export function noteEvent(turn: HookTurn): "first" | "copy" | "repeat" {
  const { session, reader, project } = turn;
  const digest = digestOf(turn);
  const isPlugin = project.caller.isPlugin ?? false;
  const recent = session.heard?.filter(({ atMs }) => Math.abs(reader.nowMs - atMs) < DUPLICATE_MS) ?? [];
  const first = recent.find(
    (heard) => heard.digest === digest && (Boolean(heard.isPlugin) !== isPlugin || isInBothSettings(turn)),
  );
  session.heard = first
    ? recent.filter((heard) => heard !== first)
    : [...recent, { digest, atMs: reader.nowMs, isPlugin }].slice(-MAX_HEARD);
  if (!first) return "first";
  return Boolean(first.isPlugin) !== isPlugin ? "copy" : "repeat";
}
