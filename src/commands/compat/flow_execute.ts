/** `flow-execute`: `flow run` as Argent's agents call it. */
import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { resolve, stem } from "../../core/path.ts";
import { PLATFORMS } from "../../core/screen.ts";
import type { Context } from "../../runner/context.ts";
import { loadProgram } from "../../formats/argent/program.ts";
import { sourceAt } from "../../formats/compile.ts";
import { withReceipt } from "../../recording/interceptor.ts";
import { recordRun } from "../../recording/runs.ts";
import type { FlowReport } from "../../reports/argent/report.ts";
import { DEVICE_ARGS, rejected } from "../arguments.ts";
import { FLOW, flowPathOf, projectRootOf } from "../record/names.ts";
import {
  type CommandContext,
  definePlainVerb,
  type PlainVerb,
  type Reply,
  type Verb,
} from "../verb.ts";
import { flowRun } from "./flow_run.ts";

const ARGS = z.strictObject({
  ...FLOW,
  name: FLOW.name.optional(),
  flow_path: z.string().min(1).optional().describe("The flow's file, instead of its name"),
  device: DEVICE_ARGS.device,
  platform: z.enum(PLATFORMS).optional().describe("Choose among devices of this platform"),
  update_baselines: z.boolean().optional().describe("Write each snapshot's baseline"),
  prerequisite_acknowledged: z.boolean().optional()
    .describe("The device is in the state that the fragment starts from"),
});

type Args = z.output<typeof ARGS>;

/** A flow that could not start has a refusal in place of a report. */
type Report = Partial<FlowReport> & { error?: string; hint?: string };

function fileOf({ name, flow_path, project_root }: Args, context: Context): string {
  if (name !== undefined && flow_path === undefined) {
    return flowPathOf({ name, project_root }, context);
  }
  if (flow_path !== undefined && name === undefined) {
    return resolve(projectRootOf(project_root, context), flow_path);
  }
  throw rejected(flowExecute, "name", "give either a name or --flow-path");
}

function failureOf(file: string, report: Report, { signal }: Context): Failure {
  const step = report.steps?.find(({ status }) => status === "fail" || status === "error");
  const why = report.error ?? `step ${step?.index} (${step?.kind}): ${step?.reason}`;
  const code = signal.aborted ? "CANCELLED" : report.steps ? "TEST_FAILED" : "ACTION_REJECTED";
  return new Failure(code, `${stem(file)} did not pass: ${why}`, {
    data: report,
    hint: report.hint,
  });
}

async function execute(args: Args, context: CommandContext): Promise<Reply> {
  const { device, platform, update_baselines } = args;
  const file = fileOf(args, context);
  const { name: flow, prerequisite } = loadProgram(sourceAt(file, context.cwd), context.cwd);
  if (prerequisite && !args.prerequisite_acknowledged) {
    const notice = "Nothing was run. Bring the device into the state that this fragment starts " +
      "from, and call again with --prerequisite-acknowledged.";
    return { data: { flow, notice, executionPrerequisite: prerequisite } };
  }
  const run = { flow: file, device, platform, update_baselines, json: true };
  const report = (await (flowRun as PlainVerb).run(run, context)).data as Report;
  const ran = { file, device: report.device || undefined, passed: report.ok === true };
  const receipt = await recordRun(context, ran);
  if (ran.passed) return withReceipt({ data: report }, receipt);
  const failure = failureOf(file, report, context);
  throw failure.with({ hint: [failure.hint, ...receipt.notes].join(" ") });
}

export const flowExecute: Verb = definePlainVerb({
  name: "flow-execute",
  summary: "Run one Argent flow, and give its report",
  examples: ["mauto flow-execute login", "mauto flow-execute pay --prerequisite-acknowledged"],
  args: ARGS,
  positionals: ["name"],
  effect: "writes",
  step: false,
  long: true,
  destructive: true,
  run: execute,
});
