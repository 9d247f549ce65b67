import type { JSX } from "preact";
import { plural, withThousands } from "../../../core/records/lines.ts";
import { shortTime } from "../../../core/records/times.ts";
import type { SessionDetail } from "../../../features/diagnose/api.ts";
import { Chart, marksOf, momentName } from "./chart.tsx";
import { Badge, Loading } from "./parts.tsx";
import { BudgetBar, Items, type Titles } from "./receipt.tsx";
import { link, linkWith, memoryLink, route } from "./route.ts";
import { useAnswer } from "./server.ts";
import { Why } from "./why.tsx";

const ARRIVALS = {
  whole: ["arrived whole", "good"],
  cut: ["cut by the host", "bad"],
  missing: ["never arrived", "bad"],
  unknown: ["emitted; arrival unknown", ""],
} as const;

function Sent({
  sent: { at, message, arrived, agent, receipt },
  titles,
}: {
  sent: SessionDetail["sent"][number];
  titles: Titles;
}): JSX.Element {
  return (
    <>
      <h3>
        {momentName(receipt.moment)} {message ? `at message ${message}` : "at the start"}{" "}
        <Badge tone={ARRIVALS[arrived][1]}>{ARRIVALS[arrived][0]}</Badge>
      </h3>
      <p class="soft">
        {shortTime(at)}
        {agent && ", to a subagent"}
      </p>
      <BudgetBar receipt={receipt} />
      {receipt.items.length ? (
        <Items items={receipt.items} titles={titles} />
      ) : (
        <p class="soft">A request to the agent, with no records in it.</p>
      )}
    </>
  );
}

function Discarded({
  discard: { afterMessage, tokens, prompts },
}: {
  discard: SessionDetail["discards"][number];
}): JSX.Element {
  return (
    <>
      <h3>Compaction after message {afterMessage}</h3>
      <p class="soft">
        It discarded {prompts.length || "none"} of your messages
        {tokens ? `, with the window at ${withThousands(tokens)} tokens` : ""}.
      </p>
      <ul class="items">
        {prompts.map(({ message, text, instructions }) => (
          <li key={message}>
            <span class="soft">message {message}</span>
            <div>
              {text}
              {instructions.map((words) => (
                <small key={words}>
                  <Badge tone="warn">instruction</Badge>{" "}
                  <a href={memoryLink("new", { as: "rule", text: words })}>
                    Save {words === text ? "it" : <q>{words}</q>} as a rule
                  </a>
                </small>
              ))}
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}

function Timeline({ session }: { session: SessionDetail & { titles: Titles } }): JSX.Element {
  const marks = marksOf(session);
  const { mark: wanted } = route.value.params;
  const index = Math.max(
    0,
    marks.findIndex(({ key }) => key === wanted),
  );
  const [sort, number] = marks[index]?.key.split("-") ?? [];
  const sent = sort === "sent" && session.sent[Number(number) - 1];
  const discard = sort === "compaction" && session.discards[Number(number) - 1];
  const step = (by: number, words: string): JSX.Element => (
    <a
      class="button quiet"
      href={linkWith({ mark: (marks[index + by] ?? marks[index])?.key })}
      aria-disabled={!marks[index + by]}
    >
      {words}
    </a>
  );
  return (
    <>
      <Chart session={session} marks={marks} chosen={marks[index]} />
      {marks.length > 0 && (
        <section class="chosen" aria-label="The chosen mark">
          <div class="actions steps">
            {step(-1, "Earlier")}
            <span class="soft">
              {index + 1} of {marks.length}
            </span>
            {step(1, "Later")}
          </div>
          {sent && <Sent sent={sent} titles={session.titles} />}
          {discard && <Discarded discard={discard} />}
        </section>
      )}
    </>
  );
}

export function SessionView({ id }: { id: string }): JSX.Element {
  return (
    <div class="stack detail" tabIndex={-1}>
      <a class="back" href={link("sessions")}>
        All sessions
      </a>
      <Why session={id} />
      <Loading of={useAnswer("session", { id })}>
        {(session) => (
          <section class="card" aria-labelledby="session">
            <h2 id="session" class="title">
              {session.title || "Untitled session"}
            </h2>
            <p class="soft">
              {session.host} · {shortTime(session.started)} · {plural(session.messages, "message")}
              {session.window &&
                ` · window ${Math.round((100 * session.window.tokens) / session.window.windowTokens)}% of ${session.window.assumed ? "an assumed " : ""}${withThousands(session.window.windowTokens)}`}
              {` · memory takes ${withThousands(session.memoryTokens)} tokens`}
            </p>
            {!session.hooked && (
              <p class="callout warn">No memslip hook ran in this session, so it was sent nothing.</p>
            )}
            {session.sent.some(({ receipt }) => receipt.moment === "prompt") && (
              <p class="callout">
                Only its latest request is kept. The chart shows how that one adds up, and the messages before a cut
                were left out of it.
              </p>
            )}
            <Timeline session={session} />
          </section>
        )}
      </Loading>
    </div>
  );
}
