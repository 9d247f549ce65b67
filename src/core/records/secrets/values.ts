// Decides whether the value of a name that suggests a secret really is one, or is code, a reference or ordinary words.
import { type Grade, REDACTED } from "./match.ts";
import { nameParts, namesSecret, oneOf, type SecretName } from "./names.ts";

/**
 * How a value is written.
 * `literal`: it can only be a value, as in an env file, a URL or quotes.
 * `setting`: alone on a line after its name, which may be YAML or code.
 * `code`: unquoted in the middle of something, where a word is a variable.
 * `statement`: in a sentence such as "the password is".
 * `beside`: merely next to the name.
 */
export type ValueForm = "literal" | "setting" | "code" | "statement" | "beside";

/** For each letter, those that follow it in English words. These are 45% of all pairs, and 99% of those in use. */
const FOLLOWERS = `bcdfgiklmnprstuvwxyz aeilorsu acehiklorstuy adegilmorsuvy abcdefghilmnopqrstuvwxy aefilortuy
  aeghilnorsu aeilortuy abcdefgklmnoprstvxz eou eins acdefiklmopstuvy abeimopsuy acdefgijklnostuvy
  abcdefgiklmnoprstuvwxy aehiloprstuy u abcdefgiklmnoprstuvy acefhiklmopstuwy acehilmorstuwy abcdefgilmnprst aeio
  aehinors ceipt eimnops e`.split(/\s+/);
/** Matches short words and abbreviations that look random but are not, such as `id`, `db` and `jwt`. */
const ABBREVIATION =
  /^(?:id|db|to|is|of|by|in|on|or|my|as|at|os|pw|pwd|passwd|jwt|cfg|ctx|req|aws|gcp|sql|ssh|ssl|tls|smtp|https?|json|csrf|bcrypt)$/;
/** Matches terms whose digits are no sign of randomness, such as `sha256`, `base64`, `oauth2` and `v2`. */
const TECHNICAL_TERM =
  /(?<![a-z])(?:argon2(?:id|i|d)?|pbkdf2|sha-?\d{1,3}|md5|(?:base|b)(?:32|58|64)|utf-?(?:8|16)|aes-?\d{3}|[hre]s(?:256|384|512)|rsa-?\d{4}|ed25519|x509|pkcs\d+|oauth2|http2|crc32|auth0|uuidv?\d|u?int\d+|[iu](?:8|32|64)|i18n|k8s|s3|ec2|e2e|2fa|1password|v\d)(?!\d)/gi;

/** The pieces of each run of letters and digits: `getKey2` has three. */
function runsOf(text: string): string[][] {
  return (text.replace(TECHNICAL_TERM, " ").match(/[A-Za-z\d]+/g) ?? []).map(nameParts);
}

/** How often a word is broken by a digit, or by a capital that starts no word. */
function countBreaks(text: string): number {
  let count = 0;
  for (const pieces of runsOf(text))
    for (const [at, piece] of pieces.entries()) {
      if (/\d/.test(piece)) count += Number(at > 0) + Number(at < pieces.length - 1);
      else if (piece.length < 3 && pieces.length > 1 && !ABBREVIATION.test(piece)) count++;
    }
  return count;
}

/** How often a text does what words do not: a break, or an unusual pair of letters. */
export function countOddities(text: string): number {
  let count = countBreaks(text);
  for (const piece of runsOf(text).flat()) {
    if (ABBREVIATION.test(piece)) continue;
    for (let next = 1; next < piece.length; next++)
      if (FOLLOWERS[piece.charCodeAt(next - 1) - 97]?.includes(piece.charAt(next)) === false) count++;
  }
  return count;
}

/** Whether its letters and digits make words, as names and sentences do and generated values do not. */
export function isReadable(text: string): boolean {
  const { length } = text.replace(/[^A-Za-z\d]/g, "");
  const hasWord = nameParts(text).some((word) => /^\D{3}/.test(word) || ABBREVIATION.test(word));
  return (
    (hasWord || text.length < 6 || text.search(TECHNICAL_TERM) >= 0) && countOddities(text) < Math.max(2, length / 6)
  );
}

/** Matches `$DB_PASSWORD`, `$1`, `${db.password}`, `%TOKEN%` and `${TOKEN:-default}`. */
const VARIABLE =
  /^(?:\\?\$[A-Z_][A-Z\d_]*|\$\d|\$\{[A-Za-z_][\w.]*\}|%[A-Z_][A-Z\d_]*%|\$\{[A-Z_][A-Z\d_]*(?::?[-?=].*)?\}?)$/;
/** Matches a value that someone has already hidden: `****`, `sk-...abcd`, `key_xxx` or `xxxx`. */
const MASK =
  /^[\w-]{0,12}(?:\*{3,}|x{4,}|X{4,}|\.{3}|…|•{3,})[\w.*-]{0,6}$|^[\w-]{0,20}[_-]x{3,}$|^(?:x+|X+|[\W_]{1,5}|(\W)\1+)$/;
const NO_VALUE =
  oneOf(`x-oauth-basic true false yes no on off null nil none undefined empty blank unset required optional string str
  text number int integer boolean bool bytes any unknown object varchar redacted hidden masked todo tbd n/a await new
  wrong incorrect invalid missing expired bcrypt scrypt hashed encrypted plaintext value enabled disabled`);
/** Shapes that point elsewhere, provided that what they hold is readable. */
const REFERENCES = [
  /^(?:\\?[$#%][{(]|\{\{)[{(]?[\w\s.$'"-].*$|^[{(]{1,2}[\w\s.,$'"()[\]-]+[})]{0,2}$/, // ${name}, $(command), {{ name }}, {name}
  /^\$(?:env:)?[A-Za-z_]+(?:(?:\.|->)\w+|\[.*)*$/, // $name
  /^(?:<[\w\s%=./'|:,-]+>?|\[[\w\s./-]+\]?|%\w+%|![A-Za-z]+|__\w+__)$/, // <name>, [name], !Ref
  /^(?:your|insert|replace|enter|put|add)[\s_-]|^your|[_ -]here$/i, // your-api-key, token_here
  /^(?:~|\.{1,2}|[A-Z]:|\$\w+)?[/\\][\w.@/\\ ${}-]+$|^[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|p12|md|[jt]s|py|go)$/, // ~/.ssh/id, certs/server.pem
  /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/, // DB_PASSWORD, the name of an environment variable
];
/** Matches a regular expression or a format string: `/^\w+$/`, `[a-z]{8}`, `(.*)` or `%s:%s`. */
const PATTERN =
  /^\/(?:\^.*\$\/|.*\(\?:)|\[(?:a-z|A-Z|0-9|\\w-?\])|\(\.[*+]\)|\\[dsw][*+].*\\[dsw][*+]|^%[sv](?:\W%[sv])*$/;
/**
 * Matches a value that says where the secret is kept: `https://…`, `arn:aws…`, `vault:…` or `projects/app/secrets/…`.
 */
const LOCATION = /^(?:[a-z][a-z\d+]{1,15}:\/\/|arn:aws|ENC\[|vault:|projects\/[\w-]+\/secrets\/)/;

function isReference(value: string): boolean {
  if (value.startsWith(REDACTED.slice(0, -1))) return true;
  if ([VARIABLE, MASK, NO_VALUE, PATTERN, LOCATION].some((shape) => shape.test(value))) return true;
  return REFERENCES.some((shape) => shape.test(value)) && isReadable(value);
}

/**
 * Matches a member, a call, an index or a generic type, which white space may have cut short: `config.password`,
 * `getToken(`, `env["KEY"]` or `Option<String>`.
 */
const EXPRESSION =
  /^[&*!@:(]{0,2}[A-Za-z_]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_#]\w*)*(?:[([<][\w\s.,:;'"`()[\]<>{}$/\\|&*+=!?-]*)?[!?]?$/;

function isExpression(value: string): boolean {
  if (!EXPRESSION.test(value) || /^\w+[!?]?$/.test(value)) return false;
  // Programmers abbreviate, so `os.getcwd()` need only be in a regular case.
  if (!isReadable(value) && (countBreaks(value) > 0 || !/^[a-z_]+[.(]/.test(value))) return false;
  // `summer.rain2024` and `Summer(2024)` are passwords.
  return !/^[\w.]+\d\d!?$|^[A-Z][a-z]+\(\d+\)/.test(value);
}

const SENTENCE_WORD = oneOf(`a an the is are was be not no or and of to in for from with by at as your you this that it
  must should can cannot please enter see use set same ask stored`);

/** Words that people say about a password. So are those with the ending of an adjective, an adverb or a participle. */
const DESCRIPTION = oneOf(`right correct ok okay fine good bad weak strong short long simple complex easy hard secure
  insecure safe unsafe valid old stale gone lost known kept sent shown given taken chosen stolen forgotten written
  broken read reset random unique common public private default absent present different current temporary mandatory
  necessary enough important irrelevant ready clear plain here there below above elsewhere what where mine yours ours
  theirs too also still then now just only never always`);
const DESCRIBING_ENDING = /^[a-z]{2,}(?:ed|[ai]ble|ive|ly|ful|less|ous|ical)$|^[a-z]{4,}ing$/i;

/** Whether a word says something about a password, as in "the password is weak", and so is not the password. */
export function describesPassword(word: string): boolean {
  return [SENTENCE_WORD, DESCRIPTION, DESCRIBING_ENDING].some((words) => words.test(word));
}

const STAND_IN = oneOf("test example sample dummy fake mock placeholder");

type Look = "generated" | "mixed" | "words";

/** `mixed` is words with digits or signs, as people make passwords: `hunter2`, `Summer!`, `red-horse-staple`. */
function lookOf(value: string): Look {
  const plain = value.replace(TECHNICAL_TERM, "");
  if (/^[\d\s.,_:/+-]*$/.test(plain)) return /^\d{4,}$/.test(value) ? "mixed" : "words";
  if (/[^ -~à-ÿ]/.test(value) && !/[A-Za-z]\d|\d[A-Za-z]/.test(plain))
    return /^\S+\d{3}\W?$/.test(value) ? "mixed" : "words";
  if (value.length >= 8 && !isReadable(value)) return "generated";
  if (/\s/.test(value)) return "words";
  return /[A-Za-z]\d|\d[A-Za-z]|[-_.]\d{4}|[!@#$%^&*+~]|=./.test(plain) ? "mixed" : "words";
}

/** Whether a value is several unrelated words in a row, such as `red-horse-staple` or `Lamp.River7.Cloud.Fence`. */
function isPassphrase(value: string): boolean {
  const words = nameParts(value);
  if (words.some((word) => SENTENCE_WORD.test(word) || namesSecret(word))) return false;
  return /^[A-Za-z]{3,}\d?(?:([-. ])[A-Za-z]{3,}\d?)(?:\1[A-Za-z]{3,}\d?){2,}$|^[a-z]{3,}(?:-[a-z]{3,}){2}$/.test(
    value,
  );
}

const PROGRAM_WORD = oneOf(`self this var local env args? argv config cfg settings options opts params props state form
  req request response body data input field type types user`);

/** Whether plain words are themselves the secret, as opposed to a variable, a label or a message. */
function areSecretWords(value: string, name: SecretName, form: ValueForm): boolean {
  const words = nameParts(value);
  const isChosen = name.holds === "chosen";
  if (name.holds === "unclear" || (form !== "literal" && form !== "setting")) return false;
  if (value.length < (isChosen ? 3 : 8) || words.every(namesSecret)) return false;
  if (!isChosen && words.some((word) => STAND_IN.test(word))) return false;
  // RESET_PASSWORD = "reset_password" is the name of an action.
  if (name.words.length > 1 && name.words.every((word) => words.includes(word))) return false;
  if (words.length > 1 && words.every((word) => name.words.includes(word))) return false;
  const isVariable = name.isUpperCase && form === "literal";
  if (isVariable && !/\s/.test(value)) return /^[^\d\W]|^[^ -~]/.test(value);
  if (!/^[A-Za-zà-ÿ][ -~à-ÿ]*$/.test(value)) return false;
  if (words.some((word) => namesSecret(word) || name.words.includes(word))) return false;
  if (/\s/.test(value))
    return isVariable || (!words.some((word) => SENTENCE_WORD.test(word)) && (isChosen || !/[A-Z]/.test(value)));
  if (form === "setting" && words.some((word) => PROGRAM_WORD.test(word) || NO_VALUE.test(word))) return false;
  // Now and then a short generated value can be read, though less well than a name.
  return (
    isChosen || words.length === 1 || (/^[A-Za-z]+$/.test(value) && countOddities(value) > 0) || /[A-Z]{3}/.test(value)
  );
}

const TOKEN = /^[\w+/.~-]+={0,2}$/;
/** Matches a UUID, or a commit's hash in full or shortened, such as `2902915c`. */
const UUID_OR_COMMIT = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{40}|[\da-f]{7,12})$/;

function gradeGenerated(value: string, name: SecretName, form: ValueForm): Grade | undefined {
  const isInProse = form === "statement" || form === "beside";
  const mayBeCode = form !== "literal" && EXPRESSION.test(value) && countBreaks(value) < 3;
  if (name.holds === "chosen") return form === "beside" || mayBeCode ? "doubtful" : "sure";
  if (name.holds === "issued" && !isInProse) return mayBeCode ? "doubtful" : "sure";
  if (name.holds === "issued") return value.length >= 12 ? "doubtful" : undefined;
  if (mayBeCode || /\s/.test(value)) return undefined;
  // Maps, lists and caches have keys too.
  const isBareKey = /^keys?$/.test(name.words.join(""));
  if (isInProse || (isBareKey && !name.isUpperCase))
    return value.length >= 16 && TOKEN.test(value) && !UUID_OR_COMMIT.test(value) ? "doubtful" : undefined;
  return name.isUpperCase && form === "literal" && value.length >= 16 ? "sure" : "doubtful";
}

function gradeMixed(value: string, name: SecretName, form: ValueForm): Grade | undefined {
  const isNumber = /^\d+$/.test(value);
  if (isNumber && name.sort !== "password" && value.length < 12) return undefined;
  const isInProse = form === "statement" || form === "beside";
  if (name.holds === "unclear") {
    const isLongEnough = value.length >= (name.sort === "password" ? 7 : 10) && !isNumber;
    return isLongEnough && form === "literal" && !name.words.includes("key") ? "doubtful" : undefined;
  }
  if (name.holds === "issued") return !isInProse && value.length >= 6 ? "doubtful" : undefined;
  if (isInProse) return value.length >= (form === "beside" ? 7 : 6) ? "doubtful" : undefined;
  // `password = password2` is code.
  if (form === "code" && /^[a-z]\w*\D\d$/.test(value) && nameParts(value).some(namesSecret)) return undefined;
  return form === "code" || isNumber ? "doubtful" : "sure";
}

/** `undefined` means that the value is no secret. */
export function gradeValue(value: string, name: SecretName, form: ValueForm, isQuoted: boolean): Grade | undefined {
  if (isReference(value)) return undefined;
  if (name.holds === "chosen" && form !== "beside" && isPassphrase(value)) return "doubtful";
  if (isExpression(value)) {
    const isAboutSecret = nameParts(value).some((word) => namesSecret(word) || word === "env");
    const mayBeValue = form === "literal" || (form === "setting" && name.holds === "chosen" && isReadable(value));
    if (!mayBeValue || isAboutSecret || (!isQuoted && /[([<]/.test(value))) return undefined;
  }
  // Anything can stand beside a word, so only what is plainly a token or a password counts there.
  const isPlain = name.holds === "chosen" ? !/^[([]|^\w{4,}=|:\/\//.test(value) : TOKEN.test(value);
  if (form === "beside" && !(isPlain && /\d/.test(value))) return undefined;
  const look = lookOf(value);
  if (look === "generated") return gradeGenerated(value, name, form);
  if (look === "mixed") return gradeMixed(value, name, form);
  return areSecretWords(value, name, form) ? "doubtful" : undefined;
}
