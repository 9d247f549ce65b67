// ANTHROPIC_API_KEY=... ANTHROPIC_MODEL=... node anthropic.mjs "Remember that we deploy on Tuesdays"
import Anthropic from "@anthropic-ai/sdk";
import { betaMemoryTool } from "@anthropic-ai/sdk/helpers/beta/memory";
import { openMemoryTool } from "memslip/anthropic";

const model = process.env.ANTHROPIC_MODEL;
const prompt = process.argv.slice(2).join(" ");
if (!model || !prompt) {
  console.error("Usage: ANTHROPIC_API_KEY=KEY ANTHROPIC_MODEL=MODEL node anthropic.mjs PROMPT");
  process.exit(2);
}

const handlers = await openMemoryTool(process.cwd(), { create: true });
try {
  const reply = await new Anthropic().beta.messages.toolRunner({
    model,
    max_tokens: 2048,
    max_iterations: 20,
    tools: [betaMemoryTool(handlers)],
    messages: [{ role: "user", content: prompt }],
  });
  for (const block of reply.content) if (block.type === "text") console.log(block.text);
} finally {
  await handlers.close();
}
