// Prints the result of `check`: for a person, or as annotations of a GitHub Actions run.

import { plural } from "../../../core/records/lines.ts";
import type { CheckResult } from "../../../features/check/api.ts";
import { style } from "../terminal.ts";
import { shown } from "./records.ts";

function summaryOf({ problems }: CheckResult): string {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const advice = problems.length - errors;
  return `${errors ? plural(errors, "problem") : "No problems"}${advice ? `, and ${plural(advice, "piece")} of advice` : ""}.`;
}

export function checkText(result: CheckResult): string {
  return [
    ...result.fixed.map(({ code, path }) => `${style.green("fixed")} ${code}: ${shown(path)}`),
    ...result.problems.map(
      ({ severity, code, path, line, message, fix }) =>
        `${(severity === "error" ? style.red : style.yellow)(severity)} ${code}: ${shown(path)}${line ? `:${line}` : ""}\n  ${shown(message)}\n  ${style.dim(`fix: ${shown(fix)}`)}`,
    ),
    summaryOf(result),
  ].join("\n");
}

const escapedData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapedProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** `fromTop` turns a path of the project into one of the repository, by which GitHub finds the file. */
export function checkAnnotations(result: CheckResult, fromTop: (path: string) => string): string {
  const annotations = result.problems.map(({ severity, code, path, line, message, fix }) => {
    const place = `file=${escapedProperty(fromTop(path))}${line ? `,line=${line}` : ""}`;
    const words = escapedData(`${shown(message)} ${shown(fix)}`);
    return `::${severity === "error" ? "error" : "warning"} ${place},title=memslip ${code}::${words}`;
  });
  return [...annotations, summaryOf(result)].join("\n");
}
