import type { Command } from "commander";

const HELP = `
Examples:
  source <(memslip completion bash)       # in ~/.bashrc; it needs bash-completion
  source <(memslip completion zsh)        # in ~/.zshrc, after compinit
  memslip completion fish | source        # in ~/.config/fish/config.fish
  memslip completion powershell | Out-String | Invoke-Expression`;

/**
 * This must be added last, since it reads the other commands. The shell scripts call the hidden `complete` on each Tab.
 */
export async function addCompletionCommand(program: Command, [asked]: readonly string[]): Promise<void> {
  if (asked === "completion" || asked === "complete")
    (await import("@bomb.sh/tab/commander")).default(program, { completionCommandName: "completion" });
  const command =
    program.commands.find((each) => each.name() === "completion") ?? program.command("completion <shell>");
  command.description("Print completions for bash, zsh, fish or powershell").addHelpText("after", HELP);
}
