// Runs one real host in a project folder against the mock model. See docs/contributing.md.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { startMock } from "./mock-model.mjs";

const SELF = fileURLToPath(import.meta.url);
const KEY = "dummy-key-for-the-mock-model";

/** Writes a user-level file unless an earlier run, or the test, already did. */
function seed(path, content) {
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
}

// Per host: seed the home folder, then give the environment and the two command lines.
const HOSTS = {
  claude({ home, project, url, prompt, resume, trust }) {
    seed(join(home, ".claude.json"), {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: trust ? { [project]: { hasTrustDialogAccepted: true } } : {},
    });
    const common = ["--permission-mode", "acceptEdits", ...(resume ? ["--continue"] : [])];
    return {
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_AUTOUPDATER: "1",
        DISABLE_TELEMETRY: "1",
      },
      headless: ["-p", prompt, ...common],
      terminal: common,
    };
  },

  codex({ home, project, url, prompt, resume, trust }) {
    const path = join(home, ".codex/config.toml");
    seed(
      path,
      [
        'model = "gpt-5.5"',
        'model_provider = "mock"',
        'sandbox_mode = "workspace-write"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "features.daemon_auto_start = false",
        "[notice.model_migrations]", // skips the "try a newer model" screen
        '"gpt-5.5" = "gpt-6-sol"',
        "[model_providers.mock]",
        'name = "mock"',
        `base_url = "${url}/v1"`,
        'env_key = "MOCK_API_KEY"',
        ...(trust ? [`[projects.${JSON.stringify(project)}]`, 'trust_level = "trusted"'] : []),
        "",
      ].join("\n"),
    );
    writeFileSync(path, readFileSync(path, "utf8").replace(/http:\/\/127\.0\.0\.1:\d+/, url));
    const flags = trust ? ["--dangerously-bypass-hook-trust"] : [];
    const again = resume ? ["resume", "--last"] : [];
    return {
      env: { MOCK_API_KEY: KEY },
      headless: ["exec", "--skip-git-repo-check", ...flags, ...again, prompt],
      terminal: [...flags, ...again],
    };
  },

  gemini({ home, project, url, prompt, resume, trust }) {
    seed(join(home, ".gemini/settings.json"), {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    });
    if (trust) seed(join(home, ".gemini/trustedFolders.json"), { [project]: "TRUST_FOLDER" });
    const common = ["-m", "gemini-2.5-pro", "--approval-mode", "auto_edit", ...(resume ? ["-r", "latest"] : [])];
    return {
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
      headless: [...common, "-p", prompt],
      terminal: common,
    };
  },

  opencode({ url, prompt, resume }) {
    const config = {
      model: "anthropic/claude-sonnet-4-5",
      enabled_providers: ["anthropic"],
      provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: KEY } } },
      share: "disabled",
    };
    const common = resume ? ["--continue"] : [];
    return {
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        npm_config_offline: "true",
      },
      headless: ["run", ...common, prompt],
      terminal: common,
    };
  },

  copilot({ home, project, url, prompt, resume, trust }) {
    if (trust) seed(join(home, ".copilot/config.json"), { trustedFolders: [project] });
    const common = ["--allow-all-tools", ...(resume ? ["--continue"] : [])];
    return {
      env: {
        COPILOT_PROVIDER_TYPE: "anthropic",
        COPILOT_PROVIDER_BASE_URL: url,
        COPILOT_PROVIDER_API_KEY: KEY,
        COPILOT_MODEL: "claude-sonnet-4.5",
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
      },
      headless: ["-p", prompt, ...common],
      terminal: common,
    };
  },
};

/** Only npm-installed copies are used, never a host found on PATH. */
export function findHost(name) {
  for (let dir = resolve(process.env.HOSTS_DIR ?? dirname(SELF)); ; dir = dirname(dir)) {
    const path = join(dir, "node_modules/.bin", name);
    if (existsSync(path)) return path;
    if (dir === dirname(dir)) throw new Error(`${name} is not installed: run npm install, or set HOSTS_DIR`);
  }
}

async function runHeadless(argv, options, timeoutMs) {
  const child = spawn(argv[0], argv.slice(1), { ...options, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const output = { stdout: "", stderr: "", timedOut: false };
  child.stdout.on("data", (data) => (output.stdout += data));
  child.stderr.on("data", (data) => (output.stderr += data));
  const timer = setTimeout(() => {
    output.timedOut = true;
    process.kill(-child.pid, "SIGKILL");
  }, timeoutMs);
  const [code] = await once(child, "close");
  clearTimeout(timer);
  return { code, ...output };
}

/** Drives the interactive UI through a private tmux server; returns the screen after each step. */
async function runInTerminal(argv, options, timeoutMs, keys) {
  const socket = join(options.env.TMPDIR, "tmux");
  const tmux = (...args) => execFileSync("tmux", ["-S", socket, ...args], { ...options, encoding: "utf8" });
  const screen = () => tmux("capture-pane", "-p").trimEnd();
  const deadline = Date.now() + timeoutMs;
  const screens = [];
  tmux("new-session", "-d", "-x", "160", "-y", "60", ...argv, ";", "set", "remain-on-exit", "on");
  try {
    for (const { wait, type, press, pause = 0 } of keys) {
      while (wait && !new RegExp(wait).test(screen())) {
        if (Date.now() > deadline) return { screens: [...screens, screen()], timedOut: true };
        await sleep(200);
      }
      if (type) tmux("send-keys", "-l", type);
      await sleep(600); // an Enter straight after text is taken as part of a paste
      if (type || press) tmux("send-keys", press ?? "Enter");
      await sleep(pause);
      screens.push(screen());
    }
    return { screens, timedOut: false };
  } finally {
    tmux("kill-server");
  }
}

async function runJob(job) {
  const mock = await startMock(job.script);
  try {
    const host = HOSTS[job.host]({ ...job, url: mock.url });
    const env = {
      HOME: job.home,
      TMPDIR: job.tmp,
      PATH: [dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
      LANG: "C.UTF-8",
      ...host.env,
      ...job.env,
    };
    const argv = [job.bin, ...(job.argv ?? (job.keys ? host.terminal : host.headless)), ...job.args];
    const run = job.keys ? runInTerminal : runHeadless;
    const output = await run(argv, { cwd: job.cwd, env }, job.timeoutMs, job.keys);
    return { ...output, home: job.home, requests: mock.requests };
  } finally {
    mock.close();
  }
}

/** A command prefix that leaves loopback as the only network, or undefined if none works here. */
export function findIsolation() {
  const script = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  return [
    ["unshare", "-n", ...script],
    ["unshare", "-rn", ...script],
  ].find(([command, ...args]) => spawnSync(command, [...args, "true"]).status === 0);
}

export async function runHost(options) {
  if (!HOSTS[options.host]) throw new Error(`host must be one of: ${Object.keys(HOSTS).join(", ")}`);
  const isolation = findIsolation();
  if (!isolation && !options.allowNetwork) {
    throw new Error("cannot create a network namespace; pass allowNetwork to run without one");
  }
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "host-")));
  const project = realpathSync(options.project);
  const job = {
    prompt: "hello",
    trust: true,
    args: [],
    timeoutMs: 90_000,
    ...options,
    project,
    cwd: resolve(project, options.cwd ?? "."),
    home: resolve(options.home ?? join(dir, "home")),
    tmp: join(dir, "tmp"),
    bin: findHost(options.host),
  };
  for (const path of [job.home, job.tmp]) mkdirSync(path, { recursive: true });
  const file = join(dir, "job.json");
  writeFileSync(file, JSON.stringify(job));

  // The mock and the host must share a namespace, so both start from a second copy of this script.
  const [command, ...args] = [...(isolation ?? []), process.execPath, SELF, "--job", file];
  const [code] = await once(spawn(command, args, { stdio: ["ignore", "ignore", "inherit"] }), "close");
  if (code !== 0) throw new Error(`the ${options.host} run failed with status ${code}`);
  return { ...JSON.parse(readFileSync(`${file}.result`, "utf8")), isolated: Boolean(isolation), dir };
}

if (process.argv[1] && realpathSync(process.argv[1]) === SELF) {
  const text = { type: "string" };
  const flag = { type: "boolean" };
  const {
    values,
    positionals: [host, project = "."],
  } = parseArgs({
    allowPositionals: true,
    options: { job: text, script: text, prompt: text, home: text, resume: flag, "allow-network": flag },
  });
  const read = (path) => JSON.parse(readFileSync(path, "utf8"));
  if (values.job) {
    writeFileSync(`${values.job}.result`, JSON.stringify(await runJob(read(values.job))));
  } else {
    const script = values.script && read(values.script);
    const result = await runHost({ ...values, host, project, script, allowNetwork: values["allow-network"] });
    console.log(JSON.stringify(result, null, 2));
    process.exitCode = result.code ?? 1;
  }
}
