// An agent may send several edits in one message. If the first is held for a rule, the others were written without that
// rule too, although the window now has it. No host's event says which message a call belongs to, so they are held until
// the agent is known to have read the refusal: it sends a held edit again, or the transcript shows a later request.

import type { FileEdit } from "../../core/hosts/file-edits.ts";
import { derivedId } from "../../core/records/hash.ts";
import { alsoHeldText } from "./look-back-text.ts";
import { type HookTurn, send } from "./turn.ts";

const LEAD_CHARS = 40;
const MAX_EDITS = 200;

/** What an edit replaces. A retry has the same although its new text may be mended, and two edits of a message differ in it. */
function targetOf(edit: FileEdit): string {
  return derivedId(JSON.stringify([edit.path, edit.type === "replace" && edit.replacements.map(({ old }) => old)]));
}

const targetsOf = ({ event }: HookTurn): string[] => (event.type === "before-edit" ? event.edits.map(targetOf) : []);

/** Ends the hold if this event shows that the agent has read the refusal. It must run before the event's look-back. */
export function releaseEdits(turn: HookTurn): void {
  const { window, event, newSteps } = turn;
  const { hold } = window;
  if (!hold) return;
  let isRead = event.type === "prompt" || event.type === "stop";
  for (const step of newSteps) {
    // Transcripts lag, so a request that is written before the refusal may be the one that made the held edits.
    if (step.type === "injected" && step.text.includes(hold.lead)) hold.isShown = true;
    if (step.type !== "usage") continue;
    isRead ||= hold.isShown && step.tokens !== hold.tokens;
    hold.tokens = step.tokens;
  }
  if (isRead || targetsOf(turn).some((target) => hold.edits.includes(target))) window.hold = undefined;
}

/** Notes that this turn's edit is refused, with `ids` among the reasons. */
export function noteHeld(turn: HookTurn, ids: readonly string[]): void {
  const { window, session, texts } = turn;
  const lead = texts.at(-1)?.slice(0, LEAD_CHARS) ?? "";
  const hold = window.hold ?? { ids: [], edits: [], lead, isShown: false, tokens: session.meter.tokens };
  const edits = [...new Set([...hold.edits, ...targetsOf(turn)])].slice(-MAX_EDITS);
  window.hold = { ...hold, ids: [...new Set([...hold.ids, ...ids])], edits };
}

/** Refuses an edit whose files have a record that only an unread refusal has carried. `bound` are their records' ids. */
export function holdUntilRefusalIsRead(turn: HookTurn, bound: ReadonlySet<string>, mayRefuse: boolean): void {
  const unread = turn.window.hold?.ids.filter((id) => bound.has(id)) ?? [];
  if (unread.length && mayRefuse && !turn.isRefusal) {
    send(turn, alsoHeldText(unread));
    turn.isRefusal = true;
  }
  if (turn.isRefusal) noteHeld(turn, []);
}
