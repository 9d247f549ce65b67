// Reduces the ways in which people write the same words.

/** Lower case, without accents, emphasis or full-width forms, so that one pattern serves every spelling. */
export function foldSpelling(text: string): string {
  const plain = text.slice(0, 1000).normalize("NFKD").toLowerCase();
  return plain
    .replace(/[\u0300-\u036f*`]/g, "")
    .replaceAll("ı", "i")
    .normalize("NFC")
    .replace(/\s+/g, " ")
    .trim();
}

const ENTITIES: Readonly<Record<string, string>> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  nbsp: " ",
  mdash: "—",
  ndash: "–",
  rarr: "→",
};
/** Only tags that style text, since `List<T>` is part of a title. */
const HTML_TAG =
  /<\/?(?:a|b|big|br|center|code|del|div|em|font|h[1-6]|i|img|ins|kbd|mark|p|s|small|span|strike|strong|sub|sup|table|t[dhrt]|u)(?:\s[^<>]*)?\/?>|<!--.*?-->/g;
/** Marks that are meant literally are moved to Unicode's private use area while the others are removed. */
const PRIVATE_USE = 0xe000;

const hideMarks = (text: string): string =>
  text.replace(/[!-/:-@[-`{-~]/g, (mark) => String.fromCharCode(PRIVATE_USE + mark.charCodeAt(0)));

function entityText(whole: string, name: string): string {
  const code = name.startsWith("#") ? Number(name.slice(1).replace(/^x/i, "0x")) : 0;
  return code >= 32 && code <= 0x10ffff ? String.fromCodePoint(code) : (ENTITIES[name] ?? whole);
}

/** A line of Markdown as it reads once rendered: without emphasis, links, images, tags or a heading's anchor. */
export function plainText(line: string): string {
  return line
    .slice(0, 1000)
    .replace(/\\([!-/:-@[-`{-~])|(`+)(.+?)\2/g, (_, escaped, __, code) => hideMarks(escaped ?? code))
    .replace(/!\[[^[\]]*\](?:\([^()]*\)|\[[^[\]]*\])/g, "")
    .replace(/\[([^[\]]*)\]\((?:[^()]|\([^()]*\))*\)/g, "$1")
    .replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g, "$1")
    .replace(/<(https?:[^\s<>]*)>/g, "$1")
    .replace(/<br ?\/?>|<\/t[dh]>/g, " ")
    .replace(HTML_TAG, "")
    .replaceAll("`", "")
    .replace(/\s(?:\{:? ?#[^{}]*\}|#+)\s*$/, "")
    .replace(/(\*\*|~~)(?=[^\s/])(.+?)(?<=\S)\1/g, "$2")
    .replace(/(?<![\p{L}\p{N}*_/])(\*|__?)(?=[^\s.*/])(.+?)(?<=\S)\1(?![\p{L}\p{N}*_]|\.\w)/gu, "$2")
    .replace(/&(#?\w{2,8});/g, entityText)
    .replace(/[\ue021-\ue07e]/g, (hidden) => String.fromCharCode(hidden.charCodeAt(0) - PRIVATE_USE))
    .replace(/\s+/g, " ")
    .trim();
}
