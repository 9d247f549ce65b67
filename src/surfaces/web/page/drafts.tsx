import type { JSX } from "preact";
import type { Draft } from "../../../features/learn/api.ts";
import { draftKeys } from "../../../features/learn/draft-keys.ts";
import { ActionButton, Badge, ExpandableList, Words } from "./parts.tsx";
import { memoryLink } from "./route.ts";
import { call } from "./server.ts";

function draft(given: Draft): JSX.Element {
  const { id, kind, title, why, quote, saidBy, source, sourceKind, date, private: isPrivate } = given;
  const where = `a ${sourceKind}${date ? ` of ${date}` : ""}`;
  return (
    <li key={id}>
      <p>
        <Badge tone="good">draft {kind}</Badge> {isPrivate && <Badge>private</Badge>} <Words text={title} />
      </p>
      {why && !quote.includes(why) && <small>Why: {why}</small>}
      {draftKeys(given).map((line) => (
        <small key={line}>{line}</small>
      ))}
      <small>
        <q>{quote}</q> {saidBy === "agent" ? "By an agent, in" : "From"}{" "}
        {sourceKind === "chat" || sourceKind === "log" ? <a href={memoryLink(source)}>{where}</a> : where}.
      </small>
      <div class="actions">
        <ActionButton
          run={() => call("accept", { id })}
          replace={(supersedes) => call("accept", { id, supersedes })}
          done={`Saved as a ${isPrivate ? "private" : "shared"} ${kind}.`}
          label={`Accept: ${title}`}
        >
          Accept
        </ActionButton>
        {isPrivate && (
          <ActionButton
            run={() => call("accept", { id, share: true })}
            replace={(supersedes) => call("accept", { id, share: true, supersedes })}
            done={`Saved as a shared ${kind}, in the repository.`}
            label={`Share with the team: ${title}`}
            look="quiet"
          >
            Share with the team
          </ActionButton>
        )}
        {/* The form has no fields for a guard, and would drop it. */}
        {!given.keys && (
          <a
            class="button quiet"
            href={memoryLink("new", { as: kind, text: title, why, scope: isPrivate ? "private" : "shared", draft: id })}
            aria-label={`Edit: ${title}`}
          >
            Edit
          </a>
        )}
        <ActionButton
          run={() => call("reject", { id })}
          done="Rejected for good."
          label={`Reject: ${title}`}
          look="quiet"
        >
          Reject
        </ActionButton>
      </div>
    </li>
  );
}

/** The drafts as rows of Now's list. */
export function DraftRows({ drafts }: { drafts: readonly Draft[] }): JSX.Element {
  return <ExpandableList of={drafts}>{draft}</ExpandableList>;
}
