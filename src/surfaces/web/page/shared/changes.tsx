// Changes to records, and Now's card of those that this branch makes.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { withThousands } from "../../../../core/records/lines.ts";
import { kindName } from "../../../../core/records/record.ts";
import type { RecordChange } from "../../../../features/branches/api.ts";
import { isLoss, verbOf } from "../../../../features/branches/compare.ts";
import { Badge, Failed, More, RecordLink, Words } from "./parts.tsx";
import { useAnswer } from "./server.ts";

const FIRST_CHANGES = 5;
const MORE_CHANGES = 50;

/** `isMade` is false for a change that an update would make, whose record may not be here yet. */
export function ChangeRow({ change, isMade = true }: { change: RecordChange; isMade?: boolean }): JSX.Element {
  const { kind, title, origin, was, weakened, keys, unreviewed } = change;
  const details = [isMade && origin && `from ${origin}`, was && `was “${was}”`, ...(weakened ?? keys ?? [])].filter(
    Boolean,
  );
  return (
    <li>
      <p>
        <Badge tone={isLoss(change) ? "bad" : ""}>
          {verbOf(change)} {kindName(kind)}
        </Badge>{" "}
        {isMade && change.change !== "removed" ? <RecordLink record={change} /> : <Words text={title} />}
      </p>
      {details.length > 0 && <small>{details.join("; ")}</small>}
      {unreviewed && (
        <small>
          <Badge tone="warn">unreviewed</Badge> by {unreviewed}
        </small>
      )}
    </li>
  );
}

export function BranchChanges(): JSX.Element | null {
  const [limit, setLimit] = useState(FIRST_CHANGES);
  const { value, failure } = useAnswer("diff", { limit });
  const { base = "", changes = [], total = 0, unreviewed = 0 } = value ?? {};
  const hasFailed = failure && failure.code !== "stopped";
  if (!total && !hasFailed) return null;
  return (
    <section class="card" aria-labelledby="changes">
      <h2 id="changes">What this branch changes {total > 0 && <span class="soft">{withThousands(total)}</span>}</h2>
      {hasFailed && <Failed failure={failure} />}
      {total > 0 && (
        <p class="soft">
          Since {base === "HEAD" ? "the last commit" : base.replace(/^refs\/\w+\//, "")}.
          {unreviewed > 0 &&
            ` ${withThousands(unreviewed)} ${unreviewed === 1 ? "is" : "are"} unreviewed, and not in force until the branch is merged.`}
        </p>
      )}
      <ul class="attention">
        {changes.map((change) => (
          <ChangeRow key={change.id + change.path} change={change} />
        ))}
      </ul>
      {total > changes.length && <More left={total - changes.length} onClick={() => setLimit(limit + MORE_CHANGES)} />}
    </section>
  );
}
