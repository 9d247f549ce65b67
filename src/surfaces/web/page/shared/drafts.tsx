// A draft beside its evidence, with what can be done to it.
import type { ComponentChildren, JSX } from "preact";
import { clip, withThousands } from "../../../../core/records/lines.ts";
import type { Draft } from "../../../../features/learn/api.ts";
import { draftKeys } from "../../../../features/learn/draft-keys.ts";
import { ActionButton, Badge, Words } from "./parts.tsx";
import { memoryLink } from "./route.ts";
import { call } from "./server.ts";

const SHOWN_ON_NOW = 3;

export const draftName = ({ title }: Draft): string => `“${clip(title, 80)}”`;

function DraftActions({ draft }: { draft: Draft }): JSX.Element {
  const { id, kind, title } = draft;
  const undo = { undone: `${draftName(draft)} is a draft again.`, run: () => call("restoreDraft", { id }) };
  return (
    <div class="actions">
      <ActionButton
        run={() => call("accept", { id })}
        replace={(supersedes) => call("accept", { id, supersedes })}
        done={({ scope }) => `Saved ${draftName(draft)} as a ${scope} ${kind}.`}
        undo={undo}
        label={`Accept: ${title}`}
      >
        Accept
      </ActionButton>
      {draft.private && (
        <ActionButton
          run={() => call("accept", { id, share: true })}
          replace={(supersedes) => call("accept", { id, share: true, supersedes })}
          done={`Saved ${draftName(draft)} as a shared ${kind}, in the repository.`}
          undo={undo}
          label={`Share with the team: ${title}`}
          look="quiet"
        >
          Share with the team
        </ActionButton>
      )}
      <a class="button quiet" href={memoryLink("new", { draft: id })} aria-label={`Edit: ${title}`}>
        Edit
      </a>
      <ActionButton
        run={() => call("reject", { id })}
        done={`Rejected ${draftName(draft)}.`}
        undo={undo}
        label={`Reject: ${title}`}
        look="quiet"
      >
        Reject
      </ActionButton>
    </div>
  );
}

/** `children` stand before its title. */
export function DraftRow({ draft, children }: { draft: Draft; children?: ComponentChildren }): JSX.Element {
  const { kind, title, why, quote, saidBy, source, sourceKind, date } = draft;
  const where = `a ${sourceKind}${date ? ` of ${date}` : ""}`;
  return (
    <li class="draft">
      <div>
        <p>
          {children}
          <Words text={title} />
        </p>
        <small>
          <Badge tone="good">draft {kind}</Badge>
          {draft.private ? "Private: only you will see it" : "Shared: the team will see it"}
        </small>
        {why && !quote.includes(why) && <small>Why: {why}</small>}
        {draftKeys(draft).map((line) => (
          <small key={line}>{line}</small>
        ))}
      </div>
      <small class="quote">
        <q>{quote}</q> {saidBy === "agent" ? "By an agent, in" : "From"}{" "}
        {sourceKind === "chat" || sourceKind === "log" ? <a href={memoryLink(source)}>{where}</a> : where}.
      </small>
      <DraftActions draft={draft} />
    </li>
  );
}

/** The first drafts as rows of Now's list, and the way to the rest. */
export function DraftRows({ drafts }: { drafts: readonly Draft[] }): JSX.Element {
  return (
    <>
      {drafts.slice(0, SHOWN_ON_NOW).map((draft) => (
        <DraftRow key={draft.id} draft={draft} />
      ))}
      {drafts.length > 1 && (
        <li>
          <a href={memoryLink("learn")}>Review all {withThousands(drafts.length)} drafts</a>
        </li>
      )}
    </>
  );
}
