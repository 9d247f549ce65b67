// The few shapes that memslip's entries take in hosts' files. Adding one twice changes nothing, and each can be
// removed.

import type { Payload } from "../records/loose-json.ts";
import { listOf, objectOf } from "../records/loose-json.ts";
import { SECOND_HOOK } from "./common-hooks.ts";
import { hasOldCommand, isHookCommand, isUnadapted } from "./hook-command.ts";
import type { FileWiring, Repair, WiringOptions } from "./host.ts";
import { appendItem, EMPTY_JSON, removeValue, setValue, valueAt } from "./json-edits.ts";
import { hookGroup } from "./plugin.ts";

export const OLD_PROGRAM = "node_modules/memslip/dist/bin/memslip.cjs";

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

interface HookEntry extends JsonEntry {
  write(text: string): string;
}

const NO_HISTORY: FileHistory = { before: EMPTY_JSON, after: undefined, wasThere: () => false };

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
    wire(original, options) {
      const wired = entries.reduce((text, entry) => entry.add(text, options), original?.trim() ? original : EMPTY_JSON);
      return wired === EMPTY_JSON && !original?.trim() ? original : wired;
    },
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
  const wire: FileWiring["wire"] = (text, { hasPlugin }) => {
    if (hasPlugin) return text && unwire(text);
    if (text?.trim() && !isOurs(text)) throw new Error("it belongs to another tool");
    return text?.trim() ? text : content;
  };
  const unwire = (text: string): string | undefined => {
    const isRemovable = isProgram ? text.replaceAll("\r", "") === content : isOurs(text);
    return isRemovable ? undefined : text;
  };
  return path ? [{ path, holds, isProgram, wire, unwire }] : [];
}

/** The path of each of memslip's hooks under an event, and of the group that holds it. Without groups the two are one. */
function hooksUnder(text: string, event: Path): { group: Path; hook: Path; isAlone: boolean }[] {
  return listOf(valueAt(text, event)).flatMap((item, index) => {
    const group = [...event, index];
    const { hooks, command } = objectOf(item);
    const commands = hooks ? listOf(hooks).map((hook) => objectOf(hook).command) : [command];
    const isAlone = commands.length === 1;
    return commands.flatMap((each, at) =>
      isHookCommand(each) ? { group, hook: hooks ? [...group, "hooks", at] : group, isAlone } : [],
    );
  });
}

const commandOf = (hook: unknown): string => String(objectOf(hook).command);
const isSecond = (hook: unknown): boolean => commandOf(hook).includes(` ${SECOND_HOOK}`);

/** Adds one item, or brings the one that is there up to date. What a person has changed in it stays. */
function withHook(text: string, event: readonly string[], item: Payload, oldMatchers: readonly string[]): string {
  const hook = objectOf(listOf(item.hooks)[0] ?? item);
  const found = hooksUnder(text, event).find((each) => isSecond(valueAt(text, each.hook)) === isSecond(hook));
  // It goes last because Codex distrusts a hook whose position has changed.
  if (!found) return appendItem(text, event, item);
  if (!isUnadapted(commandOf(valueAt(text, found.hook)))) return text;
  const commands = Object.entries(hook).filter(([field]) => field.startsWith("command"));
  const renewed = commands.reduce((result, [field, value]) => setValue(result, [...found.hook, field], value), text);
  const matcher = [...found.group, "matcher"];
  const isOld = found.isAlone && oldMatchers.includes(String(valueAt(text, matcher)));
  return isOld && item.matcher ? setValue(renewed, matcher, item.matcher) : renewed;
}

/** A file's hooks, as an event and an item each. `oldMatchers` are those that version 0.1.0 wrote. */
export function hookItems(
  items: readonly (readonly [event: string, item: object])[],
  oldMatchers: readonly string[],
  under: readonly string[] = ["hooks"],
): HookEntry {
  const remove: JsonEntry["remove"] = (text, { wasThere }) =>
    Object.keys(objectOf(valueAt(text, under))).reduceRight(
      (result, event) =>
        hooksUnder(result, [...under, event]).reduceRight(
          (rest, { group, hook, isAlone }) => removeValue(rest, isAlone ? group : hook, wasThere),
          result,
        ),
      text,
    );
  const write = (text: string): string =>
    items.reduce((result, [event, item]) => withHook(result, [...under, event], objectOf(item), oldMatchers), text);
  return { add: (text, { hasPlugin }) => (hasPlugin ? remove(text, NO_HISTORY) : write(text)), write, remove };
}

/** The shape of Claude Code, Codex and Gemini CLI: events, groups, hooks. `matchers` has "" for events that take none. */
export function hookGroups(matchers: Readonly<Record<string, string>>, hook: object): [string, object][] {
  return Object.entries(matchers).map(([event, matcher]) => [event, hookGroup(matcher, hook)]);
}

export const OLD_HOOKS =
  "wrote a hook command that is hard to review, and no hook before shell commands, so no guard stops one";

/** Rewrites the hooks of version 0.1.0. `afterwards` says what the host then asks of each person. */
export function renewHooks(write: (text: string) => string, afterwards = ""): Repair {
  return {
    harm: OLD_HOOKS,
    result: `The hooks are now as a new set-up writes them.${afterwards && ` ${afterwards}`}`,
    apply: (text) => (hasOldCommand(text) ? write(text) : text),
  };
}

/** The MCP server, under a key of the file's. */
export function server(key: string, shape: (server: WiringOptions["server"]) => object = (each) => each): JsonEntry {
  const path = [key, "memslip"];
  return {
    add(text, options) {
      const present = JSON.stringify(valueAt(text, path));
      if (options.hasPlugin) return removeValue(text, path);
      // Version 0.1.0 named a project's own install by a path that held only at its top.
      const isOld = present?.includes(OLD_PROGRAM);
      return present && !isOld
        ? text
        : setValue(
            removeValue(text, path, () => true),
            path,
            shape(options.server),
          );
    },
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
    .match(/"(?:[^"\\\n]|\\.)*memslip(?:\.cmd)? hook (?:[^"\\\n]|\\.)*"/g)
    ?.map((each): string => JSON.parse(each));
  const all = text.startsWith("#!") ? [text] : (quoted ?? []);
  const forWindows = all.filter((command) => /\.cmd /.test(command) && !hasOldCommand(command));
  const commands =
    process.platform === "win32" && forWindows.length ? forWindows : all.filter((each) => !forWindows.includes(each));
  return commands.find((command) => command.includes(` ${event} `)) ?? commands[0];
}
