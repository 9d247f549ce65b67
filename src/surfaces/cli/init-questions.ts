import { cancel, confirm, intro, isCancel, log, multiselect, select, text } from "@clack/prompts";
import type { Host } from "../../core/hosts/host.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import { MemoryError, messageOf } from "../../core/records/memory-error.ts";
import { checkTimezone, type InitOptions } from "../../features/setup/init.ts";

async function answer<Value>(question: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const value = await question;
  if (!isCancel(value)) return value as Exclude<Value, symbol>;
  cancel("Nothing was changed.");
  throw new MemoryError("cancelled", "Set-up was cancelled.", { hint: "`memslip init --yes` takes the defaults." });
}

function timezoneFault(name: string | undefined): string | undefined {
  try {
    if (name) checkTimezone(name);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Asks for whatever no flag has settled. */
export async function askInit(
  given: Partial<InitOptions>,
  defaults: { detected: Host[]; timezone: string },
): Promise<InitOptions> {
  intro("memslip");
  const options = HOSTS.map(({ name, title }) => ({ value: name, label: title }));
  if (!given.hosts && defaults.detected.length)
    log.info(`Found ${defaults.detected.map(({ title }) => title).join(", ")}.`);
  const hosts =
    given.hosts ??
    (defaults.detected.length
      ? defaults.detected.map(({ name }) => name)
      : await answer(
          multiselect({
            message: "Which agents do you use?",
            options,
            initialValues: options.slice(0, 1).map(({ value }) => value),
          }),
        ));
  const timezone =
    given.timezone ??
    (await answer(
      text({
        message: "Which timezone should records be dated in?",
        placeholder: defaults.timezone,
        defaultValue: defaults.timezone,
        validate: timezoneFault,
      }),
    ));
  const builtinMemory =
    given.builtinMemory ??
    (await answer(
      select<boolean | undefined>({
        message: "Should the agent's built-in memory stay on?",
        options: [
          { value: undefined, label: "Leave it as it is" },
          { value: false, label: "Turn it off", hint: "memslip is then the only memory" },
        ],
      }),
    ));
  // Answering no becomes `undefined` rather than false, so that it does not revoke what a teammate granted.
  const allow =
    given.allow ??
    (await answer(
      confirm({
        message: "Let the agent read memory and add to it without asking each time? This goes in the agent's settings.",
      }),
    ).then((isAllowed) => isAllowed || undefined));
  return { hosts, timezone, lookBack: given.lookBack, builtinMemory, allow };
}

export async function askImport(found: string): Promise<boolean> {
  return (await confirm({ message: `${found} Import it? Your files are not changed.` })) === true;
}

export async function askLearn(): Promise<boolean> {
  const message = "This project has past sessions. See what you keep repeating in them? Nothing is sent or saved.";
  return (await confirm({ message })) === true;
}
