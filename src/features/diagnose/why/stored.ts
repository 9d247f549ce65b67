// The first question: was it stored, and does it still hold?
import { type Action, placeholder } from "../../../core/records/action.ts";
import { clip, plural, shellWord } from "../../../core/records/lines.ts";
import { isLive, type MemoryRecord } from "../../../core/records/record.ts";
import { byRunning, saveAsRule, scopeInput } from "./fixes.ts";
import { type Judgement, judgement, named, type Observations } from "./judgement.ts";

/** The action that makes a retired record hold again, in place of what replaced it. */
function restoring({ kind, title, scope, supersededBy }: MemoryRecord): Action {
  const operations: Partial<Record<typeof kind, Action["operation"]>> = { decision: "decide", rule: "rule" };
  const operation = operations[kind] ?? "remember";
  const why = kind === "decision" ? placeholder("TEXT") : undefined;
  return { operation, input: { text: title, why, ...scopeInput(scope), supersedes: supersededBy?.slice(0, 1) } };
}

export function retired(observed: Observations): Judgement | undefined {
  const { record, forgotten, sentEarlier } = observed;
  if (!record && forgotten) {
    const evidence = `${forgotten.kind} ${forgotten.id} said this, and was forgotten on ${forgotten.date}.`;
    return judgement("retired", [evidence], saveAsRule(observed));
  }
  if (sentEarlier) {
    const { id, title } = sentEarlier;
    const since = title ? `has since been reworded to "${clip(title, 100)}"` : "has since been removed";
    return judgement(
      "retired",
      [`${id} said this when memslip sent it in this session, and ${since}.`],
      saveAsRule(observed),
    );
  }
  if (!record || isLive(record.status)) return undefined;
  if (record.kind === "task") {
    const reopen = byRunning({ operation: "task.reopen", input: { task: record.id } }, "Reopen the task.");
    return judgement("retired", [`${named(record)}, is ${record.status}.`], reopen);
  }
  if (record.status === "unreviewed")
    return judgement(
      "other-branch",
      [`${named(record)}, is another author's, and is not in force until it has been merged.`],
      byRunning({ operation: "diff", input: {} }, "Review what this branch does to memory."),
    );
  if (record.kind === "log") {
    const read = byRunning({ operation: "show", input: { id: record.supersededBy?.[0] ?? record.id } }, "Read it.");
    return judgement("retired", [`${named(record)}, was corrected by a later log.`], read);
  }
  const fix = byRunning(restoring(record), "Save it again.");
  if (record.status === "expired")
    return judgement("retired", [`${named(record)}, expired on ${record.expires}.`], fix);
  const successors = record.supersededBy?.join(", ");
  const by = successors ? ` by ${successors}, "${clip(observed.successor ?? "", 100)}"` : "";
  return judgement("retired", [`${named(record)}, was superseded${by}.`, "The fix below reverses that."], fix);
}

function whereSaid({ instruction, inEarlierChat }: Observations): string | undefined {
  if (instruction) {
    const lapse = instruction.isLapsed ? " Unsaved words are shown to three later sessions only." : "";
    return `you said this on ${instruction.date}, and nobody saved it.${lapse}`;
  }
  if (!inEarlierChat) return undefined;
  const { id, date } = inEarlierChat;
  return `it came up in chat ${id}${date ? ` on ${date}` : ""}, and nobody saved it.`;
}

export function notStored(observed: Observations): Judgement {
  const { onOtherBranch, inEarlierSession, nearest, similar, history } = observed;
  if (onOtherBranch) {
    const { ref, path, topPath } = onOtherBranch;
    return judgement("other-branch", [`${path} says this on ${ref}, which has not been merged here.`], {
      fix: `git checkout ${shellWord(ref)} -- :/${shellWord(topPath)}`,
      plain: `Merge ${ref}, or bring that one file over from it with git.`,
    });
  }
  const said = whereSaid(observed);
  const inSession = history ? `, nor does any of this session's ${plural(history.meter.messages, "message")}` : "";
  const evidence = [
    said ?? `no record or instruction file says this${inSession}.`,
    inEarlierSession &&
      `You did say it in the earlier session ${inEarlierSession.id}, and a new session starts with nothing.`,
    similar && `The nearest record is ${named(similar)}, which says something else. If that is it, ask by its id.`,
    nearest &&
      `The nearest is message ${nearest.message}: "${clip(nearest.text, 120)}". If that is it, ask in those words.`,
    !(said || inEarlierSession || similar || nearest) &&
      "Only words are compared, so try those that were used at the time.",
  ];
  return judgement("never-stored", evidence, saveAsRule(observed));
}
