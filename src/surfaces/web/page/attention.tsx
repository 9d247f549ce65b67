import type { JSX } from "preact";
import type { MemoryRecord } from "../../../core/records/record.ts";
import { DraftRows } from "./drafts.tsx";
import { ActionButton, Badge, ExpandableList, RecordLink, RecordList, Words } from "./parts.tsx";
import { memoryLink } from "./route.ts";
import { type CallResult, call } from "./server.ts";

function fork(records: MemoryRecord[]): JSX.Element {
  const supersedes = records.map(({ id }) => id).join(",");
  return (
    <li key={supersedes}>
      <p>
        <Badge tone="bad">fork</Badge> These replace the same record, and all are in force:
      </p>
      <RecordList records={records} />
      <div class="actions">
        <a class="button" href={memoryLink("new", { as: records[0]?.kind, supersedes })}>
          Say which holds
        </a>
      </div>
    </li>
  );
}

export function StillHolds({ record: { id, title } }: { record: MemoryRecord }): JSX.Element {
  return (
    <ActionButton run={() => call("confirm", { id })} done="Confirmed." label={`Still holds: ${title}`}>
      Still holds
    </ActionButton>
  );
}

function staleRecord(record: MemoryRecord): JSX.Element {
  return (
    <li key={record.id}>
      <p>
        <Badge tone="warn">stale</Badge> <RecordLink record={record} />
      </p>
      <small>
        <code>{record.staleCites?.join(", ")}</code> has changed since.
      </small>
      <div class="actions">
        <StillHolds record={record} />
      </div>
    </li>
  );
}

export function Attention({
  forks,
  stale,
  drafts,
  hosts,
  problems,
  hasContext,
}: Omit<CallResult<"now">, "brief" | "titles">): JSX.Element {
  const silent = hosts.filter(({ hooks, lastFired }) => hooks && !lastFired);
  const count =
    forks.length +
    stale.length +
    drafts.length +
    silent.length +
    problems.length +
    Number(!hosts.length) +
    Number(!hasContext);
  return (
    <section class="card" aria-labelledby="attention">
      <h2 id="attention">Needs attention {count > 0 && <span class="soft">{count}</span>}</h2>
      {!count && <p class="soft">Nothing does. Forks, stale records, drafts and silent hooks would show here.</p>}
      <ul class="attention" data-steady>
        <ExpandableList of={forks}>{fork}</ExpandableList>
        <ExpandableList of={problems}>
          {({ path, message, fix }) => (
            <li key={path + message}>
              <p>
                <Badge tone="bad">problem</Badge> <code>{path}</code>
              </p>
              <small>
                <Words text={`${message} ${fix}`} />
              </small>
            </li>
          )}
        </ExpandableList>
        <ExpandableList of={stale}>{staleRecord}</ExpandableList>
        <DraftRows drafts={drafts} />
        {silent.map(({ name, nextStep }) => (
          <li key={name}>
            <p>
              <Badge tone="warn">{name}</Badge> Its hooks have never fired here.
            </p>
            <small>
              <Words text={nextStep} />
            </small>
          </li>
        ))}
        {!hasContext && (
          <li>
            <p>
              <Badge>no context</Badge> Sessions are told nothing of the stack, the architecture or the patterns.
            </p>
            <a class="button" href={memoryLink("context")}>
              Write the project context
            </a>
          </li>
        )}
        {!hosts.length && (
          <li>
            <p>
              <Badge tone="warn">no agent</Badge> No agent gets this brief yet. Run <code>memslip init</code>.
            </p>
          </li>
        )}
      </ul>
    </section>
  );
}
