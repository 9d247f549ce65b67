// Separates the person's own sentences in a prompt from what they pasted.

const HEAD_CHARS = 12_000;
const TAIL_CHARS = 4000;
const END_LINES = 100;
const MIN_DOCUMENT_CHARS = 200;
const FENCED = /^[ \t]*(```|~~~|""")[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;
const BULLET = /^\s*(?:[-*+•]\s+|\(?\d{1,2}(?:[.)]\s+|[、）]\s*))/;
/** Quotations, comments, diffs, shell prompts, log lines and stack frames. */
const PASTED =
  /^\s*(?:[>$%|{}<@+]|\/[/*]|\*\/|--|#(?!#* \S.{0,60}$)|at \S+[(:]|\[?\d{1,4}[-/:]\d\d|\[\w+\]|(?:\w*Error|\w*Warning|Exception|error|warning|fatal|hint|npm \w+|ERROR|WARN|INFO|DEBUG)\b[:[ ]|\S+:\d+[:\s]|\d+:\d+\s|\d+[\t→|])|[{}]\s*$|\);\s*$|^(?: {4}|\t)(?!\s*[-*] )/;

/** After "Translate this:" or "I got this email:", the words are someone else's. */
const INTRODUCES_QUOTED_TEXT =
  /(^(?:(?:please|can you|could you) )*(?:summari[sz]e|translate|proofread|rephrase|re(?:ply|spond) to)\b[^\n:.]{0,80}|\b(?:this|the following) (?:e-?mail|letter|article)\b[^\n:.]{0,40}|^(?:请|帮我)*(?:翻译|总结)[^\n：:。]{0,30})[:：]\s*\S[\s\S]*/im;

export interface ProseLine {
  text: string;
  isItem: boolean;
}

export function withoutQuotedText(prompt: string): string {
  return prompt.replace(INTRODUCES_QUOTED_TEXT, "$1");
}

export function proseLines(prompt: string): ProseLine[] {
  const unfenced = withoutQuotedText(prompt.replace(FENCED, ""));
  const isLong = unfenced.length > HEAD_CHARS + TAIL_CHARS;
  const text = isLong ? `${unfenced.slice(0, HEAD_CHARS)}\n${unfenced.slice(-TAIL_CHARS)}` : unfenced;
  const lines = text.split(/\r?\n/);
  return (lines.length > 2 * END_LINES ? [...lines.slice(0, END_LINES), ...lines.slice(-END_LINES)] : lines).flatMap(
    (line) => {
      const bare = line.replace(BULLET, "");
      return !bare.trim() || PASTED.test(bare) ? [] : [{ text: bare.trim(), isItem: bare !== line }];
    },
  );
}

export function sentencesOf(line: string): string[] {
  return line
    .split(/(?<=[^\d\s.][.!?]|\d\d[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+|(?<=[。！？])/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

export function isQuestion(sentence: string): boolean {
  return /[?？]\W*$|[吗呢][。！]?$|为什么|为啥|是不是|^(?:why|what|how(?! we)|where|which|who|(?:do|does|did|is|are|should|shall) (?:we|i|you|it|they|this|there))\b/i.test(
    sentence,
  );
}

/**
 * A prompt up to the start of a document, which is a longer text under two or more Markdown headings. Hosts record a command's
 * template, or an approved plan, as if the person had typed it.
 */
export function beforeDocument(prompt: string): string {
  const unfenced = prompt.replace(FENCED, (block) => " ".repeat(block.length));
  const [first, second] = unfenced.matchAll(/^#{1,4} +\S/gm);
  // A single "#" may as well start a shell's comment.
  const isDocument = first && second && /^##+ /m.test(unfenced) && prompt.length - first.index >= MIN_DOCUMENT_CHARS;
  return isDocument ? prompt.slice(0, first.index) : prompt;
}

/** Keeps only the start and the end of a huge prompt, because its middle is pasted text. Cut words are dropped. */
export function shortenPrompt(prompt: string, endChars: number): string {
  if (prompt.length <= 2 * endChars) return prompt;
  const start = prompt.slice(0, endChars).replace(/\s\S{0,500}$/, "");
  const end = prompt.slice(-endChars).replace(/^\S{0,500}/, "");
  return `${start}\n${end}`;
}
