// What the forms share: what was typed outlives a failure, a visit to another view and a reload.
import { useState } from "preact/hooks";
import type { Failure } from "./server.ts";
import { refresh } from "./server.ts";

interface Form<Typed> {
  typed: Typed;
  change(part: Partial<Typed>): void;
  discard(): void;
  failure: Failure | undefined;
  /** Resolves to `undefined` if the work failed, or if other work is still under way. */
  submit<Result>(event: Event, work: () => Promise<Result>): Promise<Result | undefined>;
}

export function useForm<Typed extends object>(key: string, first: Typed): Form<Typed> {
  const [typed, setTyped] = useState<Typed>(() => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? first);
  const [failure, setFailure] = useState<Failure>();
  const [isBusy, setBusy] = useState(false);
  const discard = (): void => sessionStorage.removeItem(key);
  return {
    typed,
    failure,
    discard,
    change(part) {
      setTyped({ ...typed, ...part });
      sessionStorage.setItem(key, JSON.stringify({ ...typed, ...part }));
    },
    async submit(event, work) {
      event.preventDefault();
      if (isBusy) return undefined;
      setBusy(true);
      setFailure(undefined);
      const result = await work().catch((error: Failure) => void setFailure(error));
      if (result) discard();
      await refresh();
      setBusy(false);
      return result;
    },
  };
}

export function submitOnCtrlEnter(event: KeyboardEvent): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
    (event.currentTarget as HTMLFormElement).requestSubmit();
}
