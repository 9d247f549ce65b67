// Recognises what a prompt says about memory, other than a standing instruction: a request to remember or forget, a
// reference to an earlier chat, or a correction.
import { proseLines, sentencesOf } from "./prose.ts";

export interface MemoryRequest {
  verb: "remember" | "forget";
  subject: string;
}

/** "Remember that…" or "forget that…". */
export function memoryRequest(prompt: string): MemoryRequest | undefined {
  if (!/remember|forget|记住|记一下|忘/i.test(prompt)) return undefined;
  const lead = `(?:^|[,;:，] ?)(?:(?:and|also|oh|ok|please|actually|now|just|(?:can|could) you|you can)[, ]+|请|帮我)*`;
  const pattern = new RegExp(
    String.raw`${lead}(?:(remember(?: that| this:|:|,| (?=we|i |my|our|the))|(?:don'?t|do not) forget(?: that|:)|记住|记一下)|forget (?:that|about|what i (?:said|told you)(?: about)?|(?=(?:the|my) ))|忘掉|忘记(?!了)|忘了(?=之前|我))[\s:：，,]*(\S.*)`,
    "i",
  );
  for (const sentence of proseLines(prompt).flatMap(({ text }) => sentencesOf(text))) {
    const [, remembers, subject] = pattern.exec(sentence) ?? [];
    if (subject) return { verb: remembers ? "remember" : "forget", subject };
  }
  return undefined;
}

/** Returns a prompt without its reference to an earlier conversation, or `undefined` if it has no such reference. */
export function aboutEarlierChat(prompt: string): string | undefined {
  const hint = /last |yesterday|earlier|previous|other day| ago|we |you |our |上次|上回|之前|昨天|前天|上周|以前/;
  if (!hint.test(prompt.toLowerCase())) return undefined;
  const reference =
    /\b(?:last (?:time|week|night|session|chat|conversation|\w+day)|yesterday|the other day|(?:days|weeks|while) ago|(?:earlier|previous|past|prior|other|our) (?:session|chat|conversation|discussion)s?|(?:we|you) (?:already |had |have |were )?(?:discuss(?:ed|ing)?|talk(?:ed|ing)? about|said|told me|suggested|mentioned|recommended|proposed|agreed|decided)|did (?:we|you) (?:say|decide|agree|suggest|recommend|conclude)|remember when)\b|上次|上回|昨天|前天|上周|(?:之前|以前)(?:我们|你)?(?:说|聊|讨论|提)/g;
  const rest = prompt.toLowerCase().replace(reference, " ");
  return rest === prompt.toLowerCase() ? undefined : rest;
}

export function isCorrection(prompt: string): boolean {
  return /^(?:no|nope|wrong|stop)\b[,.! ]|\b(?:i (?:already |just )?(?:said|told you|asked)|that'?s (?:not|wrong)|not what i|you (?:forgot|ignored|keep|still|broke)|still (?:wrong|broken)|how many times)\b|不对|错了|我说过|又忘/i.test(
    prompt.slice(0, 300),
  );
}

const PERSONAL = [
  /\bI(?:'d| would)? (?:really |personally )?(?:prefer|like|love|hate|dislike|don't like|can't stand)\b|\bpersonally\b/i,
  /\b(?:call|address|ask|tell|show|give|remind|warn|flatter|(?:to|with|for)) me\b/i,
  /\bmy (?:name|pronouns|laptop|machine|computer|editor|shell|terminal|time ?zone|language|preference)/i,
  /\b(?:answer|reply|respond|speak|talk)(?: only)? in\b|\byour (?:answers|replies|responses|tone)\b|\bapologi[sz]/i,
  /叫我|我(?:更)?喜欢|我习惯|用.{1,3}文(?:回答|回复)/,
];

/** Whether an instruction is plainly about the person, or about how the agent talks to them. */
export function isPersonal(instruction: string): boolean {
  return PERSONAL.some((pattern) => pattern.test(instruction));
}
