import type { JSX } from "preact";
import type { MemoryRecord } from "../../../core/records/record.ts";
import { ActionButton } from "./parts.tsx";
import { call } from "./server.ts";

export function StillHolds({ record: { id, title } }: { record: MemoryRecord }): JSX.Element {
  return (
    <ActionButton run={() => call("confirm", { id })} done={`Confirmed: ${title}`} label={`Still holds: ${title}`}>
      Still holds
    </ActionButton>
  );
}
