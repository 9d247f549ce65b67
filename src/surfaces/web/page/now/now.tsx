import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { withThousands } from "../../../../core/records/lines.ts";
import { BranchChanges } from "../shared/changes.tsx";
import { Loading, More, PageHeading } from "../shared/parts.tsx";
import { BudgetBar, Items, sectionTitle, type Titles } from "../shared/receipt.tsx";
import { go, linkWith, memoryLink, route } from "../shared/route.ts";
import { type CallResult, useAnswer } from "../shared/server.ts";
import { Attention } from "./attention.tsx";

/** Shows the brief's exact text, with its headings in bold and its ids as links. */
function BriefText({ text, titles }: { text: string; titles: Titles }): JSX.Element {
  const line = (words: string, index: number): JSX.Element => {
    const [, id = "", rest] = /^- \[([\w.:-]+)\]( .*)/s.exec(words) ?? [];
    const isTrackers = id !== "" && !/^[0-9a-z]{10}$/.test(id);
    if (words.startsWith("## ")) return <b key={index}>{words}</b>;
    return (
      <span key={index} class={words.startsWith("- ") || words.startsWith(" ") ? "entry" : "soft"}>
        {titles[id] || isTrackers ? (
          <>
            - [<a href={memoryLink(id)}>{id}</a>]{rest}
          </>
        ) : (
          words
        )}
      </span>
    );
  };
  return <pre class="brief">{text.split(/(?<=\n)/).map(line)}</pre>;
}

type Gap = CallResult<"now">["gaps"][number];

const FIRST_LEFT_OUT = 20;
const MORE_LEFT_OUT = 100;

function GapItems({ gap: { section, shortened, notSent } }: { gap: Gap }): JSX.Element {
  const [limit, setLimit] = useState(FIRST_LEFT_OUT);
  const left = shortened + notSent - limit;
  return (
    <Loading of={useAnswer("leftOut", { host: route.value.params.host, section, limit })}>
      {({ items, titles }) => (
        <>
          <Items items={items} titles={titles} />
          {left > 0 && <More left={left} onClick={() => setLimit(limit + MORE_LEFT_OUT)} />}
        </>
      )}
    </Loading>
  );
}

function GapDetails({ gap }: { gap: Gap }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const counts = [
    gap.shortened > 0 && `${withThousands(gap.shortened)} shortened`,
    gap.notSent > 0 && `${withThousands(gap.notSent)} not sent`,
  ];
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {sectionTitle(gap.section)} <span class="soft">{counts.filter(Boolean).join(", ")}</span>
      </summary>
      {isOpen && <GapItems gap={gap} />}
    </details>
  );
}

/** Hosts are not all sent the same: each loads some files by itself, and names the tools its own way. */
function HostChoice({ hosts }: Pick<CallResult<"now">, "hosts">): JSX.Element {
  return (
    <select
      aria-label="For which host"
      value={route.value.params.host ?? ""}
      onChange={({ currentTarget }) => go(linkWith({ host: currentTarget.value }), { replace: true })}
    >
      <option value="">For any host</option>
      {hosts.map(({ name }) => (
        <option key={name} value={name}>
          For {name}
        </option>
      ))}
    </select>
  );
}

export function NowView(): JSX.Element {
  return (
    <>
      <PageHeading title="Now" lead="What a new session would be told, and what needs you." />
      <Loading of={useAnswer("now", { host: route.value.params.host })}>
        {({ brief: { text, receipt }, titles, gaps, ...rest }) => (
          <div class="now">
            <div class="stack side">
              <Attention {...rest} />
              <BranchChanges />
              <section class="card" aria-labelledby="left-out">
                <h2 id="left-out">What did not fit</h2>
                {!gaps.length && <p class="soft">Everything fits.</p>}
                {gaps.map((gap) => (
                  <GapDetails key={gap.section} gap={gap} />
                ))}
              </section>
            </div>
            <section class="card" aria-labelledby="brief">
              <div class="heading">
                <h2 id="brief">The brief</h2>
                {rest.hosts.length > 0 && <HostChoice hosts={rest.hosts} />}
              </div>
              <BudgetBar receipt={receipt} />
              <BriefText text={text} titles={titles} />
            </section>
          </div>
        )}
      </Loading>
    </>
  );
}
