// Finds the values of names that suggest a secret. Every syntax is read in the same way: a name, a link that joins it
// to its value, and the value, which is then judged. In the examples below, X stands for the value.
import { type Extent, MAX_VALUE_CHARS, valueExtent } from "./extent.ts";
import type { SecretMatch } from "./match.ts";
import { NAME_HINT, readName, type SecretName } from "./names.ts";
import { describesPassword, gradeValue, isReadable, type ValueForm } from "./values.ts";

/** One way to join a name to its value. */
interface Link {
  /** Matches the text between the name and the value. */
  link: RegExp;
  /** If set, the text before the name on its line must match this. */
  after?: RegExp;
  /** The form of an unquoted value, if this syntax allows one. With `assigned`, the rest of the line decides. */
  bare?: ValueForm | "assigned";
  quoted: ValueForm;
  /** What closes the syntax after the value. */
  closer?: string;
  /** The syntax shows that the value is a password, whatever the name. */
  isPassword?: true;
}

const LINKS: readonly Link[] = [
  // name: DB_PASSWORD, and then value: X. Also in JSON and XML.
  {
    link: /^\\?["']?,?\s{1,80}\\?["']?(?:value|default)\\?["']? ?[:=] ?|^\\?",\\?"value\\?":/i,
    bare: "setting",
    quoted: "literal",
  },
  // Terraform: variable "db_password" { default = "X" }
  { link: /^" ?\{[^}]{0,200}?default\s{1,20}= /, after: /variable "$/, quoted: "literal" },
  // The value is on the next line, after `password: |`.
  { link: /^: [|>][-+]?\r?\n[ \t]+/, bare: "setting", quoted: "literal" },
  // The value is alone on a later line after `Password:`, perhaps inside a code fence.
  { link: /^[:：]\*{0,2}[ \t]*\r?\n(?:\s*```\w*)?\s{0,80}(?=\S+[ \t]*(?:\r?\n|$))/, bare: "beside", quoted: "beside" },
  // credentials: admin / X
  { link: /^(?::| are| is) [\w.@+-]{1,60} \/ /, bare: "statement", quoted: "statement", isPassword: true },
  // gh secret set DB_PASSWORD --body X
  { link: /^["']? +(?:--body|-b|--value|--secret-string)[ =]/, bare: "literal", quoted: "literal" },
  // auth = ("user", "X")
  { link: /^ ?= ?(?:\w*Auth)?\(["'][^"'\n]{1,80}["'], ?/, quoted: "beside" },
  // password = SecretStr("X")
  { link: /^["']?(?:: ?\w+)?[ \t]*[:=][ \t]*(?:new )?[\w.:]{1,40}\(/, quoted: "beside" },
  // password: string = "X", and var password string = "X"
  { link: /^(?:\??: ?[\w&'<>[\]|. ]{1,40}?| string|\[\d*\]) {1,80}= {1,80}/, bare: "code", quoted: "literal" },
  // ${DB_PASSWORD:-X}
  { link: /^:-/, after: /\$\{$/, bare: "literal", quoted: "literal", closer: "}" },
  // DB_PASSWORD=X, password: X, "password": "X", password := X and password => X
  {
    link: /^(?:\\*["'`]\]?|\*\*)?[ \t]*(?::=|=>|\?=|=(?!= )|:(?!:\w+\b[(:;])|：)(?:\*\*(?= ))?[ \t]*/,
    bare: "assigned",
    quoted: "literal",
  },
  // getenv("DB_PASSWORD", "X")
  { link: /^["'], ?/, after: /(?:define|env|environ\.\w+|ENV\.fetch|Property|Header)\(["']$/i, quoted: "literal" },
  // env.DB_PASSWORD || "X", and os.environ.get("DB_PASSWORD") or "X"
  { link: /^["']?[\])]? (?:\|\||\?\?|or) /, after: /env\w*(?:\.get)?(?:\.|[[(]["'])$/i, quoted: "literal" },
  // ("password", "X"), setPassword("X") and password == "X"
  { link: /^(?:["'], ?|\(| [=!]==? )/, quoted: "beside" },
  // ENV DB_PASSWORD X
  {
    link: /^[ \t]+/,
    after: /(?:^|\\n)\s*(?:ENV|ARG|setx?|setenv|SetEnv|set -g?x) +$/,
    bare: "literal",
    quoted: "literal",
  },
  // --token X
  { link: /^ +/, after: /(?:^|\s)--?$/, bare: "statement", quoted: "literal" },
  // CREATE USER app WITH PASSWORD 'X'
  { link: /^ +(?=')/, after: /\b(?:with|encrypted|login|(?:user|role) \S+) $/i, quoted: "literal" },
  // The password for staging is X
  {
    link: /^[`*"']{0,2}(?: (?:for|of|on|to|in|at)(?: [^\s:]{1,40}){1,4}?)?(?:(?: (?:is|was|to|ist|es|est)(?: now| still| set to)?(?::| =)?|:| [-–—→]) +| ?(?:[是为為は]|改[为成]|设置?[为成])[:：]? ?)(?:\*\*)?/,
    bare: "statement",
    quoted: "statement",
  },
  // A cell of a table, or the next word.
  { link: /^[`*]{0,2}(?: *\| *| +)/, bare: "beside", quoted: "beside" },
];

/** Syntax that stands for the name "password". The value follows the match. */
const IMPLIED_NAMES = new RegExp(
  [
    // mysql -u root -pX
    /\b(?:mysql\w{0,8}|mariadb)\b[^\n|;]{0,200}? -p(?=\S)/,
    // sshpass -p X, and docker login -u me -p X
    /\b(?:sshpass|(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)?)(?: [^\n|;]{0,200}?)? -p ?/,
    // redis-cli -h cache -a X
    /\bredis-cli(?: [^\n|;]{0,200}?)? -a /,
    // curl -u admin:X
    /\bcurl\b(?:[^\n|;]|\\\r?\n){0,300}? (?:-u ?|--user[ =])["']?[^\s:]{0,80}:/,
    // Cookie: theme=dark; session=X
    /\b[Cc]ookie: (?:[^\n]{0,300}?[ ._-])?(?:session|sid)=/,
    // CREATE USER app IDENTIFIED BY 'X'
    /\b(?:IDENTIFIED|identified)(?: (?:WITH|with) \w+)? (?:BY|by) (?=['"])/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
const PASSWORD: SecretName = { holds: "chosen", sort: "password", words: ["password"], isUpperCase: false };
/** Matches the `Bearer ` in `Authorization: Bearer X`. */
const AUTHORIZATION_SCHEME = /^["']?(?:Bearer|Basic|Token|Bot|ApiKey) +/i;
/** Matches what follows the name in `<password>X</password>` or `<key>password</key><string>X</string>`. */
const XML_VALUE =
  /^((?:"|<\/(?:name|key)>\s{0,80}<(?:value|string)| [^<>\n]{0,80})?>(?:<!\[CDATA\[)?)(.{1,300}?)(?:\]\]>)?<\/[\w:.-]+>/;
/** Matches the text before a name that starts its line, such as `export ` or `  - db.`. */
const STARTS_LINE = /(?:^|\\n)[\s>#]*(?:- |export |set |ENV |ARG )?[\w.]*$/;

function lineBefore(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - MAX_VALUE_CHARS), at);
  return before.slice(before.lastIndexOf("\n") + 1);
}

function lineAfter(text: string, at: number): string {
  return /^[^\r\n]*/.exec(text.slice(at, at + MAX_VALUE_CHARS))?.[0] ?? "";
}

function formOfAssignment(name: SecretName, before: string, link: string, rest: string): ValueForm {
  const isTight = link === "=";
  // A keyword argument, as in connect(password=given).
  const isArgument = /(?:\(|, ?)$/.test(before) || /^[,)]/.test(rest);
  if (isTight && (name.isUpperCase || !isArgument)) return "literal";
  const endsLine = /^\s*(?:$|#|\\n)/.test(rest);
  // An indented assignment, or one to a member, is a program's and not an INI file's.
  const isProgram = link.includes("=") && /^\s|(?:self|this)\.$/.test(before);
  return endsLine && STARTS_LINE.test(before) && !isProgram ? "setting" : "code";
}

/** Judges the value that lies at `extent` from `at`. */
function matchAt(text: string, at: number, extent: Extent, name: SecretName, form: ValueForm): SecretMatch | undefined {
  const start = at + extent.start;
  const end = at + extent.end;
  const value = text.slice(start, end);
  // Markdown puts code in backticks as well as values.
  const grade = value && gradeValue(value, name, form, extent.quote !== "" && extent.quote !== "`");
  if (!grade) return undefined;
  const unread = /[\w+/=.~%-]*/y;
  unread.lastIndex = end;
  const more = extent.end >= MAX_VALUE_CHARS ? (unread.exec(text)?.[0].length ?? 0) : 0;
  return { start, end: end + more, sort: name.sort, grade };
}

/** Whether a sentence ends by giving one word as the value: "the password is swordfish", but not "… is wrong". */
function endsWithValue(link: string, line: string): boolean {
  const word = /^[A-Za-z]+(?=\s*$|[.,;!](?:\s|$))/.exec(line)?.[0];
  // A name in backticks or quotes is one that the sentence talks about, so the link must start with a space.
  const isStatement = /^(?: .*)? (?:is|was)(?: now| still| set to)?:? +$/.test(link);
  return word !== undefined && isStatement && !describesPassword(word);
}

function valueAfterName(text: string, start: number, end: number, name: SecretName): SecretMatch | undefined {
  const before = lineBefore(text, start);
  const following = text.slice(end, end + 2 * MAX_VALUE_CHARS);
  const [, tagEnd, content] = (/(?:<[\w:.]*|="|>)$/.test(before) && XML_VALUE.exec(following)) || [];
  if (tagEnd && content && !/^\s*<\w+[ >]/.test(content))
    return matchAt(text, end + tagEnd.length, { start: 0, end: content.length, quote: ">" }, name, "literal");

  for (const { link: pattern, after, bare, quoted, closer, isPassword } of LINKS) {
    const link = pattern.exec(following)?.[0];
    if (link === undefined || (after && !after.test(before))) continue;
    const scheme = AUTHORIZATION_SCHEME.exec(following.slice(link.length))?.[0] ?? "";
    const at = end + link.length + scheme.length;
    const rest = lineAfter(text, at);
    const line = (closer && rest.split(closer, 1)[0]) || rest;
    const isOwnLine = link.includes("\n") || (STARTS_LINE.test(before) && bare !== "statement" && bare !== "beside");
    const extent = valueExtent(line, lineBefore(text, at), isOwnLine || bare === "literal");
    const bareForm = bare === "assigned" ? formOfAssignment(name, before, link, line.slice(extent.end)) : bare;
    const form = extent.quote ? quoted : bareForm;
    // The value of a Cookie header is a list of names, each of which is judged in its turn.
    if (!form || (name.words.at(-1) === "cookie" && /^["']?[\w.-]+=[^=]/.test(line))) continue;
    // A passphrase of several words needs no quotes in YAML or an env file.
    const phrase = isOwnLine && name.holds === "chosen" && /^[a-z]{4,}(?: [a-z]{4,}){3,}$/.test(line);
    const isChosen = name.holds === "chosen";
    let judgedAs = isPassword ? PASSWORD : name;
    if (scheme) judgedAs = { ...name, holds: "issued" };
    // `the password is "weak"` gives the word as the value, where `the password is weak` does not.
    const givesWord = form === "statement" && isChosen && (extent.quote !== "" || endsWithValue(link, line));
    const match =
      (phrase && matchAt(text, at, { start: 0, end: line.length, quote: "" }, name, "statement")) ||
      matchAt(text, at, extent, judgedAs, scheme ? "code" : form) ||
      (givesWord && matchAt(text, at, extent, name, "setting"));
    if (match) return match;
  }
  return undefined;
}

function findUnderNames(text: string): SecretMatch[] {
  const matches: SecretMatch[] = [];
  let done = 0;
  for (const { 0: hint, index } of text.matchAll(NAME_HINT)) {
    if (index < done) continue;
    const near = text.slice(Math.max(done, index - 60), index).replace(/\\[nrt]/g, "\n\n");
    const [, word = "", head = ""] = /(?:\b([A-Za-z]+) )?-*([\w-]*)$/.exec(near) ?? [];
    // Chinese has no spaces, so a name in it is two characters.
    const tail = hint === "密" ? text.charAt(index + 1) : "";
    const from = index + hint.length + tail.length;
    const end = from + (/^\w*(?:-\w+)*/.exec(hint > "~" ? "" : text.slice(from, from + 60))?.[0].length ?? 0);
    const start = index - head.length;
    const name = text.endsWith("/etc/", start) ? undefined : readName(text.slice(start, end), word);
    const match = name && valueAfterName(text, start, end, name);
    if (match) matches.push(match);
    done = match ? match.end : end;
  }
  return matches;
}

function findInCommands(text: string): SecretMatch[] {
  return [...text.matchAll(IMPLIED_NAMES)].flatMap(({ 0: { length }, index }) => {
    const at = index + length;
    return matchAt(text, at, valueExtent(lineAfter(text, at), lineBefore(text, at), false), PASSWORD, "literal") ?? [];
  });
}

/** The password in `scheme://user:password@host`, which people seldom escape. */
function findInUrls(text: string): SecretMatch[] {
  // Matches `://admin:` in `postgres://admin:X@db/app`, but not a host with a port, as in `http://localhost:3000/`.
  return [...text.matchAll(/:\/\/([^\s:/"]{0,200}):(?!(?:\d{2,5}|\$\{?\w+\}?)(?:[/?"]|\\n))/g)].flatMap((user) => {
    const at = user.index + user[0].length;
    const [run = ""] = lineAfter(text, at).split(/\s|[a-z]{2}:\/\//, 1);
    // Matches each @ that a host could follow, as in `@db.internal:5432` or `@[::1]/`.
    const hosts = [...run.matchAll(/@(?=(?:[\w.${}<>-]+|\[[\w:]+\])(?:[:/?,;"'`)\]\\]|$))/g)].map(({ index }) => index);
    // A later @ belongs to the path or the query only if a readable host comes before it.
    const isHost = (from: number): boolean => {
      const [, host = "", sign] = /^@([a-z\d.-]{2,})(?::\d+)?([/?"',])?/.exec(run.slice(from)) ?? [];
      return sign !== undefined && (/\.\w+\.|\.[a-z]{2,}$/.test(host) || (host.length > 3 && isReadable(host)));
    };
    const end = hosts.find(isHost) ?? hosts.at(-1) ?? 0;
    const match = matchAt(text, at, { start: 0, end, quote: "@" }, PASSWORD, "literal");
    return match ? { ...match, sort: "password in a URL" } : [];
  });
}

/**
 * Finds a token in place of the user, as git hosts take it: `https://X@github.com` or
 * `https://X:x-oauth-basic@github.com`.
 */
function findAsUser(text: string): SecretMatch[] {
  return [...text.matchAll(/(?<=https:\/\/)[A-Za-z\d]{32,200}(?=(?::x-oauth-basic|:)?@)/g)].map(
    ({ 0: user, index }) => ({
      start: index,
      end: index + user.length,
      sort: "token",
      grade: "doubtful",
    }),
  );
}

export function findByName(text: string): SecretMatch[] {
  return [...findInUrls(text), ...findAsUser(text), ...findInCommands(text), ...findUnderNames(text)];
}
