/** How the model calls each host's tools. */
export const DIALECTS = {
  claude: {
    create: (file_path, content = "x") => ({ tool: "Write", input: { file_path, content } }),
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    shell: (command) => ({ tool: "Bash", input: { command } }),
    mcp: (name, input) => ({ tool: `mcp__memslip__${name}`, input }),
  },
  codex: {
    create: (path, content = "x") => ({
      tool: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\n`,
    }),
    read: (path) => DIALECTS.codex.shell(`cat ${path}`),
    shell: (cmd) => ({ tool: "exec_command", input: { cmd, login: false } }),
    mcp: (tool, input) => ({ tool, namespace: "mcp__memslip", input }),
  },
  gemini: {
    create: (file_path, content = "x") => ({ tool: "write_file", input: { file_path, content } }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    mcp: (name, input) => ({ tool: `mcp_memslip_${name}`, input }),
  },
  copilot: {
    create: (path, file_text = "x") => ({ tool: "create", input: { path, file_text } }),
    read: (path) => ({ tool: "view", input: { path } }),
    shell: (command) => ({ tool: "bash", input: { command, description: "Run" } }),
    mcp: (name, input) => ({ tool: `memslip-${name}`, input }),
  },
  opencode: {
    create: (filePath, content = "x") => ({ tool: "write", input: { filePath, content } }),
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    shell: (command) => ({ tool: "bash", input: { command, description: "Run" } }),
    mcp: (name, input) => ({ tool: `memslip_${name}`, input }),
  },
};

/** Lets every shell command run unasked, so that only memslip can stop one. */
export const UNASKED = {
  claude: { args: ["--allowedTools", "Bash"] },
  gemini: { argv: ["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", "Go on"] },
};
