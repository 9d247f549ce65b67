import { fileURLToPath } from "node:url";
import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import packageJson from "../../../package.json" with { type: "json" };
import { neutralised } from "../../core/budget/entries.ts";
import { clip } from "../../core/records/lines.ts";
import { withoutSureSecrets } from "../../core/records/secrets/scrubbed.ts";
import { errorText, warningText } from "../tools/results.ts";
import { TOOLS } from "../tools/tools.ts";
import type { ServedMemory } from "./served.ts";

// Codex shows about 250 characters of this, and nothing of the tools until the model looks for them.
const INSTRUCTIONS =
  "Project memory across sessions. Call brief first unless you were sent a [memslip] brief. search before deciding; remember rules, decisions and facts as they come up; log before you commit, and handoff if work is left.";
const RECORD_URI = "memslip://record/";
const PAGE_RESOURCES = 100;
const PROMPTS = [
  { name: "handoff", description: "Record this session's work, so that a fresh one can take over" },
  { name: "resume", description: "Pick up the work where the last session left it" },
];
const HAND_OFF =
  "Hand this work off. With memslip's tools: save any rule, decision or fact from this session that is not saved yet, bring the tasks up to date, log what is finished, and write a handoff that says what is under way and what to do first.";
const RESUME = "Resume the work. Say in two lines where it stands, then take the next step.";

/** The server offers every tool, under its own name. */
export const mcpToolName = (tool: string): string => tool;

const asText = (text: string) => ({ type: "text", text }) as const;

const refusal = (message: string): Error => new ProtocolError(ProtocolErrorCode.InvalidParams, message);

function addTools(server: Server, served: ServedMemory): void {
  // A client that starts the server outside any project needs a way to name one.
  const folder: Record<string, Record<string, string>> = served.isInProject
    ? {}
    : { folder: { type: "string", description: "The project's absolute path" } };
  server.setRequestHandler("tools/list", () => ({
    tools: (served.isSilent ? [] : TOOLS).map(({ run, ...tool }) =>
      tool.name === "brief" ? { ...tool, inputSchema: { ...tool.inputSchema, properties: folder } } : tool,
    ),
  }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const tool = TOOLS.find(({ name }) => name === params.name);
    if (!tool)
      throw refusal(`There is no tool "${params.name}". Use one of: ${TOOLS.map(({ name }) => name).join(", ")}.`);
    try {
      const { folder: named, ...input } = params.arguments ?? {};
      const memory = await served.memory({ folder: named, meta: params._meta });
      const text = await tool.run(input, { memory, nameOf: mcpToolName });
      const warnings = served.takeWarnings().map((problem) => warningText(problem, mcpToolName));
      return { content: [asText([text, ...warnings].join("\n"))] };
    } catch (error) {
      return { content: [asText(errorText(error, mcpToolName))], isError: true };
    }
  });
}

function addResources(server: Server, served: ServedMemory): void {
  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: [{ name: "record", uriTemplate: `${RECORD_URI}{id}`, mimeType: "text/markdown" }],
  }));
  server.setRequestHandler("resources/list", async ({ params }) => {
    const records = await served.memory().then(
      (memory) => memory.list(),
      () => [],
    );
    const cursor = params?.cursor ?? "0";
    if (!/^\d+$/.test(cursor)) throw refusal(`"${clip(cursor, 40)}" is not a cursor that this server gave.`);
    const from = Number(cursor);
    const end = from + PAGE_RESOURCES;
    return {
      resources: records.slice(from, end).map(({ id, kind, title }) => ({
        uri: RECORD_URI + id,
        name: clip(title, 100),
        description: kind,
        mimeType: "text/markdown",
      })),
      ...(end < records.length && { nextCursor: String(end) }),
    };
  });
  server.setRequestHandler("resources/read", async ({ params: { uri } }) => {
    try {
      const { title, body } = await (await served.memory()).show(uri.replace(RECORD_URI, ""));
      const text = await withoutSureSecrets(neutralised(`# ${title}\n\n${body}`.trimEnd()));
      return { contents: [{ uri, mimeType: "text/markdown", text }] };
    } catch (error) {
      throw refusal(errorText(error, mcpToolName));
    }
  });
}

function addPrompts(server: Server, served: ServedMemory): void {
  server.setRequestHandler("prompts/list", () => ({ prompts: PROMPTS }));
  server.setRequestHandler("prompts/get", async ({ params: { name } }) => {
    if (!PROMPTS.some((prompt) => prompt.name === name)) throw refusal(`There is no prompt "${name}".`);
    const text = name === "handoff" ? HAND_OFF : `${(await (await served.memory()).brief()).text}\n\n${RESUME}`;
    return { messages: [{ role: "user", content: asText(await withoutSureSecrets(text)) }] };
  });
}

export function createServer(served: ServedMemory): Server {
  const server = new Server(
    { name: "memslip", version: packageJson.version },
    served.isSilent
      ? { capabilities: { tools: {} } }
      : {
          capabilities: { tools: {}, resources: {}, ...(!served.isPlugin && { prompts: {} }) },
          instructions: INSTRUCTIONS,
        },
  );
  served.askForFolders(async () => {
    const { roots = [] } = server.getClientCapabilities()?.roots
      ? await server.listRoots({}, { timeout: 2000 }).catch(() => ({ roots: [] }))
      : {};
    return roots.filter(({ uri }) => uri.startsWith("file:")).map(({ uri }) => fileURLToPath(uri));
  });
  addTools(server, served);
  if (served.isSilent) return server;
  addResources(server, served);
  // A plugin has skills for these.
  if (!served.isPlugin) addPrompts(server, served);
  return server;
}
