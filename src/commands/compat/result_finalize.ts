import * as z from "zod";
import { recordRun } from "../../agent/memory/history.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import { agreedStatus, completeResult, type RunResult, verdictOf } from "../../workspace/result.ts";
import { updateRun } from "../../workspace/result_store.ts";
import { definePlainVerb } from "../verb.ts";
import { setAsideHint } from "../workspace/set_aside.ts";
import { RUN_ARGS } from "./result.ts";

export const resultFinalize = definePlainVerb({
  name: "result finalize",
  summary: "Close a recorded run: write its result and add it to the run history",
  examples: [
    "mauto result finalize --run-id run_20260103_141500 --duration 42",
    "mauto result finalize --run-id run_20260103_141500 --strict",
  ],
  args: z.strictObject({
    ...RUN_ARGS,
    status: z.enum(["passed", "failed", "error"]).optional()
      .describe("Default: taken from the steps and assertions. It cannot be passed if one failed"),
    duration: z.number().min(0).optional().describe("How long the run took, in seconds"),
    app_version: z.string().optional().describe("The app's version"),
    device_model: z.string().optional().describe("The device's model"),
    api_level: z.string().optional().describe("The device's API level or system version"),
    environment: z.string().optional().describe("The environment, such as staging"),
    summary: z.string().optional().describe("Default: the status and the counts"),
    strict: z.boolean().optional().describe("Fail with exit 6 unless the run passed"),
  }),
  effect: "writes",
  async run({ run_id, scenario_id, status, duration, summary, strict, ...metadata }, context) {
    const closing = { duration_seconds: duration, summary, metadata };
    const { run, setAsideAs } = await updateRun(
      context.workspace,
      run_id,
      (run) =>
        completeResult({ ...run, scenario_id: scenario_id ?? run.scenario_id }, {
          ...closing,
          status: agreedStatus(run, status),
        }),
    );
    const history = await recordRun(context.workspace, run)
      .then(setAsideHint, (error) => `The run history was not updated: ${messageOf(error)}`);
    const hints = [setAsideHint(setAsideAs), surprise(run, status), history];
    const hint = hints.filter(Boolean).join(" ") || undefined;
    if (!strict || run.status === "passed") return { data: run, hint };
    const verdict = verdictOf(run);
    const reason = verdict.status === "passed" ? `it was marked ${run.status}` : verdict.reason;
    throw new Failure("TEST_FAILED", `The run ${run_id} did not pass: ${reason}`, {
      data: run,
      hint: hint ?? "The result is saved; `data` has each step and assertion.",
    });
  },
});

/** Explains a status that the caller may not expect. */
function surprise(run: RunResult, asked: string | undefined): string | undefined {
  const verdict = verdictOf(run);
  const overruled = asked === "passed" && run.status !== "passed";
  if (overruled || (asked === undefined && verdict.status === "error")) {
    return `The status is ${run.status}, not passed: ${verdict.reason}.`;
  }
}
