// The shape of hook settings that Claude Code, Codex and Gemini CLI share: events, then groups, then hooks.
import { isHookCommand } from "./hook-command.ts";
import { appendItem, removeValue, valueAt } from "./json-edits.ts";
import { listOf, objectOf } from "./payload.ts";

type Keeps = Parameters<typeof removeValue>[2];

function findHook(
  text: string,
  event: string,
): { group: number; hook: number; alone: boolean; command: unknown } | undefined {
  for (const [group, value] of listOf(valueAt(text, ["hooks", event])).entries()) {
    const hooks = listOf(objectOf(value).hooks).map((each) => objectOf(each).command);
    const hook = hooks.findIndex(isHookCommand);
    if (hook >= 0) return { group, hook, alone: hooks.length === 1, command: hooks[hook] };
  }
  return undefined;
}

export function installedCommand(text: string, event: string): string | undefined {
  return findHook(text, event)?.command as string | undefined;
}

/** Adds a group for each event that has no memslip hook yet. `matchers` has "" for events that take none. */
export function addHooks(text: string, matchers: Readonly<Record<string, string>>, hook: object): string {
  return Object.entries(matchers).reduce(
    (result, [event, matcher]) =>
      findHook(result, event)
        ? result
        : appendItem(result, ["hooks", event], { ...(matcher && { matcher }), hooks: [hook] }),
    text,
  );
}

export function removeHooks(text: string, keeps: Keeps): string {
  let result = text;
  for (const event of Object.keys(objectOf(valueAt(text, ["hooks"]))).reverse()) {
    for (let found = findHook(result, event); found; found = findHook(result, event)) {
      result = removeValue(result, ["hooks", event, found.group, ...(found.alone ? [] : ["hooks", found.hook])], keeps);
    }
  }
  return result;
}
