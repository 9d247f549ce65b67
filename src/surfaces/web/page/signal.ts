import { useEffect, useState } from "preact/hooks";

interface Signal<Value> {
  get(): Value;
  set(value: Value): void;
  /** As a hook: the component is drawn again when the value changes. */
  use(): Value;
}

/** A value that the whole page shares. */
export function signal<Value>(first: Value): Signal<Value> {
  let value = first;
  const listeners = new Set<(value: Value) => void>();
  function useValue(): Value {
    const [, setSeen] = useState(value);
    useEffect(() => {
      listeners.add(setSeen);
      setSeen(value);
      return () => void listeners.delete(setSeen);
    }, []);
    return value;
  }
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener(next);
    },
    use: useValue,
  };
}
