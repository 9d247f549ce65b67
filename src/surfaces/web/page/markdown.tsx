// Markdown becomes elements, never HTML, so a record's text cannot be anything but text.
import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChildren, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { withoutComments } from "../../../core/records/markdown.ts";
import { memoryLink } from "./route.ts";

const parser = new MarkdownIt({ html: false });

function anchor(target: string, children: ComponentChildren): ComponentChildren {
  const id = /--([0-9a-z]{10})\.md$/.exec(target)?.[1];
  if (/^https?:\/\//i.test(target))
    return (
      <a href={target} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  return id ? <a href={memoryLink(id)}>{children}</a> : <span title={target}>{children}</span>;
}

function leaf(token: Token): ComponentChildren {
  const { type, content } = token;
  if (type === "inline") return elementsOf(token.children ?? []);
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

function branch(token: Token, children: ComponentChildren[], next: Token | undefined): ComponentChildren {
  const isLiteral =
    /^(?:em|strong)_open$/.test(token.type) && (token.markup === "__" || /^[a-z\d]/i.test(next?.content ?? ""));
  if (token.type === "link_open") return anchor(String(token.attrGet("href")), children);
  // A body's headings rank below the record's own title.
  if (token.type === "heading_open") return <h3 class={token.tag}>{children}</h3>;
  // A wide table scrolls, so it must be able to take the keyboard's focus.
  if (token.type === "table_open") return h("table", { tabIndex: 0 }, children);
  // The marks of __init__.py and 2*3*4 are no emphasis, and the model is sent them too.
  if (isLiteral) return [token.markup, ...children, token.markup];
  return token.hidden
    ? children
    : h(token.tag, token.tag === "ol" ? { start: Number(token.attrGet("start") ?? 1) } : null, children);
}

function elementsOf(tokens: readonly Token[]): ComponentChildren[] {
  const top: ComponentChildren[] = [];
  const open: { token: Token; children: ComponentChildren[] }[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.nesting > 0) open.push({ token, children: [] });
    else {
      const closed = token.nesting < 0 ? open.pop() : undefined;
      const siblings = open.at(-1)?.children ?? top;
      siblings.push(closed ? branch(closed.token, closed.children, tokens[index + 1]) : leaf(token));
    }
  }
  return top;
}

export function Markdown({ text }: { text: string }): JSX.Element {
  return <div class="prose">{useMemo(() => elementsOf(parser.parse(withoutComments(text), {})), [text])}</div>;
}
