// What one mark of a session's chart stands for.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { withThousands } from "../../../../core/records/lines.ts";
import { shortTime } from "../../../../core/records/times.ts";
import type { SessionDetail } from "../../../../features/diagnose/api.ts";
import { LANES } from "../shared/moments.ts";
import { Badge, Loading, RecordLink } from "../shared/parts.tsx";
import { BudgetBar, Items, type Titles } from "../shared/receipt.tsx";
import { linkWith, memoryLink } from "../shared/route.ts";
import { useAnswer } from "../shared/server.ts";
import { choose } from "./chart.tsx";
import type { Mark, Sent } from "./marks.ts";

type Session = SessionDetail & { titles: Titles };
type Discard = NonNullable<Mark["discard"]>;

const ARRIVALS = {
  whole: ["arrived whole", "good"],
  cut: ["cut by the host", "bad"],
  missing: ["never arrived", "bad"],
  unknown: ["emitted; arrival unknown", ""],
} as const;

function Arrival({ sent: { at, arrived, agent } }: { sent: Sent }): JSX.Element {
  return (
    <p class="soft">
      Sent {shortTime(at)}
      {agent && ", to a subagent"} <Badge tone={ARRIVALS[arrived][1]}>{ARRIVALS[arrived][0]}</Badge>
    </p>
  );
}

function Receipt({ sent, titles }: { sent: Sent; titles: Titles }): JSX.Element {
  return (
    <>
      <Arrival sent={sent} />
      <BudgetBar receipt={sent.receipt} />
      {sent.receipt.items.length ? (
        <Items items={sent.receipt.items} titles={titles} />
      ) : (
        <p class="soft">A request to the agent, with no records in it.</p>
      )}
    </>
  );
}

/** A message, a command or its output, whole, from the host's transcript. */
function StepText({ session, step, name }: { session: Session; step: number; name: string }): JSX.Element {
  return (
    <Loading of={useAnswer("sessionStep", { session: `${session.host}:${session.id}`, step })}>
      {({ text }) =>
        text.trim() ? (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
          <section class="quoted" aria-label={name} tabIndex={0}>
            <pre>{text.trim()}</pre>
          </section>
        ) : (
          <p class="soft">{name} is empty.</p>
        )
      }
    </Loading>
  );
}

function Prompt({ session, prompt }: { session: Session; prompt: Discard["prompts"][number] }): JSX.Element {
  const { message, step, text, instructions } = prompt;
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <span class="soft">message {message}</span>
      <div>
        {isOpen ? <StepText session={session} step={step} name={`Message ${message}`} /> : text}{" "}
        {text.endsWith("…") && (
          <button type="button" class="quiet" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? "Show less" : "Read it whole"}
          </button>
        )}
        {instructions.map((words) => (
          <small key={words}>
            <Badge tone="warn">instruction</Badge>{" "}
            <a href={memoryLink("new", { as: "rule", text: words, scope: "private" })}>
              Save {words === text ? "it" : <q>{words}</q>} as a rule
            </a>
          </small>
        ))}
      </div>
    </li>
  );
}

function Discarded({ session, discard: { tokens, prompts } }: { session: Session; discard: Discard }): JSX.Element {
  return (
    <>
      <p class="soft">
        It discarded {prompts.length || "none"} of your messages
        {tokens ? `, with the window at ${withThousands(tokens)} tokens` : ""}.
      </p>
      <ul class="items">
        {prompts.map((prompt) => (
          <Prompt key={prompt.step} session={session} prompt={prompt} />
        ))}
      </ul>
    </>
  );
}

function Breach({ session, mark: { breach, sent } }: { session: Session; mark: Mark }): JSX.Element | null {
  if (!breach) return null;
  const title = session.titles[breach.id];
  return (
    <>
      <p>{breach.breach || "What it was has been forgotten with this session's chat."}</p>
      <p>
        <span class="soft">Guard:</span>{" "}
        {title ? <RecordLink record={{ id: breach.id, title }} /> : `${breach.id}, no longer here`}
      </p>
      {sent && <Arrival sent={sent} />}
    </>
  );
}

function Failure({ session, mark: { failure, sent } }: { session: Session; mark: Mark }): JSX.Element | null {
  if (!failure) return null;
  const { step, resultStep, isDeclined } = failure;
  return (
    <>
      <StepText session={session} step={step} name="The command" />
      {resultStep && !isDeclined && <StepText session={session} step={resultStep} name="Its output" />}
      {sent && (
        <>
          <h4>What it recalled</h4>
          <Items items={sent.receipt.items} titles={session.titles} />
          <Arrival sent={sent} />
        </>
      )}
      {!sent && !isDeclined && <p class="soft">No recall is recorded for it.</p>}
    </>
  );
}

function Subject({ session, mark }: { session: Session; mark: Mark }): JSX.Element | null {
  if (mark.discard) return <Discarded session={session} discard={mark.discard} />;
  if (mark.breach) return <Breach session={session} mark={mark} />;
  if (mark.failure) return <Failure session={session} mark={mark} />;
  return mark.sent ? <Receipt sent={mark.sent} titles={session.titles} /> : null;
}

export function ChosenMark({
  session,
  marks,
  mark,
}: {
  session: Session;
  marks: readonly Mark[];
  mark: Mark;
}): JSX.Element {
  const index = marks.indexOf(mark);
  const neighbour = (by: number, words: string): JSX.Element => (
    <a
      class="button quiet"
      href={linkWith({ mark: (marks[index + by] ?? mark).key })}
      aria-disabled={!marks[index + by]}
    >
      {words}
    </a>
  );
  const options = LANES.map((name) => ({ name, own: marks.filter(({ lane }) => lane === name) }));
  return (
    <section class="chosen" aria-label="The chosen mark">
      <div class="actions steps">
        <select
          aria-label="Every mark"
          value={mark.key}
          onChange={({ currentTarget }) => choose(marks.find(({ key }) => key === currentTarget.value))}
        >
          {options.map(
            ({ name, own }) =>
              own.length > 0 && (
                <optgroup key={name} label={name}>
                  {own.map(({ key, label }, number) => (
                    <option key={key} value={key}>
                      {name} {number + 1} of {own.length}: {label}
                    </option>
                  ))}
                </optgroup>
              ),
          )}
        </select>
        {neighbour(-1, "Earlier")}
        {neighbour(1, "Later")}
      </div>
      <h3>{mark.label}</h3>
      <Subject key={mark.key} session={session} mark={mark} />
    </section>
  );
}
