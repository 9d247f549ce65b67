import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { taskWarnings } from "../../../core/records/copied-tasks.ts";
import { isFinished } from "../../../core/records/record.ts";
import { shownId } from "../../../core/records/tracker-ids.ts";
import type { BoardColumn, Card } from "../../../features/tasks/board.ts";
import { runAction } from "./notice.tsx";
import { ActionButton, Badge, Empty, Loading, More, PageHeading, RecordLink } from "./parts.tsx";
import { call, useAnswer } from "./server.ts";

const PAGE = 30;
const LANES: Record<BoardColumn, [title: string, empty: string]> = {
  "in-progress": ["In progress", "Nothing is started."],
  blocked: ["Blocked", "Nothing is held up."],
  next: ["Next", "Nothing is ready."],
  backlog: ["Backlog", "Nothing is put off."],
  done: ["Recently done", "Nothing is finished yet."],
};

function Claim({ claim: { holder, branch, finished } }: { claim: NonNullable<Card["claim"]> }): JSX.Element {
  const where = branch && (
    <>
      {" "}
      on <code>{branch}</code>
    </>
  );
  return (
    <small>
      {finished ? (
        <>Finished{where}, not merged here yet</>
      ) : (
        <>
          Held by <strong>{holder}</strong>
          {where}
        </>
      )}
    </small>
  );
}

function Task({ card, canStart = false }: { card: Card; canStart?: boolean }): JSX.Element {
  const { id, title, status, priority, blocker, completed, claim, steps, waitsFor, parent } = card;
  // The checkbox changes at once, and is corrected when the task's status arrives from its file.
  const [isTicked, setTicked] = useState(isFinished(status));
  useEffect(() => setTicked(isFinished(status)), [status]);
  const tick = async (): Promise<void> => {
    setTicked(!isTicked);
    if (
      !(await runAction(
        `${isTicked ? "Reopened" : "Done"}: ${title}`,
        call(isTicked ? "reopen" : "done", { task: id }),
      ))
    )
      setTicked(isTicked);
  };
  const undo = status === "blocked" ? "Unblock" : (status === "in-progress" || (claim && !claim.finished)) && "Release";
  return (
    <li>
      <div class={isTicked ? "task ticked" : "task"}>
        <input type="checkbox" aria-label={title} checked={isTicked} onChange={tick} />
        <div>
          {shownId(card) !== id && <span class="soft">{shownId(card)} </span>}
          <RecordLink record={card} /> {!parent && !isTicked && priority === "high" && <Badge tone="warn">high</Badge>}
          {parent && status === "in-progress" && <Badge tone="good">in progress</Badge>}
          {status === "dropped" && <Badge>dropped</Badge>}
          {status === "blocked" && <small class="reason">Blocked{blocker && `: ${blocker}`}</small>}
          {taskWarnings(card).map((warning) => warning && <small key={warning}>{warning}</small>)}
          {waitsFor.map((other) => (
            <small key={other.id}>
              After <RecordLink record={other} />
            </small>
          ))}
          {claim && <Claim claim={claim} />}
        </div>
        <span class="soft number">
          {!parent && completed
            ? completed
            : steps.length > 0 && `${steps.filter((step) => isFinished(step.status)).length} of ${steps.length}`}
        </span>
        {undo && (
          <ActionButton
            run={() => call("reopen", { task: id })}
            done={`Open again: ${title}`}
            label={`${undo}: ${title}`}
            look="quiet"
          >
            {undo}
          </ActionButton>
        )}
        {canStart && (
          <ActionButton
            run={() => call("start", { task: id })}
            done={`Started: ${title}`}
            label={`Start: ${title}`}
            look="quiet"
          >
            Start
          </ActionButton>
        )}
      </div>
      {steps.length > 0 && (
        <ul>
          {steps.map((step) => (
            <Task key={step.id} card={step} />
          ))}
        </ul>
      )}
    </li>
  );
}

async function add(event: JSX.TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
  event.preventDefault();
  const form = event.currentTarget;
  const text = String(new FormData(form).get("text"));
  if ((await runAction("Added.", call("addTask", { text }))) && new FormData(form).get("text") === text) form.reset();
}

export function TasksView(): JSX.Element {
  const [most, setMost] = useState(PAGE);
  return (
    <>
      <PageHeading title="Tasks" lead="A tick here is a tick in the file.">
        <form class="ask" onSubmit={add}>
          <input id="search" name="text" aria-label="New task" placeholder="New task" required autocomplete="off" />
          <button type="submit" class="primary">
            Add
          </button>
        </form>
      </PageHeading>
      <Loading of={useAnswer("board", { most })}>
        {(board) => {
          const lane = (name: BoardColumn): JSX.Element => {
            const { cards, total } = board[name];
            return (
              <section key={name} class="card" aria-labelledby={name}>
                <h2 id={name}>
                  {LANES[name][0]} {total > 0 && name !== "done" && <span class="soft">{total}</span>}
                </h2>
                {!total && <p class="soft">{LANES[name][1]}</p>}
                <ul class="tasks">
                  {cards.map((card) => (
                    <Task key={card.id} card={card} canStart={name === "next" || name === "backlog"} />
                  ))}
                </ul>
                {total > cards.length && <More left={total - cards.length} onClick={() => setMost(most + 2 * PAGE)} />}
              </section>
            );
          };
          return Object.values(board).some(({ total }) => total) ? (
            <div class="board" data-steady>
              <div class="stack">{(["in-progress", "blocked"] as const).map(lane)}</div>
              <div class="stack">{(["next", "backlog", "done"] as const).map(lane)}</div>
            </div>
          ) : (
            <Empty title="No tasks yet">
              Add one above, or link the TASKS.md that you have with <code>memslip import</code>.
            </Empty>
          );
        }}
      </Loading>
    </>
  );
}
