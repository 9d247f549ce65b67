const REDACTED = "[REDACTED]";
// Whatever secretlint knows has a long run with a digit or several capitals in it. Most texts have none, and need not load it.
const MAY_HOLD_KEY = /(?<![\w+/=-])(?=[\w+/=-]{20})(?:[\w+/=-]{0,200}\d|(?:[a-z_+/=-]{0,100}[A-Z]){4})|xox[a-z]-|xapp-/;

const MAY_HOLD_ANY = /pass|pwd|secret|token|credential|key|bearer|authorization|:\/\/|xox|xapp|eyj|ya29|[\w+/=-]{20}/;

const SECRET_NAME =
  /(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pass)|secret|token|credentials?|(?:api|access|secret|private|auth|signing|encryption|master|license|account|app|client)[_ -]?key)(?:[_-]?(?:base|\d{1,2}|prod|dev|test|live))?/;
const ASSIGNMENT = new RegExp(
  String.raw`(${SECRET_NAME.source})(["'\x60*]{0,2}[ \t]{0,8}(?::=|=>|=(?!=)|[:：]|(?<= )is )\*{0,2}[ \t]{0,8})` +
    String.raw`("[^"\n]{1,500}"|'[^'\n]{1,500}'|\x60[^\x60\n]{1,500}\x60|[^\s"'\x60]+)`,
  "gi",
);

/** Shapes that secretlint's rules miss or cut short. The first group, if any, is kept. */
const SHAPES: readonly [string, RegExp][] = [
  [
    "private key",
    /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){0,20000}-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)+[\w+/=]{16,})+)/g,
  ],
  ["password in a URL", /(:\/\/[^\s:/@]{0,200}:)(?!\d{1,5}\/)([^\s/]{1,300}|[^\s@]{1,300})(?=@[\w[.-])/g],
  ["token", /(\b(?:Bearer|Authorization: ?(?:Basic|Token)) )((?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{16,})/gi],
  ["token", /()(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/g],
  ["password", /(--password[ =])((?!-)[^\s"'`]*[\d!@#%^&*][^\s"'`]*)/g],
  [
    "key",
    /()(?<![\w-])(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{30,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,}|sk-(?=[\w-]{0,60}[A-Za-z0-9]{20})[\w-]{24,}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,}|xox[abeprs]-[\w-]{16,})/g,
  ],
];

/** A variable, a placeholder, a type or a call: it names a secret without being one. */
function isReference(value: string): boolean {
  return (
    /^(?:\$\{|\$\(|\$[A-Za-z_]+$|\$[A-Z_][A-Z\d_]*$|%\w+%$|\{\{|<|\[REDACTED|\*{3}|x{3,}$|\.{3}|…|your[_-]|~?\.{0,2}\/[a-z.]+\/|\w+:\/\/)/.test(
      value,
    ) ||
    /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/.test(value) ||
    /^[A-Za-z_][\w.]*[([]|^[a-z_]+(?:\??\.[A-Za-z_]\w*)+!?$/.test(value) ||
    /^(?:string|number|boolean|str|true|false|null|none|undefined|required|optional)$/i.test(value)
  );
}

function isSecretValue(name: string, link: string, value: string, quoted: boolean, alone: boolean): boolean {
  if (isReference(value) || !/[A-Za-z\d]/.test(value)) return false;
  const isPassword = /pass|pwd/i.test(name);
  const mixed = /\d/.test(value) && /[A-Za-z]/.test(value) && !/\s/.test(value);
  if (/^pass$/i.test(name) && !link.includes("=")) return mixed && value.length >= 8 && !link.includes("is");
  if (link.includes("is ")) return isPassword ? mixed && value.length >= 7 : mixed && value.length >= 20;
  // `password = userPassword` is code; `PASSWORD=swordfish` is a setting.
  if (!quoted && / =|= /.test(link) && /^[a-z]+(?:[A-Z][a-z]+|_[a-z]+)+$/.test(value)) return false;
  if (isPassword) return quoted || alone || link.includes("=") || mixed || /^\d{4,}$|\w[!@#$%^&*]/.test(value);
  const assigned = quoted || link.includes("=");
  return !/\s/.test(value) && value.length >= (mixed ? 8 : assigned && !/^\d+$/.test(value) ? 8 : 24);
}

function redactAssignments(text: string, found: string[]): string {
  return text.replace(ASSIGNMENT, (whole: string, name: string, link: string, written: string, at: number) => {
    const quote = /^["'`]/.exec(written)?.[0] ?? "";
    const tail = quote || (/(?:[.,;)}\]]{1,4}|&\w+=.*)$/.exec(written)?.[0] ?? "");
    const value = written.slice(quote.length, written.length - tail.length);
    // A `key: value` line of a configuration file, as opposed to a sentence with a colon.
    const before = text.slice(Math.max(0, at - 60), at);
    const alone = /(?:^|\n)[\s\w.-]*$/.test(before) && !/\w /.test(before.slice(before.lastIndexOf("\n") + 1)) && !tail;
    const endsLine = /^[ \t]*(?:\r?\n|$)/.test(text.slice(at + whole.length, at + whole.length + 20));
    if (!isSecretValue(name, link, value, Boolean(quote), alone && endsLine)) {
      // The value may itself hold an assignment, as in a query string.
      return name + link + (written.length < 2000 ? redactAssignments(written, found) : written);
    }
    found.push(/pass|pwd/i.test(name) ? "password" : /token/i.test(name) ? "token" : "key");
    return `${name}${link}${quote}${REDACTED}${quote || redactAssignments(tail, found)}`;
  });
}

/** The text without its secrets, and what sort each was. */
export async function redact(text: string): Promise<{ text: string; found: string[] }> {
  const found: string[] = [];
  if (!MAY_HOLD_ANY.test(text.toLowerCase())) return { text, found };
  const shaped = SHAPES.reduce(
    (rest, [sort, shape]) =>
      rest.replace(shape, (whole: string, kept: string) => {
        if (isReference(whole.slice(kept.length)) && kept) return whole;
        found.push(sort);
        return kept + REDACTED;
      }),
    text,
  );
  const assigned = redactAssignments(shaped, found);
  if (!MAY_HOLD_KEY.test(assigned)) return { text: assigned, found };
  const { redactByLint } = await import("./secret-lint.ts");
  return { text: await redactByLint(assigned, REDACTED, found), found };
}
