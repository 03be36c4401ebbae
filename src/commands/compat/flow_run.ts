/** `flow run`, with Argent's flags, report and exit codes. */
import * as z from "zod";
import type { NetworkUse } from "../../actions/network/listen.ts";
import { EXIT_CODES } from "../../core/catalog.ts";
import { clock } from "../../core/clock.ts";
import { Failure, toFailure } from "../../core/failure.ts";
import { dirname, join, relative, resolve, stem } from "../../core/path.ts";
import { PLATFORMS } from "../../core/screen.ts";
import { testOf } from "../../formats/argent/compile.ts";
import { FLOWS_FOLDER, selectFlows, type Selection } from "../../formats/argent/files.ts";
import { type Program, readProgram } from "../../formats/argent/program.ts";
import { outermost, sourceAt } from "../../formats/compile.ts";
import {
  faultReport,
  type FlowEntry,
  type FlowReport,
  flowReport,
  folderReport,
  refusalOf,
} from "../../reports/argent/report.ts";
import { flowText, folderText, refusalText } from "../../reports/argent/text.ts";
import type { Context } from "../../runner/context.ts";
import { addNotice, type TestResult } from "../../runner/result.ts";
import { hasOwnDevice, runSuite } from "../../runner/suite.ts";
import type { RunOptions, Test } from "../../runner/test.ts";
import { problemOf } from "../../runner/verdict.ts";
import { isStrict } from "../../workspace/config.ts";
import { writeAtomic } from "../../workspace/files.ts";
import { BROWSER_ARGS, DEVICE_ARGS, withDriverFlag } from "../arguments.ts";
import { requestsFor } from "../run/placement.ts";
import { definePlainVerb, type Reply } from "../verb.ts";

const FAILED = 1;
const BAD_USAGE = 2;

const flag = (meaning: string) => z.boolean().optional().describe(meaning);
const text = (meaning: string) => z.string().min(1).optional().describe(meaning);

const ARGS = z.strictObject({
  flow: z.string().min(1).describe(`A name in ${FLOWS_FOLDER}, a .yaml file or a folder`),
  device: DEVICE_ARGS.device,
  platform: z.enum(PLATFORMS).optional().describe("Choose among devices of this platform"),
  update_baselines: flag("Write each snapshot's baseline instead of comparing with it"),
  output: text("Copy the images of failed snapshots to this folder"),
  recursive: flag("Include subfolders"),
  json: flag("Print the report as JSON"),
  strict: flag("Fail a flow that has a warning"),
  driver: DEVICE_ARGS.driver,
  url: text("Open this before each flow"),
  ...BROWSER_ARGS,
});

type Args = z.output<typeof ARGS>;

export const flowRun = definePlainVerb({
  name: "flow run",
  summary: "Run Argent flows, with Argent's report and exit codes",
  examples: [
    "mauto flow run checkout --platform android",
    "mauto flow run .argent/flows -r --json --output flow-artifacts",
  ],
  args: ARGS,
  positionals: ["flow"],
  aliases: { recursive: "-r" },
  effect: "writes",
  step: false,
  long: true,
  usageExit: BAD_USAGE,

  async run(args, caller) {
    const context = withDriverFlag(caller, args.driver);
    const { secrets } = context.host;
    const reply = (data: object, words: string, exit: number): Reply => ({
      data,
      raw: args.json ? JSON.stringify(secrets.mask(data), null, 2) : secrets.maskText(words),
      exit: context.signal.aborted ? EXIT_CODES.cancel : exit,
    });
    let selection: Selection;
    try {
      selection = selectFlows(args.flow, context.cwd, args.recursive);
    } catch (error) {
      const refusal = refusalOf(problemOf(expected(error)));
      return reply({ ok: false, ...refusal }, `${refusal.error}\n${refusal.hint}`, BAD_USAGE);
    }

    const began = clock.now();
    const flows = await runFlows(selection, args, context);
    if (selection.folder) {
      const report = folderReport(flows, Math.round(clock.now() - began), selection);
      return reply(report, folderText(report), report.ok ? 0 : FAILED);
    }
    const [{ path, status: _status, ...only }] = flows;
    if ("report" in only) {
      const { report, ...refusal } = only;
      return reply({ ...report, ...refusal }, flowText(report), report.ok ? 0 : FAILED);
    }
    return reply({ flow: stem(path), ok: false, ...only }, refusalText(stem(path), only), FAILED);
  },
});

/** A bug of ours is not a flow's result. */
function expected(error: unknown): Failure {
  const failure = toFailure(error);
  if (failure.code === "INTERNAL") throw failure;
  return failure;
}

interface Job {
  file: string;
  program?: Program;
  /** Only of a flow that may be run. */
  test?: Test;
  outcome?: TestResult | Failure;
}

async function runFlows(
  { files, folder = dirname(files[0]) }: Selection,
  args: Args,
  context: Context,
): Promise<FlowEntry[]> {
  const options: RunOptions = {
    variables: {},
    strict: args.strict || isStrict(context.workspace),
    updateReferences: args.update_baselines,
    platform: args.platform,
    deviceNamed: args.device !== undefined || args.url !== undefined,
  };
  const jobs = await Array.fromAsync(files, async (file): Promise<Job> => {
    try {
      const program = readProgram(sourceAt(file, context.cwd), context.cwd);
      if (program.fault) return { file, program };
      const network: NetworkUse[] = [];
      const scope = { ...context, host: { ...context.host, networkUses: network } };
      const test = await testOf(file, program, scope, { ...options, inclusion: outermost() });
      return { file, program, test: { ...test, network, secrets: context.host.secrets.forTest() } };
    } catch (error) {
      return { file, outcome: expected(error) };
    }
  });
  await runJobs(jobs.filter(({ test }) => test), args, options, context);

  const entries = jobs.map((job) => entryOf(job, relative(folder, job.file)));
  for (const entry of entries) {
    if (!args.output || !("report" in entry)) continue;
    await copyFailedSnapshots(
      entry.report,
      resolve(context.cwd, join(args.output, dirname(entry.path))),
    );
  }
  return entries;
}

async function runJobs(jobs: Job[], args: Args, options: RunOptions, context: Context) {
  try {
    const { tests, notes = [] } = await runSuite(context, {
      entries: jobs.map(({ test }) => ({ test: test! })),
      devices: await requestsFor(context, { ...args, device: args.device ? [args.device] : [] }),
      options,
      url: args.url,
      evidence: "failures",
      inOrder: true,
      events: {
        stepFinished: ({ status, title }) => context.progress(`${status} ${title}`),
      },
    });
    if (tests.length > 0) addNotice(tests[0], ...notes);
    jobs.forEach((job, at) => job.outcome = tests[at]);
  } catch (error) {
    // No device could be had. The flows that need none still run.
    const others = jobs.filter(({ test }) => hasOwnDevice(test!, { options }));
    for (const job of jobs) job.outcome = expected(error);
    if (others.length < jobs.length) await runJobs(others, args, options, context);
  }
}

function entryOf({ program, test, outcome }: Job, path: string): FlowEntry {
  if (program?.fault) return { path, status: "fail", ...faultReport(program, program.fault) };
  if (outcome instanceof Failure) return { path, status: "fail", ...refusalOf(problemOf(outcome)) };
  const { status, steps, problem } = outcome!;
  if (problem && steps.length === 0) {
    return { path, status: status === "skipped" ? "skip" : "fail", ...refusalOf(problem) };
  }
  const report = flowReport(program!, outcome!);
  // The steps quote the flow itself, which the masked result does not cover.
  report.steps = test!.secrets!.mask(report.steps);
  return { path, status: !report.ok ? "fail" : status === "skipped" ? "skip" : "pass", report };
}

/** The report then names the copies. One that cannot be made costs no verdict. */
async function copyFailedSnapshots(report: FlowReport, folder: string): Promise<void> {
  for (const { status, snapshotKey, artifacts = {} } of report.steps) {
    if (status !== "fail" || !snapshotKey) continue;
    for (const [role, path] of Object.entries(artifacts)) {
      const copy = join(folder, report.flow, `${snapshotKey}-${role}.png`);
      try {
        await writeAtomic(copy, await Deno.readFile(path), { durable: false });
        artifacts[role] = copy;
      } catch (error) {
        (report.warnings ??= []).push(`Cannot write ${copy}: ${expected(error).message}`);
      }
    }
  }
}
