import { MINUTE_MS, type Zone } from "../records/times.ts";

const formats = new Map<string, Intl.DateTimeFormat>();

/** The name as the timezone database spells it, or `undefined` if there is no such zone. */
export function knownTimezone(name: string): string | undefined {
  try {
    const known = new Intl.DateTimeFormat("en-US", { timeZone: name }).resolvedOptions().timeZone;
    return known.toLowerCase() === name.toLowerCase() ? known : name;
  } catch {
    return undefined;
  }
}

export function systemTimezone(): string {
  return knownTimezone(new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC") ?? "UTC";
}

function offsetByIntl(timeZone: string, instantMs: number): number {
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  formats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instantMs)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

/**
 * Intl takes as long to start as Node itself. A process that is memslip's own can move into the project's timezone
 * and ask Date instead; a library must leave its caller's alone.
 */
export function zoneFor(timezone: string, ownsProcess: boolean): Zone {
  if (timezone === "UTC") return () => 0;
  if (ownsProcess && /^[A-Z]\w+\/[A-Z]/.test(timezone)) {
    return (instantMs) => {
      if (process.env.TZ !== timezone) process.env.TZ = timezone;
      return Math.round(0 - new Date(instantMs).getTimezoneOffset());
    };
  }
  // Offsets change only on a quarter of an hour, and records are often close in time, so the last answer is reused.
  let last = { quarter: Number.NaN, offset: 0 };
  return (instantMs) => {
    const quarter = Math.floor(instantMs / (15 * MINUTE_MS));
    if (quarter !== last.quarter) last = { quarter, offset: offsetByIntl(timezone, instantMs) };
    return last.offset;
  };
}
