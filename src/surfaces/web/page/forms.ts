// What the forms share: what was typed outlives a failure, Cancel, a reload, the tab and the server.
import { useState } from "preact/hooks";
import type { Failure } from "./server.ts";
import { projectInfo, refresh } from "./server.ts";

export interface FormState<Typed> {
  typed: Typed;
  /** Whether it opened with text that was typed earlier and never saved. */
  isResumed: boolean;
  change(part: Partial<Typed>): void;
  /** Drops what was typed, and shows the form as it would open now. */
  discard(): void;
  failure: Failure | undefined;
  /** Resolves to `undefined` if the work failed, saved nothing, or other work is still under way. */
  submit<Result>(event: Event, work: () => Promise<Result>): Promise<Result | undefined>;
}

/** Several projects are served at the same port, one after another. */
const storageKey = (key: string): string => `typed ${projectInfo.value?.key} ${key}`;

export function unsavedText<Typed>(key: string): Typed | undefined {
  return JSON.parse(localStorage.getItem(storageKey(key)) ?? "null") ?? undefined;
}

/** Drops what was typed in every form that started from a record. */
export function dropUnsavedText(id: string): void {
  for (const key of Object.keys(localStorage)) if (key.includes(id)) localStorage.removeItem(key);
}

export function useForm<Typed extends object>(key: string, first: Typed): FormState<Typed> {
  const [isResumed, setResumed] = useState(() => unsavedText(key) !== undefined);
  const [typed, setTyped] = useState<Typed>(() => unsavedText<Typed>(key) ?? first);
  const [failure, setFailure] = useState<Failure>();
  const [isBusy, setBusy] = useState(false);
  return {
    typed,
    isResumed,
    failure,
    discard() {
      localStorage.removeItem(storageKey(key));
      setTyped(first);
      setResumed(false);
    },
    change(part) {
      setTyped({ ...typed, ...part });
      localStorage.setItem(storageKey(key), JSON.stringify({ ...typed, ...part }));
    },
    async submit(event, work) {
      event.preventDefault();
      if (isBusy) return undefined;
      setBusy(true);
      setFailure(undefined);
      const result = await work().catch((error: Failure) => void setFailure(error));
      if (result) localStorage.removeItem(storageKey(key));
      // In a steady list the refresh waits for the pointer to rest, and a second try must not.
      if (result) await refresh();
      else void refresh();
      setBusy(false);
      return result;
    },
  };
}

export function submitOnCtrlEnter(event: KeyboardEvent): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
    (event.currentTarget as HTMLFormElement).requestSubmit();
}
