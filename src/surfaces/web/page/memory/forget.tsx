// Forgetting a record, which can be undone, and purging it, which cannot.
import type { JSX } from "preact";
import { clip } from "../../../../core/records/lines.ts";
import type { MemoryRecord } from "../../../../core/records/record.ts";
import { dropUnsavedText } from "../forms/use-form.ts";
import { ActionButton } from "../shared/parts.tsx";
import { go, memoryLink } from "../shared/route.ts";
import { call } from "../shared/server.ts";

export type Removal = "forget" | "purge";

interface Props {
  record: MemoryRecord;
  removal: Removal;
  /** An unsaved instruction has no file to bring back. */
  isUnsaved: boolean;
  onKeep(): void;
}

const focus = (element: HTMLElement | null): void => element?.focus();

function warningOf({ record: { kind, scope }, removal, isUnsaved }: Props): string {
  if (removal === "purge")
    return `A purge cannot be undone. It deletes the record, and takes its words out of past chats, drafts, receipts and caches.${scope === "shared" ? " If it was committed, git history still holds it." : ""}`;
  if (isUnsaved) return "Forgetting an unsaved instruction cannot be undone.";
  const lost = kind === "chat" ? ", though not what was noted from it" : "";
  return `Forgetting deletes its file. Undo, in the message that follows, brings it back${lost}.`;
}

export function ConfirmRemoval(props: Props): JSX.Element {
  const { record, removal, isUnsaved, onKeep } = props;
  const { id } = record;
  const title = clip(record.title, 100);
  const isPurge = removal === "purge";
  const undo = { undone: `Brought back: ${title}`, run: () => call("undoForget", { id }) };
  const after = (): void => {
    if (isPurge) dropUnsavedText(id);
    go(memoryLink());
  };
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
          undo={isPurge || isUnsaved ? undefined : undo}
          after={after}
          look="danger"
        >
          {isPurge ? "Purge it for good" : "Forget it"}
        </ActionButton>
      </div>
    </section>
  );
}
