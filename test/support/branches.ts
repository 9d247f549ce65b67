import { projectAt, tempMachine, tempProject } from "./project.ts";

/** A project with one commit on main, and a second author who works in the same folder. */
export function repository(files = { "src/price.ts": "export const price = 1;\n" }) {
  const project = tempProject();
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  project.commit("Start");
  return {
    project,
    memory: project.memory,
    other: projectAt(project.root, tempMachine("Mallory")),
    branch: (name) => project.git("checkout", "-qb", name),
    checkout: (name) => project.git("checkout", "-q", name),
    brief: async () => (await project.memory.brief()).text,
    squash(name) {
      project.git("checkout", "-q", "main");
      project.git("merge", "-q", "--squash", name);
      project.git("commit", "-qm", "Squash");
    },
  };
}
