import type { JSX } from "preact";
import type { Receipt } from "../../../core/budget/receipt.ts";
import { withThousands } from "../../../core/records/lines.ts";
import { Attention } from "./attention.tsx";
import { Loading, PageHeading } from "./parts.tsx";
import { BudgetBar, Items, isHeldBack, sectionTitle, type Titles } from "./receipt.tsx";
import { memoryLink } from "./route.ts";
import { useAnswer } from "./server.ts";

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

function LeftOut({ receipt, titles }: { receipt: Receipt; titles: Titles }): JSX.Element {
  const cut = receipt.items.filter(({ cause }) => cause !== "chosen");
  const names = new Set([
    ...cut.map(({ section }) => section),
    ...receipt.sections.filter(({ leftOut }) => leftOut).map(({ name }) => name),
  ]);
  return (
    <section class="card" aria-labelledby="left-out">
      <h2 id="left-out">What did not fit</h2>
      {!names.size && <p class="soft">Everything fits.</p>}
      {[...names].map((name) => {
        const items = cut.filter(({ section }) => section === name);
        const dropped = items.filter(({ outcome }) => outcome === "dropped").length;
        const leftOut = Math.max(dropped, receipt.sections.find((each) => each.name === name)?.leftOut ?? 0);
        const held = name === "path rules" ? leftOut : items.filter(isHeldBack).length;
        const counts = [
          items.length > dropped && `${items.length - dropped} shortened`,
          leftOut > held && `${withThousands(leftOut - held)} left out`,
          held && `${withThousands(held)} held back`,
        ];
        return (
          <details key={name}>
            <summary>
              {sectionTitle(name)} <span class="soft">{counts.filter(Boolean).join(", ")}</span>
            </summary>
            <Items items={items} titles={titles} />
            {leftOut > dropped && (
              <p class="soft">
                {withThousands(leftOut - dropped)} {dropped ? "more " : ""}can be found by search.
              </p>
            )}
          </details>
        );
      })}
    </section>
  );
}

export function NowView(): JSX.Element {
  return (
    <>
      <PageHeading title="Now" lead="What a new session would be told, and what needs you." />
      <Loading of={useAnswer("now", {})}>
        {({ brief: { text, receipt }, titles, ...rest }) => (
          <div class="now">
            <div class="stack side">
              <Attention {...rest} />
              <LeftOut receipt={receipt} titles={titles} />
            </div>
            <section class="card" aria-labelledby="brief">
              <h2 id="brief">The brief</h2>
              <BudgetBar receipt={receipt} />
              <BriefText text={text} titles={titles} />
            </section>
          </div>
        )}
      </Loading>
    </>
  );
}
