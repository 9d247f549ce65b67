// Run in a store by the speed benchmark. Prints the CPU milliseconds of a process's first call, and of its later turns.
import { openMemory } from "../dist/lib/index.js";
import { textSource } from "./store.mjs";

const text = textSource();
const messageAt = (index) =>
  index % 2 ? { role: "assistant", content: text.prose(1500) } : { role: "user", content: text.prompt() };
const all = Array.from({ length: 1040 }, (_, index) => messageAt(index));
const memory = await openMemory(".", { onWarning() {} });
const times = [];
for (let count = 1000; count < all.length; count += 2) {
  const input = { history: all.slice(0, count), message: all[count] };
  const before = process.cpuUsage();
  await memory.assemble(input);
  const { user, system } = process.cpuUsage(before);
  times.push((user + system) / 1000);
}
await memory.close();
console.log(JSON.stringify(times));
