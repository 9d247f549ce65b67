// How the page asks its server, and learns that the answers have changed.

import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Calls } from "../calls.ts";

export type Input<Name extends keyof Calls> = Parameters<Calls[Name]> extends [infer First] ? First : object;
export type Answer<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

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

export const place = signal<Answer<"version"> | undefined>(undefined);
export const outage = signal<Failure | undefined>(undefined);

/** Rejects with a `Failure`. */
export async function call<Name extends keyof Calls>(name: Name, input: Input<Name>): Promise<Answer<Name>> {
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
    if (now.version !== place.value?.version) place.value = now;
    outage.value = undefined;
  } catch (error) {
    outage.value = error as Failure;
  }
}

/** A hidden tab asks nothing, and a slow store is asked less often. */
export async function watch(): Promise<void> {
  const startMs = Date.now();
  if (!document.hidden || !place.value) await refresh();
  setTimeout(watch, Math.min(5 * POLL_MS, Math.max(POLL_MS, 10 * (Date.now() - startMs))));
}

export interface Loaded<Value> {
  value?: Value | undefined;
  failure?: Failure | undefined;
}

/** An answer that keeps itself current. The last one stays until the next arrives, and only one request is out at a time. */
export function useAnswer<Name extends keyof Calls>(name: Name, input: Input<Name>): Loaded<Answer<Name>> {
  const [loaded, setLoaded] = useState<Loaded<Answer<Name>>>({});
  const queue = useRef(Promise.resolve());
  const version = place.value?.version;
  useEffect(() => {
    let isWanted = true;
    queue.current = queue.current.then(async () => {
      if (!isWanted) return;
      await call(name, input).then(
        (value) => setLoaded({ value }),
        (failure: Failure) => setLoaded(({ value }) => ({ value, failure })),
      );
    });
    return () => {
      isWanted = false;
    };
  }, [name, JSON.stringify(input), version]);
  return loaded;
}
