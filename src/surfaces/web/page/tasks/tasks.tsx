import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { BoardColumn } from "../../../../features/tasks/board.ts";
import { Empty, Loading, More, PageHeading } from "../shared/parts.tsx";
import { projectInfo, useAnswer } from "../shared/server.ts";
import { changedIds } from "../shared/task-calls.ts";
import { TaskRow } from "./task.tsx";
import { NewTask } from "./task-forms.tsx";

const PAGE = 30;
const LANES: Record<BoardColumn, [title: string, empty: string]> = {
  "in-progress": ["In progress", "Nothing is started."],
  blocked: ["Blocked", "Nothing is held up."],
  next: ["Next", "Nothing is ready."],
  backlog: ["Backlog", "Nothing is put off."],
  done: ["Recently done", "Nothing is finished yet."],
};

export function TasksView(): JSX.Element {
  const [most, setMost] = useState(PAGE);
  // The ids are read when the store next changes, since asking at once would move the lanes under the pointer.
  const keptIds = useMemo(() => changedIds, [projectInfo.value?.version]);
  return (
    <>
      <PageHeading title="Tasks" lead="A tick here is a tick in the file." />
      <NewTask />
      <Loading of={useAnswer("board", { most, keptIds })}>
        {({ lanes, nextId }) => {
          const lane = (name: BoardColumn): JSX.Element => {
            const { cards, total } = lanes[name];
            return (
              <section key={name} class="card" aria-labelledby={name}>
                <h2 id={name}>
                  {LANES[name][0]} {total > 0 && name !== "done" && <span class="soft">{total}</span>}
                </h2>
                {!total && <p class="soft">{LANES[name][1]}</p>}
                <ul class="tasks">
                  {cards.map((card) => (
                    <TaskRow
                      key={card.id}
                      card={card}
                      nextId={nextId}
                      offersStart={name === "next" || name === "backlog"}
                    />
                  ))}
                </ul>
                {total > cards.length && <More left={total - cards.length} onClick={() => setMost(most + 2 * PAGE)} />}
              </section>
            );
          };
          return Object.values(lanes).some(({ total }) => total) ? (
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
