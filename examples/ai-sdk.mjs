// One turn with memory, on any OpenAI-compatible endpoint. Needs: npm install ai @ai-sdk/openai-compatible
//   MODEL_URL=http://localhost:11434/v1 MODEL=qwen3 node ai-sdk.mjs "Remember that we use PostgreSQL"
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, wrapLanguageModel } from "ai";
import { openMemory } from "memslip";
import { memoryMiddleware, memoryTools } from "memslip/ai-sdk";

const { MODEL_URL: baseURL, MODEL: name, MODEL_KEY: apiKey } = process.env;
const memory = await openMemory(".", { create: true });
const model = wrapLanguageModel({
  model: createOpenAICompatible({ name: "local", baseURL, apiKey })(name),
  middleware: memoryMiddleware(memory, {
    budgetTokens: 32_000,
    onReceipt: ({ usedTokens, budgetTokens }) => console.error(`${usedTokens} of ${budgetTokens} tokens`),
  }),
});
const { text } = await generateText({
  model,
  tools: memoryTools(memory),
  stopWhen: stepCountIs(8),
  prompt: process.argv[2],
});
console.log(text);
await memory.close();
