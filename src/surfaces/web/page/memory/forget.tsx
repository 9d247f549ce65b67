// Forgetting a record, which can be undone, and purging it, which cannot.
import type { JSX } from "preact";
import { clip } from "../../../../core/records/lines.ts";
import type { MemoryRecord } from "../../../../core/records/record.ts";
import { ActionButton } from "../shared/parts.tsx";
import { go, memoryLink } from "../shared/route.ts";
import { call } from "../shared/server.ts";

export type Removal = "forget" | "purge";

interface Props {
  record: MemoryRecord;
  removal: Removal;
  onKeep(): void;
}

const focus = (element: HTMLElement | null): void => element?.focus();

function warningOf({ record: { scope }, removal }: Props): string {
  if (removal === "purge")
    return `A purge cannot be undone. It deletes the record, and takes its words out of past chats, drafts, receipts and caches.${scope === "shared" ? " If it was committed, git history still holds it." : ""}`;
  return "Forgetting deletes it, and the drafts and summary lines that repeat it. Undo, in the message that follows, brings them back.";
}

export function ConfirmRemoval(props: Props): JSX.Element {
  const { record, removal, onKeep } = props;
  const { id } = record;
  const title = clip(record.title, 100);
  const isPurge = removal === "purge";
  const undo = { undone: `Brought back: ${title}`, run: () => call("undoForget", { id }) };
  return (
    <section class="callout bad">
      <p>{warningOf(props)}</p>
      <div class="actions">
        <button type="button" ref={focus} onClick={onKeep}>
          Keep it
        </button>
        <ActionButton
          run={() => call(removal, { id })}
          done={`${isPurge ? "Purged" : "Forgot"}: ${title}`}
          undo={isPurge ? undefined : undo}
          after={() => go(memoryLink())}
          look="danger"
        >
          {isPurge ? "Purge it for good" : "Forget it"}
        </ActionButton>
      </div>
    </section>
  );
}
