// How the page asks its server, and learns that the answers have changed.

import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Calls } from "../../calls/calls.ts";
import { noteShift, untilPointerRests } from "./steady.ts";

export type CallInput<Name extends keyof Calls> = Parameters<Calls[Name]> extends [infer First] ? First : object;
export type CallResult<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

export interface Failure {
  code: string;
  message: string;
  hint: string;
}

const POLL_MS = 1000;
const STOPPED: Failure = {
  code: "stopped",
  message: "memslip ui has stopped.",
  hint: "Run it again, and open the link that it prints.",
};

export const projectInfo = signal<CallResult<"version"> | undefined>(undefined);
export const outage = signal<Failure | undefined>(undefined);

/** Rejects with a `Failure`. */
export async function call<Name extends keyof Calls>(name: Name, input: CallInput<Name>): Promise<CallResult<Name>> {
  const response = await fetch(`/api/${name}${location.search}`, { method: "POST", body: JSON.stringify(input) }).catch(
    () => undefined,
  );
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer !== undefined) return answer;
  throw answer?.error ?? STOPPED;
}

export async function refresh(): Promise<void> {
  try {
    const now = await call("version", {});
    await untilPointerRests();
    if (now.version !== projectInfo.value?.version) projectInfo.value = now;
    outage.value = undefined;
  } catch (error) {
    outage.value = error as Failure;
  }
}

/** Polls the server for changes. A hidden tab does not poll, and a slow store is polled less often. */
export async function watch(): Promise<void> {
  const startMs = Date.now();
  if (!document.hidden || !projectInfo.value) await refresh();
  setTimeout(watch, Math.min(5 * POLL_MS, Math.max(POLL_MS, 10 * (Date.now() - startMs))));
}

export interface Loaded<Value> {
  value?: Value | undefined;
  failure?: Failure | undefined;
}

/**
 * An answer that keeps itself current. The last one stays until the next arrives, and only one request is out at a time.
 * With `isSlow`, the person may be pointing at something by the time it arrives, so it waits for the pointer to rest.
 */
export function useAnswer<Name extends keyof Calls>(
  name: Name,
  input: CallInput<Name>,
  { isSlow = false } = {},
): Loaded<CallResult<Name>> {
  const [loaded, setLoaded] = useState<Loaded<CallResult<Name>>>({});
  const queue = useRef(Promise.resolve());
  const version = projectInfo.value?.version;
  useEffect(() => {
    let isWanted = true;
    queue.current = queue.current.then(async () => {
      if (!isWanted) return;
      await call(name, input).then(
        async (value) => {
          if (isSlow) await untilPointerRests();
          noteShift();
          setLoaded({ value });
        },
        (failure: Failure) => setLoaded(({ value }) => ({ value, failure })),
      );
    });
    return () => {
      isWanted = false;
    };
  }, [name, JSON.stringify(input), version]);
  return loaded;
}
