/** The end of a run or a merge: the files, then the summary. */
import type { Context } from "../../runner/context.ts";
import type { Report } from "../../reports/report.ts";
import { Terminal } from "../../reports/terminal.ts";
import { type Output, writeOutputs } from "./outputs.ts";

export function terminalOf({ host: { secrets } }: Context, color: boolean): Terminal {
  return new Terminal(color, (text) => secrets.maskText(text));
}

export interface Published {
  /** The summary, for `--human`. */
  human: string;
  /** For the reply's `data`. */
  more: object;
  /** A person sees the summary, and perhaps no JSON. */
  isWatched: boolean;
}

/** A report that cannot be written fails a run that passed, and hides no other run's failure. */
export async function publish(
  report: Report,
  outputs: Output[],
  context: Context,
): Promise<Published> {
  const { written, failures } = await writeOutputs(outputs, report, context.cwd);
  const errors = failures.map(({ message }) => message);
  const more = {
    reports: written.length > 0 ? written : undefined,
    report_errors: errors.length > 0 ? errors : undefined,
  };
  const isOnlyFault = failures.length > 0 && report.tests.every(({ problem }) => !problem);
  const summary = (color: boolean) => [
    ...terminalOf(context, color).summary(report, written),
    ...isOnlyFault ? [] : errors,
  ];
  if (context.watching) {
    for (const line of ["", ...context.human ? [] : summary(context.color)]) context.progress(line);
  }
  if (isOnlyFault) throw failures[0].with({ data: { status: "error", ...more } });
  return { human: summary(false).join("\n"), more, isWatched: context.watching };
}
