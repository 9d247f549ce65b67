import type { JSX } from "preact";
import type { MemoryRecord } from "../../../../core/records/record.ts";
import { ActionButton } from "./parts.tsx";
import { go, memoryLink } from "./route.ts";
import { call, type Failure } from "./server.ts";

/** If the cited code is gone, the record opens so that the person can cite its new place. */
function confirm({ id, title }: MemoryRecord): Promise<object> {
  return call("confirm", { id }).catch((failure: Failure) => {
    if (failure.code !== "bad-citation") throw failure;
    go(memoryLink(id, { edit: "1" }));
    const message = `The code that this rests on is gone: ${title}`;
    throw { ...failure, message, hint: "Cite its new place or remove the citation, then save." };
  });
}

export function StillHolds({ record }: { record: MemoryRecord }): JSX.Element {
  const { title } = record;
  return (
    <ActionButton run={() => confirm(record)} done={`Confirmed: ${title}`} label={`Still holds: ${title}`}>
      Still holds
    </ActionButton>
  );
}
