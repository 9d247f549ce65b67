// Each source with its state. A source is reached only on a click.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../../core/records/lines.ts";
import { kindName } from "../../../../core/records/record.ts";
import type { Source } from "../../../../features/sources/api.ts";
import { ChangeRow } from "../shared/changes.tsx";
import {
  ActionButton,
  Badge,
  ExpandableList,
  Loading,
  More,
  RecordList,
  StatusBadges,
  Words,
} from "../shared/parts.tsx";
import { type CallResult, call, useAnswer } from "../shared/server.ts";

const PAGE = 50;

function SourceRecords({ name, total }: { name: string; total: number }): JSX.Element {
  const [limit, setLimit] = useState(PAGE);
  return (
    <Loading of={useAnswer("sourceRecords", { name, limit })}>
      {(records) => (
        <>
          <RecordList
            records={records}
            after={(record) => (
              <>
                <span class="soft">{kindName(record.kind)}</span> <StatusBadges record={record} />
              </>
            )}
          />
          {total > limit && <More left={total - limit} onClick={() => setLimit(limit + PAGE)} />}
        </>
      )}
    </Loading>
  );
}

function stateOf({ error, behind, changes }: Partial<Source>): { words: string; tone?: string } {
  if (error) return { words: "not readable", tone: "bad" };
  if (behind === undefined) return { words: "not checked" };
  if (behind)
    return { words: changes?.length ? `behind by ${plural(changes.length, "change")}` : "behind", tone: "warn" };
  return { words: changes?.length ? "updated" : "up to date", tone: "good" };
}

function SourceRow({ copy }: { copy: CallResult<"sources">[number] }): JSX.Element {
  const { name, address, ref, tags, commit, records } = copy;
  const [last, setReached] = useState<Source>();
  // What a check found no longer holds once the copy has been updated in some other way.
  const [checkedAt, setCheckedAt] = useState("");
  const reached = last?.behind && checkedAt !== JSON.stringify(copy) ? undefined : last;
  const [isOpen, setOpen] = useState(false);
  const { error, changes, notes } = reached ?? copy;
  const { words, tone } = stateOf(reached ?? copy);
  const reach = async (check: boolean): Promise<Source> => {
    const source = await call("updateSource", { name, check });
    setReached(source);
    setCheckedAt(JSON.stringify(copy));
    return source;
  };
  const done = (source: Source): string => `${name} is ${stateOf(source).words}.`;
  return (
    <li>
      <div class="heading">
        <h3>
          {name} <Badge tone={tone}>{words}</Badge>
        </h3>
        <div class="actions">
          <ActionButton run={() => reach(true)} done={done} label={`Check: ${name}`}>
            Check
          </ActionButton>
          <ActionButton
            run={() => reach(false)}
            done={done}
            label={`Update: ${name}`}
            look={reached?.behind ? "primary" : ""}
          >
            Update
          </ActionButton>
        </div>
      </div>
      <small>
        {[address, ref, tags && `tags ${tags.join(", ")}`, commit && `at ${commit.slice(0, 7)}`]
          .filter(Boolean)
          .join(" · ")}
      </small>
      {error && (
        <p class="callout bad">
          <Words text={error} />
        </p>
      )}
      {changes.length > 0 && (
        <ul class="attention">
          <ExpandableList of={changes}>
            {(change) => <ChangeRow key={change.id} change={change} isMade={!reached?.behind} />}
          </ExpandableList>
        </ul>
      )}
      {notes.map((note) => (
        <small key={note}>
          <Words text={note} />
        </small>
      ))}
      {records > 0 && (
        <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
          <summary>{plural(records, "record")}</summary>
          {isOpen && <SourceRecords name={name} total={records} />}
        </details>
      )}
    </li>
  );
}

export function Sources(): JSX.Element {
  return (
    <section class="card" aria-labelledby="sources">
      <h2 id="sources" class="title">
        Sources
      </h2>
      <p class="soft">
        Other repositories' records, copied into this one. Check and Update fetch with your own git. Read an update
        before you commit it.
      </p>
      <Loading of={useAnswer("sources", {})}>
        {(copies) =>
          copies.length ? (
            <ul class="copies">
              {copies.map((copy) => (
                <SourceRow key={copy.name} copy={copy} />
              ))}
            </ul>
          ) : (
            <p>
              This project has none. Add one with <code>memslip source add URL</code>.
            </p>
          )
        }
      </Loading>
    </section>
  );
}
