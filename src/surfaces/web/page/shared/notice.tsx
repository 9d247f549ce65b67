// The notice that shows the result of the person's last action.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Hint, Written } from "../../../../core/records/written.ts";
import { inlineMarkdown } from "./markdown.tsx";
import { call, type Failure, refresh } from "./server.ts";
import { changeTask, changeText, TASK_OFFERS } from "./task-calls.ts";

const SHOWN_MS = 6000;
/** Repeats a write, this time superseding the given records. */
export type Replace = (supersedes: string[]) => Promise<Pick<Written, "title">>;

/** What a notice can offer after a write. */
export interface Offers<Result> {
  replace?: Replace | undefined;
  /** Takes the write back, given its result. `undone` is the notice afterwards. */
  undo?: { undone: string | ((result: Result) => string); run(result: Result): Promise<object> } | undefined;
}

interface Button {
  label: string;
  run(): void;
}

const notice = signal<{ text: string; hints: string[]; isFailure?: boolean; buttons?: Button[] } | undefined>(
  undefined,
);

function dismiss(): void {
  notice.value = undefined;
}

// A failure is about the view in which it happened.
addEventListener("hashchange", () => notice.value?.isFailure && dismiss());

/** A button for a hint's action, if it needs nothing more from the person. */
function buttonFor({ action }: Hint, replace: Replace | undefined): Button | undefined {
  const { supersedes, id, task, share } = action?.input ?? {};
  if (action?.operation === "again" && Array.isArray(supersedes) && replace)
    return {
      label: "Supersede that",
      run: () => void runAction(({ title }) => `Superseded ${supersedes.join(", ")} by: ${title}`, replace(supersedes)),
    };
  if (action?.operation === "task.done" && typeof task === "string")
    return {
      label: "Finish the whole task",
      run: () => void runAction(changeText("Done"), changeTask("done", { task }), TASK_OFFERS),
    };
  if (action?.operation === "drafts.accept" && typeof id === "string" && share)
    return {
      label: "Share it",
      run: () =>
        void runAction(({ title }) => `Shared, in the repository: ${title}`, call("accept", { id, share: true })),
    };
  return undefined;
}

export function showNotice<Result extends object>(
  text: string,
  result: Result,
  { replace, undo }: Offers<Result> = {},
): void {
  const { hints = [], changed = true }: { hints?: readonly Hint[]; changed?: boolean } = result;
  const undoButton = changed &&
    undo && {
      label: "Undo",
      run: () => void runAction(typeof undo.undone === "string" ? undo.undone : undo.undone(result), undo.run(result)),
    };
  notice.value = {
    text,
    hints: hints.map(({ message }) => message),
    buttons: [...hints.flatMap((hint) => buttonFor(hint, replace) ?? []), ...(undoButton ? [undoButton] : [])],
  };
}

/** `done` names what changed. Resolves to whether the work succeeded, once the page may show the change. */
export async function runAction<Result extends object>(
  done: string | ((result: Result) => string),
  work: Promise<Result>,
  offers?: Offers<Result>,
): Promise<boolean> {
  try {
    const result = await work;
    showNotice(typeof done === "string" ? done : done(result), result, offers);
    return true;
  } catch (error) {
    const { message, hint } = error as Failure;
    notice.value = { text: message, hints: hint ? [hint] : [], isFailure: true };
    return false;
  } finally {
    await refresh();
  }
}

/** The notice is last on the page, so the keyboard needs a shorter way to its Undo. */
export function undoOnCtrlZ(event: KeyboardEvent): void {
  const isTyping = (event.target as Element).matches("textarea, input:not([type=checkbox], [type=radio])");
  const undo = notice.value?.buttons?.find(({ label }) => label === "Undo");
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || isTyping || !undo) return;
  event.preventDefault();
  dismiss();
  undo.run();
}

export function Notice(): JSX.Element {
  const shown = notice.value;
  useEffect(() => {
    const asksNothing = shown && !shown.isFailure && !shown.hints.length && !shown.buttons?.length;
    const timer = asksNothing ? setTimeout(dismiss, SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <div class={shown.isFailure ? "toast bad" : "toast"}>
          <p>
            <strong>{inlineMarkdown(shown.text)}</strong>
            {shown.hints.length > 0 && <br />}
            {inlineMarkdown(shown.hints.join(" "))}
          </p>
          {shown.buttons?.map(({ label, run }) => (
            <button
              key={label}
              type="button"
              onClick={() => {
                dismiss();
                run();
              }}
            >
              {label}
            </button>
          ))}
          <button type="button" class="quiet" onClick={dismiss}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}
