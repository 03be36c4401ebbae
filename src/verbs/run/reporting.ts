/** The reports of a run: live progress, and the files that were asked for. */
import type * as z from "zod";
import type { Context } from "../../engine/context.ts";
import type { EvidenceLevel } from "../../runner/evidence.ts";
import type { SuiteResult } from "../../runner/result.ts";
import type { SuiteEvents } from "../../runner/suite.ts";

export const REPORT_ARGS = {};

export type ReportArgs = z.output<z.ZodObject<typeof REPORT_ARGS>>;

export interface Reporter {
  evidence: EvidenceLevel;
  events: SuiteEvents;
  /** Writes the reports. Gives the summary for `--human`, and more for the reply's `data`. */
  finish(suite: SuiteResult): Promise<{ human?: string; more?: object }>;
}

export function reporterFor(
  _args: object,
  context: Context,
  _size: { tests: number; devices: number },
): Promise<Reporter> {
  const events: SuiteEvents = {
    stepFinished: ({ status, title }) => context.progress(`${status} ${title}`),
  };
  return Promise.resolve({ evidence: "failures", events, finish: () => Promise.resolve({}) });
}
