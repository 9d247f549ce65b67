// One task with its steps and what can be done with it, on the board and on its own page.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { isFinished } from "../../../../core/records/record.ts";
import { taskWarnings } from "../../../../core/records/tasks/copied-tasks.ts";
import { shownId } from "../../../../core/records/tasks/tracker-ids.ts";
import type { Written } from "../../../../core/records/written.ts";
import type { Card } from "../../../../features/tasks/board.ts";
import type { TaskVerb } from "../../../../features/tasks/tasks.ts";
import { runAction } from "../shared/notice.tsx";
import { Badge, Loading, RecordLink } from "../shared/parts.tsx";
import { useAnswer } from "../shared/server.ts";
import { changeTask, changeText, TASK_OFFERS } from "../shared/task-calls.ts";
import { BlockForm, NewTask, PrioritySelect } from "./task-forms.tsx";

interface TaskProps {
  card: Card;
  /** The task that `task next` offers. */
  nextId: string | undefined;
}

type PlainVerb = Exclude<TaskVerb, "block">;

const WORDS: Record<PlainVerb, [button: string, done: string]> = {
  start: ["Start", "Started"],
  release: ["Release", "Released"],
  done: ["Finish", "Done"],
  drop: ["Drop", "Dropped"],
  reopen: ["Reopen", "Reopened"],
};

const runChange = (done: string, work: Promise<Written>): Promise<boolean> =>
  runAction(changeText(done), work, TASK_OFFERS);

/** A control shows its new value at once. It is corrected if the change fails, and when the task next arrives from its file. */
function useChosen<Value>(
  card: Card,
  saved: Value,
): [Value, (value: Value, change: Promise<boolean>) => Promise<void>] {
  const [chosen, setChosen] = useState(saved);
  useEffect(() => setChosen(saved), [card]);
  const choose = async (value: Value, change: Promise<boolean>): Promise<void> => {
    setChosen(value);
    if (!(await change)) setChosen(saved);
  };
  return [chosen, choose];
}

function VerbButton({ card, verb, look }: { card: Card; verb: PlainVerb; look?: string }): JSX.Element {
  const [label, done] = verb === "release" && card.status === "blocked" ? ["Unblock", "Unblocked"] : WORDS[verb];
  const [isBusy, setBusy] = useState(false);
  const click = async (): Promise<void> => {
    if (isBusy) return;
    setBusy(true);
    await runChange(done, changeTask(verb, { task: card.id }));
    setBusy(false);
  };
  return (
    <button type="button" class={look} aria-label={`${label}: ${card.title}`} aria-disabled={isBusy} onClick={click}>
      {label}
    </button>
  );
}

/** Everything that can be done with a task, but for `shown`, which has its control elsewhere. */
function Actions({ card, shown = [] }: { card: Card; shown?: readonly (TaskVerb | undefined)[] }): JSX.Element {
  const [form, setForm] = useState<"block" | "step">();
  const [priority, choosePriority] = useChosen(card, card.priority ?? "normal");
  const opener = (name: typeof form, label: string): JSX.Element => (
    <button
      key={name}
      type="button"
      aria-expanded={form === name}
      onClick={() => setForm(form === name ? undefined : name)}
    >
      {label}
    </button>
  );
  return (
    <div class="task-actions">
      <div class="actions">
        {card.verbs
          .filter((verb) => !shown.includes(verb))
          .map((verb) =>
            verb === "block" ? (
              opener(verb, card.status === "blocked" ? "Change the reason…" : "Block…")
            ) : (
              <VerbButton key={verb} card={card} verb={verb} />
            ),
          )}
        {opener("step", "Add a step…")}
        {!isFinished(card.status) && (
          <PrioritySelect
            value={priority}
            onChange={(chosen) =>
              choosePriority(
                chosen,
                runChange(`Priority set to ${chosen}`, changeTask("setPriority", { task: card.id, priority: chosen })),
              )
            }
          />
        )}
      </div>
      {form === "block" && <BlockForm card={card} onDone={() => setForm(undefined)} />}
      {form === "step" && <NewTask parent={card} />}
    </div>
  );
}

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

/** What holds a task up, and who has it. */
function Standing({ card }: { card: Card }): JSX.Element {
  const { status, blocker, waitsFor, claim } = card;
  return (
    <>
      {status === "blocked" && <small class="reason">Blocked{blocker && `: ${blocker}`}</small>}
      {taskWarnings(card).map((warning) => warning && <small key={warning}>{warning}</small>)}
      {waitsFor.map((other) => (
        <small key={other.id}>
          After <RecordLink record={other} />
        </small>
      ))}
      {claim && <Claim claim={claim} />}
    </>
  );
}

function StepOf({ card: { above } }: { card: Card }): JSX.Element | null {
  return above ? (
    <small>
      A step of <RecordLink record={above} />
    </small>
  ) : null;
}

interface RowProps extends TaskProps {
  /** The task that the row stands under. */
  parent?: Card;
  /** To keep the board calm, Start is otherwise at hand only for the next task. */
  offersStart?: boolean;
}

export function TaskRow({ card, nextId, parent, offersStart = false }: RowProps): JSX.Element {
  const { id, title, status, priority, completed, steps, verbs } = card;
  const [isTicked, chooseTick] = useChosen(card, isFinished(status));
  const tickVerb = isTicked ? "reopen" : "done";
  const tick = () => chooseTick(!isTicked, runChange(WORDS[tickVerb][1], changeTask(tickVerb, { task: id })));
  const [isOpened, setOpened] = useState(false);
  const more = useRef<HTMLButtonElement>(null);
  const closeOnEscape = (event: KeyboardEvent): void => {
    if (event.key !== "Escape" || !isOpened) return;
    event.stopPropagation();
    setOpened(false);
    more.current?.focus();
  };
  const atHand = verbs.find(
    (verb): verb is PlainVerb => verb === "release" || (verb === "start" && (offersStart || id === nextId)),
  );
  const showsPriority = !isTicked && (parent ? priority !== parent.priority : priority === "high");
  return (
    <li onKeyDown={closeOnEscape}>
      <div class={isTicked ? "task ticked" : "task"}>
        <input type="checkbox" aria-label={title} checked={isTicked} onChange={tick} />
        <div>
          {shownId(card) !== id && <span class="soft">{shownId(card)} </span>}
          <RecordLink record={card} /> {id === nextId && <Badge tone="good">up next</Badge>}
          {showsPriority && <Badge tone={priority === "high" ? "warn" : ""}>{priority}</Badge>}
          {parent && status === "in-progress" && <Badge tone="good">in progress</Badge>}
          {status === "dropped" && <Badge>dropped</Badge>}
          {!parent && <StepOf card={card} />}
          <Standing card={card} />
        </div>
        <span class="soft number">
          {!parent && completed
            ? completed
            : steps.length > 0 && `${steps.filter((step) => isFinished(step.status)).length} of ${steps.length}`}
        </span>
        {atHand && <VerbButton card={card} verb={atHand} look="quiet" />}
        <button
          ref={more}
          type="button"
          class="quiet more"
          aria-label={`More: ${title}`}
          aria-expanded={isOpened}
          onClick={() => setOpened(!isOpened)}
        >
          ···
        </button>
      </div>
      {isOpened && <Actions card={card} shown={[atHand, "done"]} />}
      <Steps card={card} nextId={nextId} />
    </li>
  );
}

function Steps({ card, nextId }: TaskProps): JSX.Element | null {
  return card.steps.length ? (
    <ul class="steps">
      {card.steps.map((step) => (
        <TaskRow key={step.id} card={step} nextId={nextId} parent={card} />
      ))}
    </ul>
  ) : null;
}

/** The part of a record's page that is particular to a task. */
export function TaskDetail({ id }: { id: string }): JSX.Element {
  return (
    <Loading of={useAnswer("taskCard", { task: id })}>
      {({ card, nextId }) =>
        card && (
          <div key={card.id} class="task-detail" data-steady>
            <div>
              {card.id === nextId && <Badge tone="good">up next</Badge>}
              <StepOf card={card} />
              <Standing card={card} />
            </div>
            <Actions card={card} />
            {card.steps.length > 0 && <h3>Steps</h3>}
            <Steps card={card} nextId={nextId} />
          </div>
        )
      }
    </Loading>
  );
}
