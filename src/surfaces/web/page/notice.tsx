// What came of the person's last action.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Hint } from "../../../core/records/written.ts";
import { type Failure, refresh } from "./server.ts";
import { signal } from "./signal.ts";

const SHOWN_MS = 4000;
/** Writes the same again, in place of other records. */
export type Replace = (supersedes: string[]) => Promise<object>;

const notice = signal<
  { text: string; hints: string[]; isFailure?: boolean; replace?: (() => void) | undefined } | undefined
>(undefined);

/** The command line's hints about its own flags mean nothing here. */
function forPage(message: string): string {
  return message
    .replace(/^\w{10} resembles (\w+) \w{10},/, "It resembles the $1")
    .replace(/: \w{10}(?:, \w{10})*\.$/, ".")
    .split(/(?<=\.) /)
    .filter((part) => !/ --\w|memslip \w/.test(part))
    .join(" ");
}

export function tell(text: string, hints: readonly Hint[] = [], replace?: Replace): void {
  const similar = hints.flatMap(
    ({ code, message }) => (code === "similar" && /--supersedes (\w+)\.$/.exec(message)?.[1]) || [],
  );
  notice.set({
    text,
    hints: hints.flatMap(({ message }) => forPage(message) || []),
    replace: replace && similar.length === 1 ? () => void act("Superseded.", replace(similar)) : undefined,
  });
}

export async function act(done: string, work: Promise<object>, replace?: Replace): Promise<boolean> {
  try {
    const { hints }: { hints?: Hint[] } = await work;
    tell(done, hints, replace);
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
          {shown.replace && (
            <button type="button" onClick={shown.replace}>
              Supersede that
            </button>
          )}
          <button type="button" class="quiet" onClick={() => notice.set(undefined)}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}
