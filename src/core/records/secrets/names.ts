// Decides which names suggest that their value is a secret, and how strongly.

export interface SecretName {
  /**
   * `chosen`: people choose such values, so a plain word may be one (`DB_PASSWORD`).
   * `issued`: the value is a secret, and is usually generated (`clientSecret`).
   * `unclear`: the name has other meanings, so only a value that looks generated counts (`token`, `STORAGE_KEY`).
   */
  holds: "chosen" | "issued" | "unclear";
  sort: "password" | "token" | "key";
  /** In lower case. */
  words: string[];
  /** Written as environment variables are. */
  isUpperCase: boolean;
}

/** Matches a part of every such name, as `pass` is of `dbPassword`. It is quick to look for. */
export const NAME_HINT =
  /pass|pw|secret|token|cred|key|auth|bearer|sess|cookie|salt|pepper|sig|pat|pin|密|口令|令牌|パスワード|비밀번호|пароль|contraseña|senha|kennwort/gi;

/** Matches one whole word of a list, in any case. */
export function oneOf(words: string): RegExp {
  return new RegExp(`^(?:${words.split(/\s+/).join("|")})$`, "i");
}

/** Matches `password`, `mypassphrase`, `dbpass` and `rootpwd`. */
const PASSWORD = /pass(?:word|wd|phrase|code|wort)$|^(?:db|admin|root|user|ssh|smtp|store|key|require)(?:pass|pwd?)$/;
const PASSWORD_ABROAD = oneOf("密码 密碼 口令 パスワード 비밀번호 пароль contraseña senha kennwort passe");
const SHORT_FOR_PASSWORD = oneOf("pass pwd pw");
/** Matches `secret`, `clientsecret`, `apikey` and `authtoken`. */
const SECRET = /secret$|^(?:api|access|secret|private|auth|master|license)(?:key|token)$|^(?:密钥|秘钥|密鑰|令牌)$/;
/** Matches `token`, `csrftoken`, `key` and `credentials`. */
const KEY_OR_TOKEN = /token$|^(?:keys?|secrets|passwords|credentials?|creds?)$/;
const OTHER_SECRET = oneOf("auth authorization bearer cookie sessionid jsessionid phpsessid salt pepper sig pin");

/** Before `key` or `token`, these leave no doubt. */
const SECRET_KIND = oneOf(`api access secret private auth signing encryption master license licence account app client
  refresh bearer bot admin service role subscription webhook deploy jwt hmac shared oauth personal`);
/** Before `key` or `token`, these name something that anyone may see. */
const PUBLIC_KIND = oneOf(`public pub publishable site primary foreign sort partition row object s3 cache idempotency
  dedupe? lookup index issue project translation i18n design colou?r page next continuation cancellation sync gpg host`);
/** After a word such as `password`, these name something about the secret, and not the secret: `passwordLength`. */
const ATTRIBUTE = oneOf(`ids? names? files? path dir url uri endpoint ref arn env var header field label prefix suffix
  type kind length len size min max count limit budget usage used ttl expiry expires expiration timeout lifetime at
  hash hashed digest fingerprint sha\\d* algorithm alg method mode format pattern regex policy version provider error
  address rate hint placeholder prompt title text message input enabled required domain user username email`);
const STAGE = oneOf("prod production staging stage dev development test live local ci qa old new value base b64 \\d+");

/** `DB_PASSWORD2` and `dbPassword2` both give db, password, 2. */
export function nameParts(text: string): string[] {
  const words = text.match(/[A-Z]?[a-zà-ÿ]+|[A-Z]+(?![a-z])|\d+|[\u0400-\ud7ff]+/g) ?? [];
  return words.map((word) => word.toLowerCase());
}

function holdsOf(word: string, before: string, isUpperCase: boolean): SecretName["holds"] | undefined {
  if (PASSWORD.test(word) || PASSWORD_ABROAD.test(word)) return "chosen";
  // A bare PASS is a test's verdict, and a renderPass is a stage.
  if (SHORT_FOR_PASSWORD.test(word))
    return word !== "pass" || (before && isUpperCase) || PASSWORD.test(before + word) ? "chosen" : "unclear";
  if (SECRET.test(word)) return "issued";
  if (OTHER_SECRET.test(word) || (word === "pat" && isUpperCase)) return "unclear";
  if (!KEY_OR_TOKEN.test(word) || PUBLIC_KIND.test(before)) return undefined;
  return SECRET_KIND.test(before) ? "issued" : "unclear";
}

/** `before` is the word in front of the name, which counts as in "API key". */
export function readName(name: string, before: string): SecretName | undefined {
  const words = nameParts(name);
  const isUpperCase = /^[A-Z][A-Z\d_]*$/.test(name);
  const readings = words.map((word, at) => holdsOf(word, words[at - 1] ?? before.toLowerCase(), isUpperCase));
  const last = readings.findLastIndex(Boolean);
  const word = words[last];
  const holds = readings[last];
  const after = words.slice(last + 1);
  if (!word || !holds || after.some((each) => ATTRIBUTE.test(each))) return undefined;
  const isPassword = holds === "chosen" || word === "pass" || word === "pin";
  const sort = isPassword ? "password" : /token|auth|bearer/.test(word) ? "token" : "key";
  // `PASSWORD_STAGING` is a password, but `passwordStrength` may be anything.
  if (after.every((each) => STAGE.test(each))) return { holds, sort, words, isUpperCase };
  if (holds === "unclear" && !isUpperCase) return undefined;
  return { holds: isUpperCase && holds === "chosen" ? "issued" : "unclear", sort, words, isUpperCase };
}

/** Whether a word, in lower case, is one that names secrets. */
export function namesSecret(word: string): boolean {
  return holdsOf(word, "", false) !== undefined;
}
