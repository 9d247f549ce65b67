import { whoIsCalling } from "../../../core/hosts/hosts.ts";
import { findRecord } from "../../../core/project/find.ts";
import { parseInput, text } from "../../../core/project/input.ts";
import type { Project } from "../../../core/project/project.ts";
import { readFresh } from "../../../core/project/read.ts";
import { isGuard } from "../../../core/records/guard.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";
import { isLive } from "../../../core/records/record.ts";
import { readStep } from "../../../features/diagnose/sessions.ts";
import { usageDetail } from "../../../features/diagnose/usage.ts";
import { activityFinder, breachesOf } from "../../../features/guards/history.ts";
import type { Input } from "../../../features/inputs.ts";
import { titlesOf } from "../answers/record-detail.ts";
import type { Operations } from "./calls.ts";

export function sessionCalls(project: Project, memory: Operations) {
  return {
    sessions: (input: Input<"sessions">) => memory.sessions(input),
    async session({ id }: { id: string }) {
      const session = await memory.session(id);
      const named = [...session.sent.flatMap(({ receipt }) => receipt.items), ...session.breaches];
      return { ...session, titles: await titlesOf(project, [...new Set(named.map((each) => each.id))]) };
    },
    sessionStep: (input: { session: string; step: number }) => readStep(project, input),
    why: ({ text, session }: Omit<Input<"why">, "transcript">) => memory.why(text, { session }),
    sendToAllHosts: ({ paths }: { paths: string[] }) => memory.import({ paths, allHosts: true }),
    async usage(input: { id: string }) {
      const { id } = parseInput("ui", { id: text }, input);
      const record = await readFresh(project, (reader) => findRecord(project, reader, id));
      const breaches = breachesOf(project, record.id);
      const isInForce = isGuard(record) && isLive(record.status);
      return {
        usage: await usageDetail(project, record),
        guard: isInForce || breaches.length ? { ...activityFinder(project)(record.id), breaches, isInForce } : null,
      };
    },
    waive({ id, minutes }: Input<"waive">) {
      // Whoever started the server has its link, and an agent must not lift its own guard.
      if (minutes !== 0 && whoIsCalling(project.caller.env).by === "agent")
        throw new MemoryError(
          "person-only",
          "Only a person can waive a guard, and an agent's shell started this page.",
          {
            hint: "Start memslip ui in a terminal of your own.",
          },
        );
      return memory.waive(id, { minutes });
    },
  };
}
