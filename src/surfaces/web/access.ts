import { timingSafeEqual } from "node:crypto";

export interface Visitor {
  host: string | undefined;
  origin: string | undefined;
  token: string | undefined;
}

/** Any port is accepted, since an editor or ssh may forward one. The host name is checked, to stop DNS rebinding. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost)(?::\d{1,5})?$/;

/** Why a request is refused, if it is. */
export function refusalOf({ host = "", origin, token = "" }: Visitor, secret: string): string | undefined {
  if (!LOOPBACK.test(host)) return "memslip answers only at 127.0.0.1 and localhost.";
  if (origin !== undefined && origin !== `http://${host}`) return "memslip answers only its own page.";
  const given = Buffer.from(token);
  const wanted = Buffer.from(secret);
  const isRight = given.length === wanted.length && timingSafeEqual(given, wanted);
  return isRight ? undefined : "This link has no token, or an old one. Open the link that `memslip ui` printed.";
}
