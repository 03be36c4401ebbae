/** One step of a plan: its verb, run at most once, and what that proves. */
import { readSoon } from "../../actions/poll.ts";
import { finderFor } from "../../actions/selector.ts";
import type { Changes } from "../../core/driver.ts";
import { Failure, hasCode, toFailure } from "../../core/failure.ts";
import { fileNameFor, join } from "../../core/path.ts";
import type { StepArgs, StepVerb } from "../../runner/context.ts";
import type { StepRun } from "../../runner/test.ts";
import { Journal } from "../../workspace/journal.ts";
import type { Include } from "../include.ts";
import type { VerbStep } from "../verb_step.ts";
import { type PlanCheckpoint, planCheckpoints, type StepOutcome } from "./checkpoint.ts";
import { Findings } from "./findings.ts";
import { hasExpectation, recheck, sentBefore } from "./recheck.ts";
import type { PlanStep } from "./steps.ts";

export interface BoundStep extends PlanStep {
  definition: StepVerb;
  verbStep?: VerbStep;
  /** A later step refers to what it finds. */
  isUsed: boolean;
}

/** `run FILE`. Its `args.env` are the variables that it passes. */
export interface IncludeStep extends PlanStep {
  include: Include;
}

/** The parts of a type step that can have left while its text has not. */
const PARTS: Partial<Record<keyof Changes, [what: string, state: string]>> = {
  tap: ["The tap on the field", "the field does not have the focus"],
  clearText: ["Emptying the field", "it is not empty"],
};

/** Throws the real cause when the step is not verified. */
export async function perform(
  step: BoundStep | IncludeStep,
  run: StepRun,
  checkpoint: PlanCheckpoint,
): Promise<StepOutcome> {
  if ("include" in step) return await runIncluded(step, run, checkpoint);
  const { sent, operationId } = checkpoint;
  const findings = new Findings(run.device, checkpoint);
  if (sent.length > 0 && operationId) {
    const receipt = (await new Journal(run.context.workspace).find(operationId))?.receipt;
    if (receipt?.ok && (receipt.data as StepArgs).status === "VERIFIED") return "VERIFIED";
  }
  const filled = async () => ({ ...await findings.fill(step.args), ...settingsFor(step, run) });
  const todo = sent.length > 0
    ? await recheck(run.device, step.definition.name, filled, sent)
    : { rest: await filled() };
  if (todo === "UNVERIFIED" && hasExpectation(step.args)) await expectAgain(run, await filled());
  if (typeof todo === "string") return todo;

  const args = todo.rest;
  const data = await send(step, run, checkpoint, args);
  if (step.verbStep) step.verbStep.report(run.result, args, data);
  else if (step.finds) await noteFinding(step, run, data, args, findings);
  else if (step.verb === "screenshot") {
    run.result.artifacts = { screenshot: String(data.path) };
    run.result.data = { capture_id: data.capture_id };
  } else if (step.verb === "diag") run.result.data = { result: data };
  return verdictOf(step, args, data);
}

/** The change is not sent again, but what it should bring is a check, which must still hold. */
async function expectAgain({ context, session }: StepRun, args: StepArgs): Promise<void> {
  const wait = await context.host.stepVerb(["wait"]);
  const { expect_text, expect_gone, timeout_ms } = args;
  const match = args.match === "contains" ? "contains" : undefined;
  for (const [text, gone] of [[expect_text, false], [expect_gone, true]]) {
    if (text) await wait.run({ text, gone, match, timeout_ms }, { ...context, session });
  }
}

/** It goes on if it is paused. Otherwise it starts over, unless it has sent something. */
async function runIncluded(
  step: IncludeStep,
  run: StepRun,
  checkpoint: PlanCheckpoint,
): Promise<StepOutcome> {
  const resume = checkpoint.sent.length > 0 || checkpoint.includedWaits === true;
  checkpoint.includedWaits = undefined;
  const beforeChange = async (name: keyof Changes) => {
    if (checkpoint.sent.length > 0) return;
    const operationId = `plan-${checkpoint.nonce}-${checkpoint.outcomes.length}`;
    Object.assign(checkpoint, { operationId, sent: [name] });
    await planCheckpoints(run.context.workspace).save(checkpoint);
  };
  const { env } = await new Findings(run.device, checkpoint).fill(step.args);
  try {
    await step.include.run(run, env as string[], { resume, beforeChange });
    return "VERIFIED";
  } catch (error) {
    const isPauseLost = resume && hasCode(error, "WORKFLOW_NOT_FOUND", "WORKFLOW_PLAN_MISMATCH");
    if (isPauseLost && checkpoint.sent.length === 0) {
      return await runIncluded(step, run, checkpoint);
    }
    if (toFailure(error).kind === "incomplete") checkpoint.includedWaits = true;
    throw error;
  }
}

/** The arguments that depend on the run. A command line says all of its own. */
function settingsFor({ id, verb, definition, verbStep }: BoundStep, run: StepRun): StepArgs {
  if (verb === "screenshot") {
    return { path: join(run.outputDir, `${run.results.length}-${fileNameFor(id)}.png`) };
  }
  if (verbStep || !definition.takes("wait_ms")) return {};
  return {
    wait_ms: run.options.timeoutMs,
    clear: verb === "type" ? run.device.can("clearText") : undefined,
  };
}

/** The checkpoint names each change before it leaves, and then the journal takes over. */
async function send(step: BoundStep, run: StepRun, checkpoint: PlanCheckpoint, args: StepArgs) {
  const { device, session } = run;
  const context = { ...run.context, cwd: step.verbStep?.folder ?? run.context.cwd };
  if (!step.definition.changesDevice(args)) {
    return await step.definition.run(args, { ...context, session });
  }
  const earlier = [...checkpoint.sent];
  const operationId = `plan-${checkpoint.nonce}-${checkpoint.outcomes.length}-${earlier.length}`;
  const beforeChange = async (name: keyof Changes) => {
    const part = earlier.includes(name) && PARTS[name];
    if (part) throw sentBefore(...part);
    Object.assign(checkpoint, { operationId, sent: [...checkpoint.sent, name] });
    await planCheckpoints(context.workspace).save(checkpoint);
  };
  const countBefore = device.sent;
  const held = { ...context, session: session.with({ device: device.with({ beforeChange }) }) };
  try {
    return await step.definition.run(args, held, operationId);
  } finally {
    // The driver may know that the last one never left.
    checkpoint.sent = checkpoint.sent.slice(0, earlier.length + device.sent - countBefore);
  }
}

/** What a later step uses must be one element, as a touch's target must. */
async function noteFinding(
  { id, kind, isUsed }: BoundStep,
  run: StepRun,
  { count, matches }: StepArgs,
  args: StepArgs,
  findings: Findings,
): Promise<void> {
  if (kind === "find") run.result.data = { count, matches };
  const screen = run.device.state.reads.at(-1)?.screen ?? await readSoon(run.device);
  const seen = finderFor(run.device, args)(screen);
  if ("found" in seen) {
    run.showTarget({ screen, node: seen.found });
    if (isUsed) await findings.keep(id, screen, seen.found);
  } else if (isUsed) {
    throw new Failure(seen.code, `Cannot tell what $${id} is: ${seen.reason}`, seen.more?.());
  }
}

/** A read has no status: that it did not fail is its evidence. */
function verdictOf(
  { title, definition, verbStep }: BoundStep,
  args: StepArgs,
  { status }: StepArgs,
): StepOutcome {
  if (!definition.changesDevice({}) || status === "VERIFIED") return "VERIFIED";
  if (args.verify === "none") return "DISPATCHED";
  if (verbStep && status !== "NO_EFFECT") {
    return definition.takes("verify") ? "DISPATCHED" : "ACCEPTED";
  }
  const what = status === "NO_EFFECT" ? "had no effect" : "its effect could not be seen";
  throw new Failure("VERIFY_TIMEOUT", `Cannot verify ${title}: it was sent, but ${what}`, {
    details: { status },
  });
}
