import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { withThousands } from "../../../../core/records/lines.ts";
import { KINDS, kindName } from "../../../../core/records/record.ts";
import { RecordForm } from "../forms/record-form.tsx";
import { capitalise, Empty, Loading, More, PageHeading, StatusBadges, Words } from "../shared/parts.tsx";
import { go, link, linkWith, memoryLink, route } from "../shared/route.ts";
import { type CallResult, useAnswer } from "../shared/server.ts";
import { Context } from "./context.tsx";
import { Learn } from "./learn.tsx";
import { RecordView } from "./record.tsx";
import { Sources } from "./sources.tsx";
import { Summary } from "./summary.tsx";
import { GuardBadges, periodText, usageText } from "./usage.tsx";

const PAGE = 50;

function Filter({
  name,
  all,
  choices,
}: {
  name: string;
  all: string;
  choices: readonly (readonly [string, string])[];
}): JSX.Element {
  return (
    <select
      aria-label={capitalise(name)}
      value={route.value.params[name] ?? ""}
      onChange={({ currentTarget }) => go(linkWith({ [name]: currentTarget.value }))}
    >
      <option value="">{all}</option>
      {choices.map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
}

/** Up and down move between the search box and the rows. */
function moveFocus(event: KeyboardEvent): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...document.querySelectorAll<HTMLElement>("#search, .rows a")];
  const next = by && stops[stops.indexOf(event.currentTarget as HTMLElement) + by];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

function Rows({
  page: { records, total, isEmpty, period },
  onMore,
}: {
  page: CallResult<"browse">;
  onMore: () => void;
}): JSX.Element {
  if (isEmpty)
    return (
      <Empty title="Nothing is stored yet">
        Write a first record, or bring in your notes with <code>memslip import</code>.
      </Empty>
    );
  return (
    <>
      <p class="soft count" role="status">
        {withThousands(total)} {total === 1 ? "record" : "records"}
        {period && `. ${periodText(period)}`}
      </p>
      {!total && (
        <Empty title="Nothing matches">
          Try other words, or{" "}
          <a href={link("memory", undefined, { q: route.value.params.q, status: "all" })}>look in everything</a>.
        </Empty>
      )}
      <ul class="rows" data-steady>
        {records.map((record) => (
          <li key={record.id + record.path}>
            <a href={memoryLink(record.id)} aria-current={record.id === route.value.id} onKeyDown={moveFocus}>
              <span class="name">
                <Words text={record.title} />
              </span>
              {record.snippet && record.snippet !== record.title && (
                <small class="snippet">
                  <Words text={record.snippet} />
                </small>
              )}
              <small>
                {[kindName(record.kind), record.created?.slice(0, 10)].filter(Boolean).join(" · ")}{" "}
                <StatusBadges record={record} />
                {record.guard && <GuardBadges guard={record.guard} />}
              </small>
              {record.usage && period && <small>{capitalise(usageText(record.usage, period))}</small>}
            </a>
          </li>
        ))}
      </ul>
      {total > records.length && <More left={total - records.length} onClick={onMore} />}
    </>
  );
}

function Detail(): JSX.Element {
  const { id } = route.value;
  if (id === "new") return <RecordForm />;
  if (id === "learn") return <Learn />;
  if (id === "sources") return <Sources />;
  if (id === "summary") return <Summary />;
  if (id === "context") return <Context />;
  return id ? (
    <RecordView key={id} id={id} />
  ) : (
    <Empty title="Choose a record">
      Press <kbd>/</kbd> to search, and <kbd>↓</kbd> to move through the list.
    </Empty>
  );
}

export function MemoryView(): JSX.Element {
  const { id, params } = route.value;
  const { q, kind, tag, status } = params;
  const [limit, setLimit] = useState(PAGE);
  const loaded = useAnswer("browse", { query: q, kind, tag, status, limit });
  const tags = new Map([...(tag ? [[tag, 0] as const] : []), ...(loaded.value?.tags ?? [])]);
  return (
    <>
      <PageHeading title="Memory" lead="Rules, decisions, facts and logs. A search also finds tasks and past chats.">
        <a class="button" href={memoryLink("learn")}>
          Learn
        </a>
        <a class="button" href={memoryLink("sources")}>
          Sources
        </a>
        <a class="button" href={memoryLink("summary")}>
          Summary
        </a>
        <a class="button primary" href={memoryLink("new")}>
          New record
        </a>
      </PageHeading>
      <div class={id ? "split opened" : "split"}>
        <section class="list" aria-label="Records">
          <search class="filters">
            <input
              id="search"
              type="search"
              aria-label="Search"
              placeholder="Search"
              autocomplete="off"
              value={q ?? ""}
              onKeyDown={moveFocus}
              onInput={({ currentTarget }) => go(linkWith({ q: currentTarget.value }), { replace: true })}
            />
            <Filter
              name="kind"
              all="Any kind"
              choices={[...KINDS, "guard"].map((each) => [each, capitalise(kindName(each))])}
            />
            <Filter
              name="tag"
              all="Any tag"
              choices={[...tags].map(([each, count]) => [each, `${each} (${withThousands(count)})`])}
            />
            <Filter
              name="status"
              all="Current"
              choices={[
                ["stale", "Stale"],
                ["retired", "Retired or finished"],
                ["all", "Any status"],
                ["costly", "Costs most"],
                ["unsent", "Never sent"],
              ]}
            />
          </search>
          <Loading of={loaded}>{(page) => <Rows page={page} onMore={() => setLimit(limit + 2 * PAGE)} />}</Loading>
        </section>
        <div class="stack detail" tabIndex={-1}>
          <a class="back" href={memoryLink()}>
            All records
          </a>
          {(id || !loaded.value?.isEmpty) && <Detail />}
        </div>
      </div>
    </>
  );
}
