// Finds where a project already keeps its tasks, so that memslip does not start a second list beside that.
import type { Project } from "../../core/project/project.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { placeOf } from "../../core/store/places.ts";

export interface Tracker {
  name: string;
  /** Its command for a new task, which takes the task's text. */
  add: string;
  /** The same for a step of the task with that id. */
  addUnder(id: string): string;
  /** Whether memslip has only copies of its tasks, so that a change here does not reach it. */
  isCopied: boolean;
  /** A project has it if one of these is there. */
  signs: string[];
}

const TRACKERS: readonly Tracker[] = [
  {
    name: "Backlog.md",
    add: "backlog task create",
    addUnder: (id) => `backlog task create --parent ${id}`,
    isCopied: false,
    signs: [
      "backlog.config.yml",
      ...["backlog", ".backlog"].flatMap((folder) => [`${folder}/config.yml`, `${folder}/tasks`]),
    ],
  },
  {
    name: "Beads",
    add: "bd create",
    addUnder: (id) => `bd create --parent ${id}`,
    isCopied: true,
    signs: ["issues.jsonl", "beads.jsonl", "config.yaml", "metadata.json"].map((name) => `.beads/${name}`),
  },
  {
    name: "Task Master",
    add: "task-master add-task --prompt",
    addUnder: (id) => `task-master add-subtask --parent ${id} --title`,
    isCopied: true,
    signs: [".taskmaster/tasks/tasks.json"],
  },
];

/** The list for the whole project. A plan for one feature, or a package's own list, is none. */
const PROJECT_LIST = /^(?:(?:\.context|docs?|tasks|memory-bank)\/)?(?:tasks|todos?)\.md$/i;

/** The tool that the project keeps its tasks in, whether or not they were imported. The setting `ownTasks` overrules it. */
export function trackerOf({ places, config }: Project): Tracker | undefined {
  if (config.ownTasks) return undefined;
  const isThere = (path: string): boolean => statIfPresent(placeOf(places, path)) !== undefined;
  const hasLinkedBoard = config.links.some((link) => /\/\.?backlog$/i.test(link) && isThere(`${link}/tasks`));
  return hasLinkedBoard ? TRACKERS[0] : TRACKERS.find(({ signs }) => signs.some(isThere));
}

/** Of the files that are read in place for the whole team, the project's task list. */
export function projectListIn({ config }: Project, paths: readonly string[]): string | undefined {
  const rank = (path: string): number => 2 * Number(/todos?\.md$/i.test(path)) + Number(path.includes("/"));
  return config.ownTasks
    ? undefined
    : paths.filter((path) => PROJECT_LIST.test(path)).sort((a, b) => rank(a) - rank(b))[0];
}
