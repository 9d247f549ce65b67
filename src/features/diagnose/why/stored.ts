import { clip, plural, shellWord } from "../../../core/records/lines.ts";
import { isLive } from "../../../core/records/record.ts";
import { type Facts, type Finding, finding, named, saveAsRule, scopeFlag } from "./finding.ts";

export function retired(facts: Facts): Finding | undefined {
  const { record, forgotten } = facts;
  if (!record && forgotten)
    return finding(
      "retired",
      [`${forgotten.kind} ${forgotten.id} said this, and was forgotten on ${forgotten.date}.`],
      saveAsRule(facts, facts.text),
    );
  if (!record || isLive(record.status)) return undefined;
  const [successor] = record.supersededBy ?? [];
  if (record.status === "expired")
    return finding(
      "retired",
      [`${named(record)}, expired on ${record.expires}.`],
      `memslip remember ${shellWord(record.title)}${scopeFlag(record.scope)}`,
    );
  if (record.kind === "task")
    return finding("retired", [`${named(record)}, is ${record.status}.`], `memslip task start ${record.id}`);
  const command = { decision: `decide ${shellWord(record.title)} --why TEXT`, rule: `rule ${shellWord(record.title)}` }[
    record.kind as string
  ];
  return finding(
    "retired",
    [
      `${named(record)}, was superseded${successor ? ` by ${record.supersededBy?.join(", ")}, "${clip(facts.successor ?? "", 100)}"` : ""}.`,
      "The fix below reverses that.",
    ],
    `memslip ${command ?? `remember ${shellWord(record.title)}`}${scopeFlag(record.scope)}${successor ? ` --supersedes ${successor}` : ""}`,
  );
}

export function notStored(facts: Facts): Finding {
  const { onOtherBranch, instruction, inEarlierChat, inEarlierSession, nearest, history, text } = facts;
  if (onOtherBranch) {
    const { ref, path } = onOtherBranch;
    return finding(
      "other-branch",
      [`${path} says this on ${ref}, which has not been merged here.`],
      `git checkout ${shellWord(ref)} -- ${shellWord(path)}`,
    );
  }
  const said = instruction
    ? `you said this on ${instruction.date}, and nobody saved it${instruction.isLapsed ? ". Unsaved words are shown to three later sessions only" : ""}.`
    : inEarlierChat &&
      `it came up in chat ${inEarlierChat.id}${inEarlierChat.date ? ` on ${inEarlierChat.date}` : ""}, and nobody saved it.`;
  const nowhere = `no record or instruction file says this${history ? `, nor does any of this session's ${plural(history.meter.messages, "message")}` : ""}.`;
  return finding(
    "never-stored",
    [
      said ?? nowhere,
      inEarlierSession &&
        `You did say it in the earlier session ${inEarlierSession}, and a new session starts with nothing.`,
      nearest
        ? `The nearest is message ${nearest.message}: "${clip(nearest.text, 120)}". If that is it, ask in those words.`
        : !said && !inEarlierSession && "Only words are compared, so try those that were used at the time.",
    ],
    saveAsRule(facts, instruction?.text ?? text),
  );
}
