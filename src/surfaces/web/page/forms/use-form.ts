// What the forms share: what was typed outlives a failure, Cancel, a reload, the tab and the server.
import { useState } from "preact/hooks";
import type { Failure } from "../shared/server.ts";
import { call, projectInfo, refresh } from "../shared/server.ts";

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

// Each tab keeps its own text in `sessionStorage`. `localStorage` has the latest of any tab, to outlive that tab.
const STORAGES = [sessionStorage, localStorage];
const PURGED = "null";

addEventListener("storage", ({ key, newValue }) => {
  const own = key && sessionStorage.getItem(key);
  if (own && newValue === PURGED) sessionStorage.removeItem(key);
  else if (own && newValue === null) localStorage.setItem(key, own);
});

function kept<Typed>(storedKey: string): { typed: Typed; address: string } | null {
  return JSON.parse(sessionStorage.getItem(storedKey) ?? localStorage.getItem(storedKey) ?? "null");
}

export function unsavedText<Typed>(key: string): Typed | undefined {
  return kept<Typed>(storageKey(key))?.typed;
}

function keysAbout(id: string): string[] {
  const keys = new Set(STORAGES.flatMap((storage) => Object.keys(storage)));
  return [...keys].filter((key) => key.startsWith(storageKey("")) && key.includes(id));
}

/** The addresses of the forms that started from a record, and hold unsaved text. */
export function unsavedForms(id: string): string[] {
  return keysAbout(id).flatMap((key) => kept(key)?.address ?? []);
}

/** Drops the unsaved text, in any tab, that started from a purged record or quotes one. The purge may have run elsewhere. */
export async function dropPurgedText(): Promise<void> {
  for (const key of keysAbout("")) {
    const entries = STORAGES.flatMap((storage) => storage.getItem(key) ?? []);
    for (const entry of new Set(entries)) {
      const { atMs = 0, ...form } = JSON.parse(entry) ?? {};
      if (!(await call("quotesPurged", { value: { key, ...form }, atMs }).catch(() => false))) continue;
      localStorage.setItem(key, PURGED);
      for (const storage of STORAGES) storage.removeItem(key);
    }
  }
}

/** Undo can change a form that has been closed and opened again since. */
const lastOpened = new Map<string, unknown>();

export function useForm<Typed extends object>(key: string, first: Typed): FormState<Typed> {
  const [isResumed, setResumed] = useState(() => unsavedText(key) !== undefined);
  const [typed, setTyped] = useState<Typed>(() => unsavedText<Typed>(key) ?? first);
  const [failure, setFailure] = useState<Failure>();
  const [isBusy, setBusy] = useState(false);
  const address = location.hash;
  lastOpened.set(key, setTyped);
  const drop = (): void => {
    for (const storage of STORAGES) storage.removeItem(storageKey(key));
  };
  return {
    typed,
    isResumed,
    failure,
    discard() {
      drop();
      setTyped(first);
      setResumed(false);
    },
    change(part) {
      const next = { ...typed, ...part };
      for (const show of [setTyped, lastOpened.get(key) as typeof setTyped]) show(next);
      const entry = JSON.stringify({ typed: next, address, atMs: Date.now() });
      for (const storage of STORAGES) storage.setItem(storageKey(key), entry);
    },
    async submit(event, work) {
      event.preventDefault();
      if (isBusy) return undefined;
      setBusy(true);
      setFailure(undefined);
      const result = await work().catch((error: Failure) => void setFailure(error));
      if (result) drop();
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
