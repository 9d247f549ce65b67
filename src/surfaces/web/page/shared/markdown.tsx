// Markdown becomes elements, never HTML, so a record's text cannot be anything but text.
import MarkdownIt, { type StateInline, type Token } from "markdown-it";
import { type ComponentChildren, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { withoutComments } from "../../../../core/records/markdown.ts";
import { memoryLink } from "./route.ts";

/** The ids of the records that a text's links lead to, by each link's target. */
type Links = Readonly<Record<string, string>>;

/** Reads the marks of src/*.ts, __init__.py and 2*3*4 as text, which is how a model is sent them too. */
function literalMarks(state: StateInline, isSilent: boolean): boolean {
  const { src, pos, posMax } = state;
  if (src[pos] !== "*" && src[pos] !== "_") return false;
  let end = pos;
  while (end < posMax && src[end] === src[pos]) end++;
  const [before, marks, after] = [src[pos - 1] ?? "", src.slice(pos, end), src.slice(end, end + 2)];
  const isInPath = before === "/" || /^(?:\/|\.[\w*{]|[_-][a-z\d])/i.test(after);
  const isInWord = /[a-z\d]/i.test(before) && /^[a-z\d]/i.test(after);
  if (!isInPath && !isInWord && marks !== "__") return false;
  if (!isSilent) state.pending += marks;
  state.pos = end;
  return true;
}

const parser = new MarkdownIt({ html: false });
// A backslash in a title or a message is more often part of a pattern or a path than an escape.
const lineParser = new MarkdownIt({ html: false }).disable(["escape", "entity", "autolink"]);
for (const each of [parser, lineParser]) each.inline.ruler.before("emphasis", "literal-marks", literalMarks);

function anchor(target: string, children: ComponentChildren, links: Links | undefined): ComponentChildren {
  if (!links) return children;
  if (/^https?:\/\//i.test(target))
    return (
      <a href={target} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  const id = Object.hasOwn(links, target) ? links[target] : /--([0-9a-z]{10})\.md(?:#|$)/.exec(target)?.[1];
  return id ? <a href={memoryLink(id)}>{children}</a> : <span title={target}>{children}</span>;
}

function leaf(token: Token, links: Links | undefined): ComponentChildren {
  const { type, content } = token;
  if (type === "inline") return elementsOf(token.children ?? [], links);
  if (type === "text") return content.replace(/^\[([ xX])\](?= )/, (_, mark) => (mark === " " ? "☐" : "☑"));
  if (type === "code_inline") return <code>{content}</code>;
  if (type === "fence" || type === "code_block")
    return (
      <pre>
        <code>{content}</code>
      </pre>
    );
  if (type === "image") return <span class="soft">[image: {content || token.attrGet("src")}]</span>;
  if (type === "hr" || type === "hardbreak") return h(token.tag, null);
  return type === "softbreak" ? "\n" : content;
}

function branch(token: Token, children: ComponentChildren[], links: Links | undefined): ComponentChildren {
  if (token.type === "link_open") return anchor(String(token.attrGet("href")), children, links);
  // A body's headings rank below the record's own title.
  if (token.type === "heading_open") return <h3 class={token.tag}>{children}</h3>;
  // A wide table scrolls, so it must be able to take the keyboard's focus.
  if (token.type === "table_open") return h("table", { tabIndex: 0 }, children);
  return token.hidden
    ? children
    : h(token.tag, token.tag === "ol" ? { start: Number(token.attrGet("start") ?? 1) } : null, children);
}

function elementsOf(tokens: readonly Token[], links: Links | undefined): ComponentChildren[] {
  const top: ComponentChildren[] = [];
  const open: { token: Token; children: ComponentChildren[] }[] = [];
  for (const token of tokens) {
    if (token.nesting > 0) open.push({ token, children: [] });
    else {
      const closed = token.nesting < 0 ? open.pop() : undefined;
      const siblings = open.at(-1)?.children ?? top;
      siblings.push(closed ? branch(closed.token, closed.children, links) : leaf(token, links));
    }
  }
  return top;
}

export function Markdown({ text, links = {} }: { text: string; links?: Links }): JSX.Element {
  const tokens = useMemo(() => parser.parse(withoutComments(text), {}), [text]);
  return <div class="prose">{elementsOf(tokens, links)}</div>;
}

/** One line of Markdown. Its links are shown as their words, since the line itself may stand in a link. */
export function inlineMarkdown(text: string): ComponentChildren {
  return /[`*_~[]/.test(text) ? elementsOf(lineParser.parseInline(text, {}), undefined) : text;
}
