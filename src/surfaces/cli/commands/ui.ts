import type { Command } from "commander";
import { openProject } from "../../../core/project/project.ts";
import { defineCommand, output } from "../command.ts";
import { printWarning, style } from "../terminal.ts";

async function runUi({ port }: { port?: number }, command: Command): Promise<void> {
  const { servePage } = await import("../../web/serve.ts");
  // The page is used by a person, even if an agent started the server.
  const project = await openProject(process.cwd(), {
    env: process.env,
    by: "person",
    ownsProcess: true,
    isWatching: true,
    onWarning: printWarning,
  });
  try {
    const { url, close } = await servePage(project, process.argv[1] ?? "", port);
    const stopped = new Promise((resolve) => {
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
    });
    output(
      command,
      { url },
      () =>
        `Open ${style.cyan(url)}\n${style.dim("Whoever has this link on this machine can change the memory. Ctrl-C stops it.")}`,
    );
    await stopped;
    await close();
  } finally {
    await project.close();
  }
}

export function addUiCommand(program: Command): void {
  defineCommand(program, "ui", "Serve a local page that shows the memory, the sessions and the tasks", [
    "memslip ui",
    "memslip ui --port 8080",
  ])
    .option("--port <n>", "the port to listen on (default: 7457, or any free one)", Number)
    .action(runUi);
}
