// The notice that shows the result of the person's last action.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Hint } from "../../../core/records/written.ts";
import { call, type Failure, refresh } from "./server.ts";

const SHOWN_MS = 4000;
/** Repeats a write, this time superseding the given records. */
export type Replace = (supersedes: string[]) => Promise<object>;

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

/** A button for a hint's action, if it needs nothing more from the person. */
function buttonFor({ action }: Hint, replace: Replace | undefined): Button | undefined {
  const { supersedes, id, task, share } = action?.input ?? {};
  if (action?.operation === "again" && Array.isArray(supersedes) && replace)
    return { label: "Supersede that", run: () => void runAction("Superseded.", replace(supersedes)) };
  if (action?.operation === "task.done" && typeof task === "string")
    return { label: "Finish the whole task", run: () => void runAction("Done.", call("done", { task })) };
  if (action?.operation === "drafts.accept" && typeof id === "string" && share)
    return {
      label: "Share it",
      run: () => void runAction("Shared, in the repository.", call("accept", { id, share: true })),
    };
  return undefined;
}

export function showNotice(text: string, hints: readonly Hint[] = [], replace?: Replace): void {
  notice.value = {
    text,
    hints: hints.map(({ message }) => message),
    buttons: hints.flatMap((hint) => buttonFor(hint, replace) ?? []),
  };
}

export async function runAction(done: string, work: Promise<object>, replace?: Replace): Promise<boolean> {
  try {
    const { hints }: { hints?: Hint[] } = await work;
    showNotice(done, hints, replace);
    return true;
  } catch (error) {
    const { message, hint } = error as Failure;
    notice.value = { text: message, hints: hint ? [hint] : [], isFailure: true };
    return false;
  } finally {
    await refresh();
  }
}

export function Notice(): JSX.Element {
  const shown = notice.value;
  useEffect(() => {
    const timer = shown && !shown.isFailure && !shown.hints.length ? setTimeout(dismiss, SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <div class={shown.isFailure ? "toast bad" : "toast"}>
          <p>
            <strong>{shown.text}</strong> {shown.hints.join(" ")}
          </p>
          {shown.buttons?.map(({ label, run }) => (
            <button key={label} type="button" onClick={run}>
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
