import type { Project } from "../../../core/project/project.ts";
import type { Input } from "../../../features/inputs.ts";
import { titlesIn } from "../record-detail.ts";
import type { Operations } from "./calls.ts";

export function sessionCalls(project: Project, memory: Operations) {
  return {
    sessions: (input: Input<"sessions">) => memory.sessions(input),
    async session({ id }: { id: string }) {
      const session = await memory.session(id);
      return {
        ...session,
        titles: await titlesIn(
          project,
          session.sent.map(({ receipt }) => receipt),
        ),
      };
    },
    why: ({ text, session }: Omit<Input<"why">, "transcript">) => memory.why(text, { session }),
  };
}
