/** The reports of a run: live progress, and the files that were asked for. */
import * as z from "zod";
import { extname, relative } from "../../core/path.ts";
import type { Context } from "../../runner/context.ts";
import { portableTests } from "../../reports/report.ts";
import { embedVideos } from "../../reports/videos.ts";
import type { EvidenceLevel } from "../../runner/evidence.ts";
import type { SuiteResult } from "../../runner/result.ts";
import type { SuiteEntry, SuiteEvents } from "../../runner/suite.ts";
import type { Test } from "../../runner/test.ts";
import { clearTheWay, discardReports, type Output, OUTPUT_ARGS, outputsOf } from "./outputs.ts";
import { publish, type Published, terminalOf } from "./publish.ts";

export const REPORT_ARGS = {
  ...OUTPUT_ARGS,
  brief: z.boolean().optional()
    .describe("Leave out the steps that passed"),
  format: z.enum(["junit", "html", "html-detailed", "noop"]).optional()
    .describe("Write a report in Maestro's format"),
  output: z.string().min(1).optional()
    .describe("The file for --format (default: report.xml or report.html)"),
  test_suite_name: z.string().min(1).optional().describe("The suite's name in the reports"),
};

export type ReportArgs = z.output<z.ZodObject<typeof REPORT_ARGS>>;

export interface Reporter {
  evidence: EvidenceLevel;
  events: SuiteEvents;
  /** Writes the reports. */
  finish(suite: SuiteResult): Promise<Published>;
}

function maestroOutputs({ format, output }: ReportArgs): Output[] {
  if (format === "noop" || (!format && !output)) return [];
  const isHtml = format ? format !== "junit" : /^\.html?$/.test(extname(output!));
  return isHtml
    ? [{ format: "html", path: output ?? "report.html" }]
    : [{ format: "maestro", path: output ?? "report.xml" }];
}

export function discardRunReports(given: Record<string, unknown>, cwd: string): Promise<void> {
  if (given.list) return Promise.resolve();
  const format = String(given.format).toLowerCase();
  const usual = maestroOutputs({ format: REPORT_ARGS.format.safeParse(format).data })[0]?.path;
  const output = format === "noop" ? undefined : given.output ?? usual;
  return discardReports([given.junit, given.html, given.json, output], cwd);
}

/** Throws, before any test has run, if a report could not be written. */
export async function reporterFor(
  args: ReportArgs,
  context: Context,
  entries: SuiteEntry[],
  devices: number,
  hook?: Test,
): Promise<Reporter> {
  const { cwd, host: { secrets }, watching, color, progress } = context;
  const outputs = [...outputsOf(args), ...maestroOutputs(args)];
  await clearTheWay(outputs, cwd);
  const illustrated = outputs.some(({ format }) => format === "html" || format === "json");
  const images = illustrated
    ? new (await import("../../reports/image_store.ts")).ImageStore()
    : undefined;
  const live = watching
    ? terminalOf(context, color).events(progress, {
      tests: entries.length,
      devices,
      brief: args.brief,
    })
    : {};

  return {
    evidence: illustrated ? "all" : "failures",
    events: {
      ...live,
      testFinished(result) {
        live.testFinished?.(result);
        images?.add(result);
      },
    },
    async finish(suite) {
      await images?.done();
      const pictureOf = (path: string) => images?.keyOf(path);
      const scopes = new Map(
        [...entries.flatMap((it) => "test" in it ? it.test : []), ...hook ? [hook] : []]
          .map((test) => [relative(cwd, test.path), test.secrets]),
      );
      const secretsOf = (file: string) => scopes.get(file) ?? secrets;
      const tests = portableTests(suite.tests, { cwd, secretsOf, pictureOf });
      if (illustrated) embedVideos(tests, cwd);
      const report = {
        name: args.test_suite_name,
        ...suite,
        tests,
        pictures: images?.pictures ?? {},
      };
      return await publish(report, outputs, context);
    },
  };
}
