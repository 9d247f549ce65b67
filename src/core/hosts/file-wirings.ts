// The few shapes that memslip's entries take in hosts' files. Adding one twice changes nothing, and each can be
// removed.

import { listOf, objectOf } from "../records/loose-json.ts";
import { SECOND_HOOK } from "./common-hooks.ts";
import { hookCommand, isHookCommand } from "./hook-command.ts";
import type { FileWiring, Repair, WiringOptions } from "./host.ts";
import { appendItem, EMPTY_JSON, removeValue, setValue, valueAt } from "./json-edits.ts";

type Path = readonly (string | number)[];

/** The file as it was before memslip, and as memslip left it, as far as either is known. */
interface FileHistory {
  before: string;
  after: string | undefined;
  wasThere: (path: Path) => boolean;
}

/** One of memslip's entries in a JSON file. */
export interface JsonEntry {
  add(text: string, options: WiringOptions): string;
  remove(text: string, past: FileHistory): string;
}

/** Hooks are the same whatever the options. */
interface HookEntry extends JsonEntry {
  add(text: string): string;
}

/** Returns an empty list if `path` is undefined, which means that the host has no such file in this scope. */
export function jsonFile(
  path: string | undefined,
  holds: string,
  entries: readonly JsonEntry[],
  repairs: readonly Repair[] = [],
): FileWiring[] {
  const file: Omit<FileWiring, "path"> = {
    holds,
    repairs,
    wire: (original, options) =>
      entries.reduce((text, entry) => entry.add(text, options), original?.trim() ? original : EMPTY_JSON),
    unwire(wired, history) {
      const before = history?.before?.trim() ? history.before : EMPTY_JSON;
      const past = { before, after: history?.after, wasThere: (at: Path) => valueAt(before, at) !== undefined };
      const text = entries.reduceRight((rest, entry) => entry.remove(rest, past), wired);
      const isEmptied = text !== wired && text.trim() === "{}";
      return isEmptied && history?.before === undefined ? undefined : text;
    },
  };
  return path ? [{ path, ...file }] : [];
}

/** A file that belongs wholly to memslip. An existing one is kept, since someone may have adapted it. */
export function ownFile(path: string | undefined, holds: string, content: string, isProgram = false): FileWiring[] {
  const isOurs = (text: string): boolean => text.includes("memslip hook ");
  const wire = (text: string | undefined): string => {
    if (text?.trim() && !isOurs(text)) throw new Error("it belongs to another tool");
    return text?.trim() ? text : content;
  };
  const unwire = (text: string): string | undefined => {
    const isRemovable = isProgram ? text.replaceAll("\r", "") === content : isOurs(text);
    return isRemovable ? undefined : text;
  };
  return path ? [{ path, holds, isProgram, wire, unwire }] : [];
}

/** Where memslip's hook is under an event: alone in its list, or in a group beside others' hooks. */
function findHook(text: string, event: string): Path | undefined {
  const items = listOf(valueAt(text, ["hooks", event])).map(objectOf);
  for (const [index, item] of items.entries()) {
    const commands = item.hooks ? listOf(item.hooks).map((hook) => objectOf(hook).command) : [item.command];
    const at = commands.findIndex(isHookCommand);
    if (at >= 0) return ["hooks", event, index, ...(commands.length > 1 ? ["hooks", at] : [])];
  }
  return undefined;
}

/** Appends one item to each event's list. It goes last because Codex distrusts a hook whose position has changed. */
export function hookItems(items: Readonly<Record<string, object>>): HookEntry {
  return {
    add: (text) =>
      Object.entries(items).reduce(
        (result, [event, item]) => (findHook(result, event) ? result : appendItem(result, ["hooks", event], item)),
        text,
      ),
    remove(text, { wasThere }) {
      let result = text;
      for (const event of Object.keys(objectOf(valueAt(text, ["hooks"]))).reverse()) {
        for (let found = findHook(result, event); found; found = findHook(result, event))
          result = removeValue(result, found, wasThere);
      }
      return result;
    },
  };
}

/** The shape of Claude Code, Codex and Gemini CLI: events, groups, hooks. `matchers` has "" for events that take none. */
export function hookGroups(host: string, matchers: Readonly<Record<string, string>>, fields: object): HookEntry {
  const hooks = [{ type: "command", command: hookCommand(host), ...fields }];
  return hookItems(
    Object.fromEntries(
      Object.entries(matchers).map(([event, matcher]) => [event, { ...(matcher && { matcher }), hooks }]),
    ),
  );
}

/** Another hook after a compaction, since hosts cap each hook's text and not their sum. `hookGroups` removes it too. */
export function secondHook(host: string, fields: object): JsonEntry {
  const command = hookCommand(host, SECOND_HOOK);
  const path = ["hooks", "SessionStart"];
  const group = { matcher: "compact", hooks: [{ type: "command", command, ...fields }] };
  return {
    add: (text) => (text.includes(`memslip hook ${host} ${SECOND_HOOK}`) ? text : appendItem(text, path, group)),
    remove: (text) => text,
  };
}

/** What `init` says where it finds hooks that do not run before shell commands. */
export const SHELL_UNWATCHED = {
  harm: "wired no hook before shell commands, so no guard stops a command",
  result: "Now one runs there.",
} as const;

/** Gives memslip's hook for an event a new matcher, unless someone has changed the one that it was written with. */
export function withMatcher(text: string, event: string, { from, to }: { from: string; to: string }): string {
  const hook = findHook(text, event);
  // A longer path leads into a group that holds other hooks too, whose matcher is not memslip's to change.
  const path = hook?.length === 3 && [...hook, "matcher"];
  return path && valueAt(text, path) === from ? setValue(text, path, to) : text;
}

/** The MCP server, under a key of the file's. */
export function server(key: string, shape: (server: WiringOptions["server"]) => object = (each) => each): JsonEntry {
  const path = [key, "memslip"];
  return {
    add: (text, options) => (valueAt(text, path) ? text : setValue(text, path, shape(options.server))),
    remove: (text, { wasThere }) => (wasThere(path) ? text : removeValue(text, path, wasThere)),
  };
}

/** Returns the `items` that the list at `path` holds now, and did not hold before memslip was set up. */
export function addedItems(text: string, before: string | undefined, path: Path, items: readonly string[]): string[] {
  const now = listOf(valueAt(text, path));
  const theirs = before?.trim() ? listOf(valueAt(before, path)) : [];
  return items.filter((item) => now.includes(item) && !theirs.includes(item));
}

export function addItems(text: string, path: readonly string[], items: readonly string[]): string {
  const present = listOf(valueAt(text, path));
  return items.filter((item) => !present.includes(item)).reduce((result, item) => appendItem(result, path, item), text);
}

/** Removes items from a list, and the list itself if that empties it and it was not there `before`. */
export function removeItems(text: string, before: string | undefined, path: Path, items: readonly string[]): string {
  const wasThere = (at: Path): boolean => Boolean(before?.trim()) && valueAt(before ?? "", at) !== undefined;
  return addedItems(text, before, path, items).reduceRight(
    (result, item) => removeValue(result, [...path, listOf(valueAt(result, path)).indexOf(item)], wasThere),
    text,
  );
}

/** Items of a list, which are there only with the person's consent. */
export function permission(path: readonly string[], items: readonly string[]): JsonEntry {
  return {
    add(text, { allow }) {
      if (allow === undefined) return text;
      return allow ? addItems(text, path, items) : removeItems(text, undefined, path, items);
    },
    remove: (text, { before }) => removeItems(text, before, path, items),
  };
}

/**
 * One of the host's settings. Removal restores the old value only if that is known and nobody has changed the setting
 * since.
 */
export function setting(path: readonly string[], wanted: (options: WiringOptions, now: unknown) => unknown): JsonEntry {
  return {
    add(text, options) {
      const value = wanted(options, valueAt(text, path));
      return value === undefined ? text : setValue(text, path, value);
    },
    remove(text, { before, after }) {
      const old = valueAt(before, path);
      const ours = after && valueAt(after, path);
      if (!after || ours === old || valueAt(text, path) !== ours) return text;
      return old === undefined ? removeValue(text, path) : setValue(text, path, old);
    },
  };
}

/** The hook command that a file holds for an event, or else for any. */
export function installedCommand(text: string, event: string | undefined): string | undefined {
  const quoted = text
    .match(/"(?:[^"\\\n]|\\.)*memslip hook (?:[^"\\\n]|\\.)*"/g)
    ?.map((each): string => JSON.parse(each));
  const commands = text.startsWith("#!") ? [text] : (quoted ?? []);
  return commands.find((command) => command.includes(` ${event} `)) ?? commands[0];
}
