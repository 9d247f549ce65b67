import type { JSX } from "preact";
import type { Receipt, ReceiptItem } from "../../../../core/budget/receipt.ts";
import { limitText } from "../../../../core/budget/receipt.ts";
import { withThousands } from "../../../../core/records/lines.ts";
import { kindName } from "../../../../core/records/record.ts";
import { Badge, capitalise, RecordLink } from "./parts.tsx";

export type Titles = Readonly<Record<string, string>>;

const HUES: Readonly<Record<string, number>> = {
  rules: 1,
  "imported rules": 1,
  instructions: 7,
  context: 2,
  handoff: 3,
  checkpoints: 9,
  tasks: 4,
  claims: 4,
  decisions: 5,
  unmerged: 5,
  facts: 6,
  "project summary": 10,
  logs: 8,
};
const OUTCOMES = {
  whole: ["whole", "good"],
  fragment: ["in part", "warn"],
  line: ["title only", ""],
  dropped: ["left out", "bad"],
} as const;

/** Whether an item was left out because it is not due or has arrived another way, rather than for lack of room. */
const isHeldBack = ({ cause }: ReceiptItem): boolean => cause !== "chosen" && cause !== "over-budget";

export const sectionTitle = (name: string): string => capitalise(kindName(name));

export function BudgetBar({ receipt }: { receipt: Receipt }): JSX.Element {
  const { budgetTokens, usedTokens, byteLimit, sections } = receipt;
  const roomTokens = byteLimit ? (usedTokens * byteLimit.maxBytes) / byteLimit.usedBytes : budgetTokens;
  const own = usedTokens - sections.reduce((sum, { tokens }) => sum + tokens, 0);
  const parts = [
    ...(own > 0 ? [{ name: "memslip's own words", tokens: own, leftOut: 0, hue: 0 }] : []),
    ...sections
      .filter(({ tokens }) => tokens)
      .map((each) => ({ ...each, name: sectionTitle(each.name), hue: HUES[each.name] ?? 2 })),
  ];
  return (
    <div class="budget">
      <p>
        <strong class="figure">{withThousands(byteLimit?.usedBytes ?? usedTokens)}</strong>{" "}
        <span class="soft">
          of {limitText(receipt)}
          {byteLimit && `, the most that a hook can send (${withThousands(usedTokens)} tokens)`}
        </span>
      </p>
      <div class="bar" aria-hidden="true">
        {parts.map(({ name, tokens, hue }) => (
          <span
            key={name}
            class={`hue${hue}`}
            title={`${name}: ${tokens}`}
            style={{ width: `${(100 * tokens) / roomTokens}%` }}
          />
        ))}
      </div>
      <ul class="legend" aria-label="Tokens by section">
        {parts.map(({ name, tokens, hue }) => (
          <li key={name}>
            <i class={`hue${hue}`} /> {name} <span class="soft">{withThousands(tokens)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function ItemTitle({ item: { id, section, text }, titles }: { item: ReceiptItem; titles: Titles }): JSX.Element {
  const title = titles[id];
  const sent = text?.slice(text.indexOf("] ") + 2).split("\n", 1)[0];
  if (sent) return title ? <RecordLink record={{ id, title: sent }} /> : <span>{sent}</span>;
  if (id.includes(":")) return <span>{title || sectionTitle(id.replace(":", " "))}</span>;
  if (title) return <RecordLink record={{ id, title }} />;
  return <span class="soft">{section === "checkpoints" ? "Where work stood" : `${id}, no longer here`}</span>;
}

export function Items({ items, titles }: { items: readonly ReceiptItem[]; titles: Titles }): JSX.Element {
  return (
    <ul class="items">
      {items.map((item) => (
        <li key={item.id}>
          {isHeldBack(item) ? (
            <Badge>held back</Badge>
          ) : (
            <Badge tone={OUTCOMES[item.outcome][1]}>{OUTCOMES[item.outcome][0]}</Badge>
          )}
          <div>
            <ItemTitle item={item} titles={titles} />
            <small>{capitalise(item.reason)}</small>
          </div>
          <span class="soft number">{item.tokens ? `${withThousands(item.tokens)} tokens` : ""}</span>
        </li>
      ))}
    </ul>
  );
}
