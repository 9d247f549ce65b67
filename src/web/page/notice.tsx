// What came of the person's last action.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Hint } from "../../memory/api.ts";
import { type Failure, refresh } from "./server.ts";
import { signal } from "./signal.ts";

const SHOWN_MS = 4000;
const notice = signal<{ text: string; hints: string[]; isFailure?: boolean } | undefined>(undefined);

/** The command line's hints about its own flags mean nothing here. */
export function tell(text: string, hints: readonly Hint[] = []): void {
  notice.set({
    text,
    hints: hints.flatMap(
      ({ message }) =>
        message
          .split(/(?<=\.) /)
          .filter((part) => !/ --\w|memslip \w/.test(part))
          .join(" ") || [],
    ),
  });
}

export async function act(done: string, work: Promise<object>): Promise<boolean> {
  try {
    const { hints }: { hints?: Hint[] } = await work;
    tell(done, hints);
    return true;
  } catch (error) {
    const { message, hint } = error as Failure;
    notice.set({ text: message, hints: hint ? [hint] : [], isFailure: true });
    return false;
  } finally {
    await refresh();
  }
}

export function Notice(): JSX.Element {
  const shown = notice.use();
  useEffect(() => {
    const timer =
      shown && !shown.isFailure && !shown.hints.length ? setTimeout(() => notice.set(undefined), SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <div class={shown.isFailure ? "toast bad" : "toast"}>
          <p>
            <strong>{shown.text}</strong> {shown.hints.join(" ")}
          </p>
          <button type="button" class="quiet" onClick={() => notice.set(undefined)}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}
