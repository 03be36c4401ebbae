import * as z from "zod";
import { faultInBaseUrl } from "../../actions/site.ts";
import { messageOf, toFailure } from "../../core/failure.ts";
import { resolve } from "../../core/path.ts";
import { PLATFORMS } from "../../core/screen.ts";
import { isResuming } from "../../runner/checkpoints.ts";
import type { Context } from "../../runner/context.ts";
import { pathOf, runSuite, suiteNotRun } from "../../runner/suite.ts";
import type { RunOptions } from "../../runner/test.ts";
import { VIDEO_MODES } from "../../runner/video.ts";
import { isStrict } from "../../workspace/config.ts";
import { exists } from "../../workspace/files.ts";
import { BROWSER_ARGS, DEVICE_ARGS, flagOf, rejected, withDriverFlag } from "../arguments.ts";
import { definePlainVerb, type Reply, type Verb } from "../verb.ts";
import {
  forgetLastRun,
  keepNotPassed,
  leftBehind,
  noteOnLeftBehind,
  notPassedIn,
  ranOnEach,
} from "./last_failed.ts";
import { notesOnLeftOut, platformOf, prepareBrowser, requestsFor } from "./placement.ts";
import { suiteReply } from "./reply.ts";
import { discardRunReports, REPORT_ARGS, reporterFor } from "./reporting.ts";
import { assignedRoles } from "./roles.ts";
import { listReply, selectTests } from "./selection.ts";
import type { Round } from "./watch.ts";

const flag = (meaning: string) => z.boolean().optional().describe(meaning);
const text = (meaning: string) => z.string().min(1).optional().describe(meaning);
const list = (meaning: string) => z.array(z.string()).optional().describe(meaning);
const count = (most: number, meaning: string) =>
  z.int().min(1).max(most).optional().describe(meaning);

const RUN = z.strictObject({
  paths: list("Scenarios, flows and plans, or folders of them"),
  device: list("A device's id, chromium, virtual or all. Several share the tests"),
  role: list("NAME=DEVICE: the device for the steps after `mauto: as NAME`"),
  boot: text(
    "Start this emulator or simulator, run on it, and stop it again if it was not running",
  ),
  platform: z.enum([...PLATFORMS, "web"]).optional().describe(
    "Choose among devices of this platform. web starts Chromium",
  ),
  driver: DEVICE_ARGS.driver,
  url: text("Open this before each test"),
  base_url: text("Run the tests against this site instead of the one that they name"),
  ...BROWSER_ARGS,
  workers: count(32, "How many browsers, or virtual phones, to start"),
  env: list("A variable, KEY=VALUE"),
  recursive: flag("Include subfolders"),
  include_tags: list("Only tests with one of these tags"),
  exclude_tags: list("No test with one of these tags"),
  config: text("A Maestro workspace config, instead of the folder's own"),
  shard: z.string().regex(/^[1-9]\d*\/[1-9]\d*$/, "must be I/N, such as 1/4").optional()
    .describe("Run only part I of N"),
  shard_split: count(64, "Share the tests among this many devices"),
  shard_all: count(64, "Run every test on each of this many devices"),
  retries: z.int().min(0).max(10).optional().describe(
    "Retry a failed test this many times; a pass on a retry counts as flaky",
  ),
  repeat_each: count(1000, "Run each test this many times"),
  last_failed: flag("Only the tests that did not pass in the last run. Paths are then optional"),
  fail_fast: flag("Start no test after one has failed"),
  fail_on_flaky: flag("Fail a test that passed only on a retry"),
  list: flag("Run nothing: list the tests that would run"),
  watch: flag("Run a test again when its files change, until Ctrl-C"),
  on_failure: text("A test of any format, to run on the device after a test has failed"),
  video: z.enum(VIDEO_MODES).optional().describe(
    "Record each test. Off by default, as a video shows secrets",
  ),
  timeout_ms: count(3_600_000, "The default wait for an element"),
  strict: flag("Fail a test that has a warning"),
  update_references: flag("Replace reference screenshots and baselines"),
  resume: flag("Continue a paused scenario or plan"),
  run_id: text("The id of a scenario's result"),
  workflow_id: text("A name for a plan's run, for --status and --resume-token"),
  resume_token: text("Continue a paused plan"),
  return_state: flag("End a plan's reply with the screen"),
  status: flag("Run nothing: say where the plan with --workflow-id stands"),
  test_output_dir: text("Where evidence goes (default: a new folder in the workspace's runs/)"),
  ...REPORT_ARGS,
});

export type RunArgs = z.output<typeof RUN>;

export const run: Verb = definePlainVerb({
  name: "run",
  summary: "Run tests: Maestro and Argent flows, scenarios and plans",
  examples: [
    "mauto run .maestro/login.yaml --human",
    "mauto run mobile-automator/scenarios/login.json",
    "mauto run todo.yaml --device chromium --url http://localhost:3000",
    "mauto run .maestro --device all --junit report.xml --html report.html",
  ],
  args: RUN,
  positionals: ["paths"],
  aliases: {
    env: "-e",
    recursive: "-r",
    update_references: "--update-baselines",
    fail_fast: "-x",
    fail_on_flaky: "--fail-on-flaky-tests",
  },
  effect: "writes",
  step: false,
  long: true,
  discardStale: discardRunReports,
  async run(args, context) {
    if (!args.status) return await runTests(args, withDriverFlag(context, args.driver));
    if (!args.workflow_id) throw rejected(run, "workflow_id", "--status needs --workflow-id");
    const { workflowStatus } = await import("../../formats/plan/status.ts");
    return { data: await workflowStatus(context.workspace, args.workflow_id) };
  },
});

function optionsOf(args: RunArgs, { workspace }: Context): RunOptions {
  const variables = (args.env ?? []).map((pair) => {
    const at = pair.indexOf("=");
    if (at < 1) throw rejected(run, "env", "-e takes KEY=VALUE");
    return [pair.slice(0, at), pair.slice(at + 1)];
  });
  const fault = args.base_url !== undefined && faultInBaseUrl(args.base_url);
  if (fault) throw rejected(run, "base_url", `--base-url ${fault}`);
  return {
    baseUrl: args.base_url,
    variables: Object.fromEntries(variables),
    strict: args.strict || isStrict(workspace),
    failOnFlaky: args.fail_on_flaky,
    updateReferences: args.update_references,
    timeoutMs: args.timeout_ms,
    resume: args.resume,
    runId: args.run_id,
    workflowId: args.workflow_id,
    resumeToken: args.resume_token,
    returnState: args.return_state,
    platform: platformOf(args),
    deviceNamed: [args.device, args.boot, args.url, args.workers].some((it) => it !== undefined),
  };
}

/** These go on with one run, or name it, so it cannot be made more than once. */
const OF_ONE_RUN = ["resume", "resume_token", "workflow_id", "run_id"] as const;

function checkFlags(args: RunArgs, { cwd, watching }: Context): void {
  if (!args.paths?.length && !args.last_failed) throw rejected(run, "paths", "<paths> is required");
  // An error about a missing file would quote the value, which may be a secret.
  const pair = args.paths?.find((it) => /^\w+=/.test(it) && !exists(resolve(cwd, it)));
  if (pair) {
    throw rejected(run, "paths", `${pair.split("=")[0]}=… is no file: put -e before each variable`);
  }
  if (args.shard_split && args.shard_all) {
    throw rejected(run, "shard_all", "give --shard-split or --shard-all");
  }
  const clashes = [
    ["repeat_each", OF_ONE_RUN],
    ["watch", [...OF_ONE_RUN, "list", "last_failed", "shard", "boot"]],
    // The failures of one machine would be dealt out again, and most of them left out.
    ["last_failed", ["shard"]],
  ] as const;
  for (const [key, others] of clashes) {
    const other = args[key] && others.find((it) => args[it]);
    if (other) throw rejected(run, key, `give ${flagOf(key)} or ${flagOf(other)}, not both`);
  }
  if (args.watch && !watching) {
    throw rejected(
      run,
      "watch",
      "--watch runs until Ctrl-C, so it needs a terminal or --human",
    );
  }
}

async function bootFor(args: RunArgs, name: string, context: Context) {
  const other = (["device", "workers", "shard_split", "shard_all"] as const).find((key) =>
    args[key]
  );
  if (other) throw rejected(run, other, "--boot names the one device to run on");
  const { bootDevice, shutDownDevice } = await import("../session/booted.ts");
  const { device, started } = await bootDevice(context, name, { headed: args.headed });
  return {
    id: device.id,
    // The verdict stands whether or not the device stops.
    async [Symbol.asyncDispose]() {
      if (!started) return;
      await shutDownDevice(context, started).catch((error) => {
        context.progress(
          `Cannot stop ${device.id}: ${messageOf(error)}. Run: mauto devices shutdown`,
        );
      });
    },
  };
}

export async function runTests(args: RunArgs, context: Context): Promise<Reply> {
  const { list, last_failed, resume, resume_token: resumeToken } = args;
  if (!list && !last_failed && !isResuming({ resume, resumeToken })) forgetLastRun(context);
  checkFlags(args, context);
  if (!args.watch) return await runOnce(args, context);
  const { watchTests } = await import("./watch.ts");
  return await watchTests(args, context, (round) => runOnce(args, context, round));
}

/** `round` is for `--watch`, which narrows each run and hears of its result. */
async function runOnce(
  args: RunArgs,
  context: Context,
  round?: Round,
): Promise<Reply> {
  const { shard, shard_split, shard_all, retries, url } = args;
  const options = optionsOf(args, context);
  await using _browser = args.list || round ? undefined : await prepareBrowser(context, args);
  const found = await selectTests(args, context, options, round?.only);
  const { entries, dealtFrom, hook } = found;
  if (args.list) return listReply(found, context.cwd);
  if (round && entries.length === 0) return {};
  const single = (["workflow_id", "resume_token", "run_id"] as const).find((key) => args[key]);
  if (single && entries.length > 1) {
    throw rejected(run, single, `${flagOf(single)} needs exactly one test`);
  }

  const isNarrowed = shard || round || args.last_failed || args.include_tags || args.exclude_tags;
  const roles = assignedRoles(args.role ?? [], entries, !isNarrowed);

  // Shared out anew, a test that failed on one device could pass on another.
  const onEach = shard_all !== undefined ||
    (!!args.last_failed && !shard_split && !args.workers && ranOnEach(context));

  const stillOpen = isResuming(options) ? leftBehind(context, entries.map(pathOf)) : [];
  const how = { onEach: onEach || (stillOpen.length > 0 && ranOnEach(context)) };
  const keep = (paths: string[]) => keepNotPassed(context, [...stillOpen, ...paths], how);

  const report = (devices: number) => reporterFor(args, context, entries, devices, hook?.test);
  // CI shows the reports, so they must say why nothing ran, and not be an earlier run's.
  const notRun = async (error: unknown): Promise<never> => {
    const failure = toFailure(error);
    if (failure.kind === "invalid_input") throw failure;
    const suite = { ...suiteNotRun(entries, failure, context.cwd), shard, dealtFrom };
    await keep(notPassedIn(suite));
    await (await report(0)).finish(suite);
    throw failure;
  };

  await using booted = args.boot
    ? await bootFor(args, args.boot, context).catch(notRun)
    : undefined;
  const count = shard_split ?? shard_all;
  const device = booted ? [booted.id] : args.device;
  const devices = await requestsFor(context, { ...args, device, count }).catch(notRun);
  if (found.ordered && (shard || (devices.length > 1 && !onEach))) {
    throw rejected(run, "device", "flowsOrder needs one device and no shards");
  }
  const leftOut = await notesOnLeftOut(context, args);
  const named = args.test_output_dir && resolve(context.cwd, args.test_output_dir);
  const outputDir = named || found.outputDir;
  const reporter = await report(devices.length);
  // If the daemon dies, none of these has been seen to pass.
  await keep(entries.map(pathOf));
  const result = await runSuite(context, {
    entries,
    devices,
    roles,
    options,
    outputDir,
    url,
    isolated: args.workers !== undefined,
    retries,
    failFast: args.fail_fast,
    video: args.video,
    onFailure: hook?.make,
    evidence: reporter.evidence,
    events: reporter.events,
    onEach,
    inOrder: found.ordered,
  }).catch(notRun);
  const notes = [
    ...result.notes ?? [],
    ...found.notes,
    ...leftOut,
    ...noteOnLeftBehind(stillOpen, context.cwd),
  ];
  // A matrix may have more shards than there are tests, and the spare ones have nothing to fail.
  const suite = {
    ...result,
    shard,
    dealtFrom,
    notes: notes.length > 0 ? notes : undefined,
    status: entries.length === 0 ? "passed" : result.status,
  };
  await keep(notPassedIn(suite));
  round?.finished(suite);
  return suiteReply(suite, context.cwd, {
    ...await reporter.finish(suite),
    ignored: found.ignored,
    brief: args.brief,
    readsSummary: context.human,
  });
}
