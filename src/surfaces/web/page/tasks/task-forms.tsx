// The forms for a new task or step, and for why a task is blocked.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { PRIORITIES, type Priority } from "../../../../core/records/record.ts";
import type { Card } from "../../../../features/tasks/board.ts";
import { itemsIn } from "../../form/fields.ts";
import { submitOnCtrlEnter, useForm } from "../forms/use-form.ts";
import { showNotice } from "../shared/notice.tsx";
import { capitalise, Failed } from "../shared/parts.tsx";
import { useAnswer } from "../shared/server.ts";
import { changeTask, changeText, TASK_OFFERS } from "../shared/task-calls.ts";

const BLANK = {
  text: "",
  notes: "",
  priority: "normal" as Priority,
  under: "",
  after: [] as string[],
  tags: "",
  paths: "",
  cites: "",
  own: false,
};
type Typed = typeof BLANK;

const focus = (element: HTMLElement | null): void => element?.focus();

export function PrioritySelect({
  value,
  onChange,
  normalLabel = "Normal",
}: {
  value: Priority;
  onChange(priority: Priority): void;
  normalLabel?: string;
}): JSX.Element {
  return (
    <label>
      Priority
      <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value as Priority)}>
        {PRIORITIES.map((priority) => (
          <option key={priority} value={priority}>
            {priority === "normal" ? normalLabel : capitalise(priority)}
          </option>
        ))}
      </select>
    </label>
  );
}

function Options({
  typed,
  change,
  isStep,
}: {
  typed: Typed;
  change(part: Partial<Typed>): void;
  isStep: boolean;
}): JSX.Element {
  const tasks = useAnswer("unfinishedTasks", {}).value ?? [];
  const choose = (label: string, value: string, none: string, onChange: (id: string) => void): JSX.Element => (
    <label key={label}>
      {label}
      <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        <option value="">{none}</option>
        {tasks.map(({ id, title, parent }) => (
          <option key={id} value={id}>
            {parent ? `– ${title}` : title}
          </option>
        ))}
      </select>
    </label>
  );
  const field = (label: string, name: "tags" | "paths" | "cites", example: string): JSX.Element => (
    <label>
      {label}
      <input
        value={typed[name]}
        placeholder={example}
        onInput={({ currentTarget }) => change({ [name]: currentTarget.value })}
      />
    </label>
  );
  // There is always one more choice than is made, for another task to wait for.
  const after = [...typed.after, ""];
  return (
    <div class="form task-options">
      <div class="pair">
        <PrioritySelect
          normalLabel={isStep || typed.under ? "As its task" : "Normal"}
          value={typed.priority}
          onChange={(priority) => change({ priority })}
        />
        {!isStep && choose("Step of", typed.under, "No task", (under) => change({ under }))}
        {after.map((value, index) =>
          choose(index ? `And after (${index + 1})` : "After", value, "No task", (id) =>
            change({ after: after.with(index, id).filter(Boolean) }),
          ),
        )}
      </div>
      <div class="pair">
        {field("Tags", "tags", "database, orders")}
        {field("Paths", "paths", "src/db/**")}
        {field("Cites", "cites", "src/db/pool.ts:12")}
      </div>
      <label>
        Notes
        <textarea
          rows={2}
          value={typed.notes}
          onInput={({ currentTarget }) => change({ notes: currentTarget.value })}
        />
      </label>
      {!isStep && (
        <div>
          <label class="check">
            <input
              type="checkbox"
              checked={typed.own}
              onChange={({ currentTarget }) => change({ own: currentTarget.checked })}
            />{" "}
            Keep it in memory's own files, and not in the project's task list or tracker
          </label>
        </div>
      )}
    </div>
  );
}

/** With `parent`, it adds a step. It stays open for the next one. */
export function NewTask({ parent }: { parent?: Card }): JSX.Element {
  const form = useForm(`new task ${parent?.id ?? ""}`, BLANK);
  const { typed, change, failure } = form;
  const latest = useRef(typed);
  latest.current = typed;
  const [isOpened, setOpened] = useState(JSON.stringify({ ...typed, text: "" }) !== JSON.stringify(BLANK));
  const add = async (event: Event, own: boolean): Promise<void> => {
    await form.submit(event, async () => {
      const task = await changeTask("addTask", {
        text: `${typed.text}\n${typed.notes}`.trim(),
        priority: typed.priority,
        under: parent?.id ?? (typed.under || undefined),
        after: typed.after,
        tags: itemsIn(typed.tags, "phrases"),
        paths: itemsIn(typed.paths, "words"),
        cites: itemsIn(typed.cites, "words"),
        own,
      });
      showNotice(changeText("Added")(task), task, TASK_OFFERS);
      // What was typed meanwhile is the next task. A repeat added nothing, so its text stays too.
      if (!task.changed || latest.current !== typed) return undefined;
      change(BLANK);
      return task;
    });
  };
  const name = parent ? `New step of ${parent.title}` : "New task";
  return (
    <form
      class="new-task"
      aria-label={parent ? "Add a step" : "Add a task"}
      onSubmit={(event) => add(event, typed.own)}
      onKeyDown={submitOnCtrlEnter}
    >
      <div class="ask">
        <input
          {...(parent ? { ref: focus } : { id: "search" })}
          aria-label={name}
          placeholder={parent ? "New step" : "New task"}
          value={typed.text}
          onInput={({ currentTarget }) => change({ text: currentTarget.value })}
          required
          autocomplete="off"
        />
        <button type="button" class="quiet" aria-expanded={isOpened} onClick={() => setOpened(!isOpened)}>
          Options
        </button>
        <button type="submit" class="primary">
          Add
        </button>
      </div>
      {isOpened && <Options typed={typed} change={change} isStep={Boolean(parent)} />}
      {failure && (
        <Failed failure={failure}>
          {failure.code === "has-tracker" && "action" in failure && (
            <button type="button" onClick={(event) => add(event, true)}>
              Keep it in memory instead
            </button>
          )}
        </Failed>
      )}
    </form>
  );
}

export function BlockForm({ card, onDone }: { card: Card; onDone(): void }): JSX.Element {
  const { typed, change, failure, submit } = useForm(`block ${card.id}`, { reason: card.blocker ?? "" });
  const block = async (event: Event): Promise<void> => {
    const work = async () => {
      const task = await changeTask("block", { task: card.id, reason: typed.reason });
      showNotice(changeText("Blocked")(task), task, TASK_OFFERS);
      return task;
    };
    if (await submit(event, work)) onDone();
  };
  return (
    <form class="new-task" onSubmit={block}>
      <div class="ask">
        <input
          ref={focus}
          aria-label={`What blocks ${card.title}`}
          placeholder="What is it waiting for?"
          value={typed.reason}
          onInput={({ currentTarget }) => change({ reason: currentTarget.value })}
          autocomplete="off"
        />
        <button type="submit" class="primary">
          Block
        </button>
      </div>
      {failure && <Failed failure={failure} />}
    </form>
  );
}
