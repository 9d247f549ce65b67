import { conversationKey } from "../../core/hosts/hosts.ts";
import type { Project } from "../../core/project/project.ts";
import { withThousands } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { conversations } from "../../core/store/topics.ts";
import { ruleOverflow } from "../brief/layout.ts";
import type { AssembleInput, Prompt } from "./api.ts";
import { build } from "./build.ts";
import { fullnessLine, gapLine } from "./gap-note.ts";
import { gatherForPrompt } from "./gather.ts";
import { type AssemblyJob, joined } from "./history.ts";
import { keepTurn } from "./keep.ts";
import { FRAME_TOKENS, type Message, messageText, valueTokens } from "./messages.ts";
import { type CheckedRequest, requestOf } from "./request.ts";
import { filesTokens, JOIN_TOKENS, shareOf } from "./stack.ts";
import type { Summary } from "./summary.ts";
import { measureHistory, tokensOf } from "./trim.ts";

function tooLarge(
  { budgetTokens, replyTokens }: Pick<CheckedRequest<Message>, "budgetTokens" | "replyTokens">,
  overTokens: number,
  needs: Record<string, number>,
): MemoryError {
  const parts = Object.entries({ ...needs, "the reply": replyTokens }).flatMap(([name, tokens]) =>
    tokens ? `${withThousands(tokens)} for ${name}` : [],
  );
  return new MemoryError(
    "over-budget",
    `What must be sent is ${withThousands(overTokens)} tokens over the budget of ${withThousands(budgetTokens)}: ${parts.join(", ")}.`,
    {
      hint: "Shorten the largest of these, or raise budgetTokens.",
    },
  );
}

interface AssembleOptions {
  /** A trial gives no warnings, and saves nothing. */
  isTrial?: boolean;
  /** Holds the summary from one call to the next, for a conversation that the state does not keep. */
  carried?: { summary?: Summary };
}

/** Builds one request for a model. */
export async function assemble<Given extends Message>(
  project: Project,
  input: AssembleInput<Given>,
  { isTrial = false, carried = {} }: AssembleOptions = {},
): Promise<Prompt<Given>> {
  const request = requestOf(project, input);
  const { count, messages, session, load } = request;
  const limitTokens = request.budgetTokens - request.replyTokens;
  const history = measureHistory(messages, count);
  const system = request.system ? count(request.system) + FRAME_TOKENS : 0;
  const tools = valueTokens(request.tools, count);
  const attached = request.attachments.map((file, index) => ({
    ...file,
    id: `attachment:${index + 1}`,
    reason: "attached to this conversation",
  }));
  const free = limitTokens - system - tools - filesTokens(attached, count);
  const asked = messages
    .filter(({ role }) => role === "user")
    .slice(-2)
    .reverse()
    .map(messageText);
  const shares = {
    rulesTokens: shareOf("rules", free),
    memoryTokens: shareOf("memory", free),
    knowledgeTokens: shareOf("knowledge", free),
  };
  const known = project.withState((state) => conversations.get(state, session));
  const own = { key: conversationKey(session), isCompacted: Boolean(known?.cut) };
  const gathered = await gatherForPrompt(project, { own, asked, load, count, ...shares });
  const files = [...gathered.named, ...attached];
  const pinned = tokensOf(history.filter(({ isPinned }) => isPinned));
  const needs = {
    "the system instructions": system,
    "the tools": tools,
    "whole files": filesTokens(files, count),
    "the latest message": pinned,
  };
  const roomTokens = limitTokens - system - tools - needs["whole files"];

  const job: AssemblyJob<Given> = {
    project,
    request,
    history,
    gathered,
    files,
    toolTokens: tools,
    roomTokens,
    summary: known?.summary ?? carried.summary,
  };

  const notes = history.every(({ isPinned }) => isPinned)
    ? 0
    : count(joined(gapLine(history.length), fullnessLine(1))) + 2 * JOIN_TOKENS;
  // Token counts do not add up exactly when texts are joined, so the whole is measured, and built again if it is over.
  let spareTokens = roomTokens - pinned - notes - FRAME_TOKENS;
  while (true) {
    const { prompt, kept } = await build(job, Math.max(0, spareTokens));
    const overTokens = prompt.receipt.usedTokens - limitTokens;
    if (overTokens > 0 && spareTokens <= 0) throw tooLarge(request, overTokens, needs);
    spareTokens -= Math.max(overTokens, Math.ceil(spareTokens / 50));
    if (overTokens > 0) continue;
    if (isTrial) return prompt;
    carried.summary = job.summary;
    const given = [{ name: "the system instructions", text: request.system }, ...request.attachments];
    const overflow = ruleOverflow(prompt.receipt);
    if (overflow) project.warn({ ...overflow, fix: "Shorten or retire rules, or raise budgetTokens." });
    await keepTurn(
      project,
      { ...kept, given, session, messages, summary: job.summary, receipt: prompt.receipt },
      known,
    );
    return prompt;
  }
}
