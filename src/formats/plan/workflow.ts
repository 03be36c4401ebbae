/** One run of a plan, or one stretch of it between pauses. */
import { needKey } from "../../actions/keys.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import { sh } from "../../core/shell.ts";
import { type SavedCrashWatch, savedCrashWatch } from "../../device/crashes.ts";
import { isLinkCode } from "../../device/idempotency.ts";
import { claim, flagsToKeep } from "../../runner/checkpoints.ts";
import { addNotice, type Problem, type TestResult } from "../../runner/result.ts";
import type { PreparedTest, RunOptions, Step, StepRun, TestRun } from "../../runner/test.ts";
import { problemOf } from "../../runner/verdict.ts";
import { idsOfRoles } from "../../runner/roles.ts";
import { noteWaiting } from "../../runner/waiting_screen.ts";
import { realPath } from "../../workspace/files.ts";
import { type PlanCheckpoint, planCheckpoints, type StepOutcome } from "./checkpoint.ts";
import { type BoundStep, type IncludeStep, perform } from "./perform.ts";
import { checkpointToResume, withResumeToken } from "./resume.ts";
import { pauseOf, unverifiedIn } from "./status.ts";

export interface BoundPlan {
  steps: (BoundStep | IncludeStep)[];
  planHash: string;
  path: string;
  /** The file, as the caller would name it again. */
  shownAs: string;
}

const NOTES: Record<StepOutcome, string | undefined> = {
  VERIFIED: undefined,
  ACCEPTED: undefined,
  DISPATCHED: "sent, and not checked",
  UNVERIFIED: "may have been sent before the pause; not verified, and not sent again",
};

/** These show nothing of whether the steps before them worked. */
const NO_EVIDENCE = ["capture", "diag"];

const MOST_SAVES_FOR_READS = 100;

function randomId(): string {
  return crypto.getRandomValues(new Uint8Array(8)).toHex();
}

export async function openWorkflow(plan: BoundPlan, run: TestRun): Promise<PreparedTest> {
  const { planHash, steps } = plan;
  const device = run.device.info.id;
  const { workspace } = run.context;
  const options = await withResumeToken(workspace, run.options, plan, device);
  const paused = await checkpointToResume(workspace, options, { planHash, device });
  const checkpoint = paused ?? {
    workflowId: run.options.workflowId ?? `w-${randomId().slice(0, 8)}`,
    file: plan.path,
    nonce: randomId(),
    planHash,
    device,
    token: "",
    startedAt: Date.now(),
    stepIds: steps.map(({ id }) => id),
    outcomes: [],
    sent: [],
    found: {},
  };
  return new Workflow(plan, run, options, checkpoint);
}

class Workflow implements PreparedTest {
  readonly steps: Step[];
  readonly crashWatch?: SavedCrashWatch;
  #release?: () => void;

  constructor(
    readonly plan: BoundPlan,
    readonly run: TestRun,
    readonly options: RunOptions,
    readonly checkpoint: PlanCheckpoint,
  ) {
    this.crashWatch = checkpoint.crashWatch;
    this.steps = plan.steps.map((step, at) => this.#stepOf(step, at));
  }

  async begin(): Promise<void> {
    const { checkpoint, options, run: { context: { workspace } } } = this;
    const release = claim(workspace, checkpoint.workflowId);
    try {
      // Another device may have taken the id since it was looked up.
      await checkpointToResume(workspace, options, checkpoint);
      planCheckpoints(workspace).removeExpired();
      const { cause, crashedAt = [], stepIds, outcomes } = checkpoint;
      if (cause === "APP_CRASHED") checkpoint.crashedAt = [...crashedAt, stepIds[outcomes.length]];
      const flags = await flagsToKeep(options);
      await this.#save({ token: `r-${randomId()}`, cause: undefined, ...flags });
    } catch (error) {
      release();
      throw error;
    }
    this.#release = release;
  }

  async end(result: TestResult): Promise<void> {
    if (!this.#release) return;
    const { checkpoint } = this;
    const { problem } = result;
    const finished = checkpoint.outcomes.length === this.steps.length;
    try {
      await this.#save({ cause: problem?.code, finished });
      if (!finished) {
        const outermost = this.options.inclusion?.files[0] ?? realPath(this.plan.path);
        await noteWaiting(this.run.context.workspace, checkpoint, outermost);
      }
    } finally {
      this.#release();
    }
    for (const id of new Set(checkpoint.crashedAt)) {
      result.warnings.push(`the app crashed at step ${id}, before the run was resumed`);
    }
    if (checkpoint.displacedBy) {
      result.warnings.push(`${checkpoint.displacedBy} used the device before the run was resumed`);
    }
    const unverified = unverifiedIn(checkpoint);
    result.data = { workflow_id: checkpoint.workflowId, unverified };
    if (problem && !finished) this.#reportPause(result, problem);
    else if (!problem && unverified) this.#reportDoubt(result, unverified);
    if (this.run.options.returnState) result.data.state = await this.#screenNow(result);
  }

  #stepOf(step: BoundStep | IncludeStep, place: number): Step {
    const { id, kind, title, at, verb, args } = step;
    const outcome = this.checkpoint.outcomes.at(place);
    const warnings = [...this.checkpoint.warnings?.[place] ?? []];
    if (outcome) return { id, kind, title, at, done: { ...shown(step, outcome), warnings } };
    return {
      id,
      kind,
      title,
      at,
      needs: "definition" in step ? step.definition.needs : [],
      preflight({ device }) {
        if ("include" in step) step.include.preflight(device);
        if (verb === "press") needKey(device, String(args.button));
        if ("verbStep" in step) return step.verbStep?.preflight(device);
      },
      act: (run) => this.#act(step, run),
    };
  }

  async #act(step: BoundStep | IncludeStep, run: StepRun): Promise<void> {
    const { checkpoint } = this;
    const outcome = await perform(step, run, checkpoint);
    Object.assign(run.result, shown(step, outcome));
    const done = checkpoint.outcomes.push(outcome);
    // A read can be made again, so a long plan need not write all its ids after each of them.
    const isDue = done % Math.ceil(this.steps.length / MOST_SAVES_FOR_READS) === 0;
    if (isDue || checkpoint.operationId) await this.#save({ sent: [], operationId: undefined });
  }

  async #save(changes: Partial<PlanCheckpoint>): Promise<void> {
    const { context, device } = this.run;
    Object.assign(this.checkpoint, changes, {
      crashWatch: await savedCrashWatch(device),
      roleDevices: idsOfRoles(device),
      warnings: context.host.secrets.mask(this.#warnings()),
    });
    await planCheckpoints(context.workspace).save(this.checkpoint);
  }

  /** A later step may add a warning to one that is done, or take it back. */
  #warnings(): Record<number, string[]> {
    const { run, checkpoint } = this;
    const warnings = { ...checkpoint.warnings };
    for (const [place, step] of run.results.slice(0, checkpoint.outcomes.length).entries()) {
      const now = run.warningsOf(step);
      if (now.length > 0) warnings[place] = now;
      else delete warnings[place];
    }
    return warnings;
  }

  /** The step keeps its own code. A crash and a cancel stay what they are, and can be resumed too. */
  #reportPause(result: TestResult, { code, message, details }: Problem): void {
    const { workflowId, token, device } = this.checkpoint;
    Object.assign(result.data!, pauseOf(this.checkpoint));
    if (code === "APP_CRASHED" || code === "CANCELLED") return;
    const flags = ["--device", device, "--workflow-id", workflowId, "--resume-token", token];
    if (this.options.baseUrl) flags.push("--base-url", this.options.baseUrl);
    const resume = sh`mauto run ${this.plan.shownAs} ${flags}`;
    const hint = `Bring the app to the expected screen, then: ${resume}`;
    const paused = new Failure("PLAN_PAUSED", message, {
      hint,
      details: { ...details, cause: code },
    });
    Object.assign(result, { status: "incomplete", problem: problemOf(paused) });
    result.data!.status = "PAUSED";
  }

  #reportDoubt(result: TestResult, unverified: string[]): void {
    const lastOutcome = this.checkpoint.outcomes.findLast((outcome, at) =>
      outcome !== "ACCEPTED" && !NO_EVIDENCE.includes(this.plan.steps[at].kind)
    );
    const warning = `Not verified: ${unverified.join(", ")}.` +
      (lastOutcome === "VERIFIED" ? "" : " No later step confirms the result: look at the screen.");
    result.warnings.push(warning);
    Object.assign(result.data!, { end_verified: lastOutcome === "VERIFIED", warning });
  }

  /** A screen that cannot be had changes no verdict. */
  async #screenNow(result: TestResult): Promise<unknown> {
    const { context, session } = this.run;
    const { cause } = this.checkpoint;
    if (cause && (isLinkCode(cause) || cause === "CANCELLED")) return;
    const observe = await context.host.stepVerb(["observe"]);
    return await observe.run({}, { ...context, session }).catch((error) => {
      addNotice(result, `The screen could not be returned: ${messageOf(error)}`);
    });
  }
}

/** What has no evidence is never listed as passed, unless the plan asked for none. */
function shown({ title }: { title: string }, outcome: StepOutcome) {
  const note = NOTES[outcome];
  const status = outcome === "UNVERIFIED" ? "skipped" : "passed";
  return { status, message: note ? `${title}: ${note}` : "" } as const;
}
