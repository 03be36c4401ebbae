/** Running steps in order: conditions, blocks, loops, retries and what a failure does. */
import { clock, sleep } from "../core/clock.ts";
import { Failure, toFailure } from "../core/failure.ts";
import { isOutOfReach } from "../device/idempotency.ts";
import { blankStep, type Problem, type StepResult } from "./result.ts";
import type { Step, StepRun } from "./test.ts";
import { problemOf, stepStatusOf } from "./verdict.ts";

/** What the step runner needs of the test that it runs in. */
export interface StepHost {
  platform?: string;
  signal: AbortSignal;
  /** How many changes have been sent. */
  sent(): number;
  /** Notes whose turn it is. The function that it gives hands the turn back to that role. */
  markTurn(): () => void;
  /** The steps of the test that this step has included, if it has. */
  includedBy(result: StepResult): StepResult[];
  /** Makes what a step's functions are given. */
  enter(result: StepResult): StepRun;
  /** Runs a step's own part, with its log and evidence, and gives a failure its best diagnosis. */
  perform<T>(run: StepRun, work: () => Promise<T>, options?: { acts?: boolean }): Promise<T>;
  finished(result: StepResult): void;
  /** The test has stopped at a problem, and its clean-up steps are next. */
  beforeCleanUp(): Promise<void>;
}

/** Unwinds the blocks around a step whose problem is already recorded. */
class Stop extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** A loop's later rounds are kept only for the first failure, so that an endless one stays bounded. */
const MOST_RESULTS = 20_000;

export class StepRunner {
  readonly results: StepResult[] = [];
  /** Those that count against the test. */
  readonly problems: Problem[] = [];

  /** A step that is no mere block or preparation has passed. */
  hasTested = false;

  constructor(readonly host: StepHost) {}

  async run(steps: Step[]): Promise<void> {
    await this.#sequence(steps, 0).catch((error) => {
      if (!(error instanceof Stop)) throw error;
    });
  }

  /** Lists steps that are not run. */
  skip(steps: Step[], depth: number, message: string): void {
    for (const step of steps) {
      Object.assign(this.#open(step, depth), { status: "skipped", message });
      this.skip(step.children ?? [], depth + 1, message);
    }
  }

  async #sequence(steps: Step[], depth: number): Promise<void> {
    let stop: Stop | undefined;
    for (const step of steps) {
      const runs = !stop || (step.always && allowsCleanUp(stop.problem));
      if (!runs) {
        this.skip([step], depth, "not run");
        continue;
      }
      if (stop && depth === 0) await this.host.beforeCleanUp();
      try {
        await this.#step(step, depth);
      } catch (error) {
        if (!(error instanceof Stop)) throw error;
        // Report the most severe failure, so that an optional block cannot swallow a crash.
        if (!stop || (isRecoverable(stop.problem) && !isRecoverable(error.problem))) stop = error;
      }
    }
    if (stop) throw stop;
  }

  #open(step: Step, depth: number): StepResult {
    const result = blankStep(step, depth);
    this.results.push(result);
    return result;
  }

  async #step(step: Step, depth: number): Promise<void> {
    const result = this.#open(step, depth);
    if (step.done) return await this.#resumed(step, result);
    const run = this.host.enter(result);
    const began = clock.now();
    const problemsBefore = this.problems.length;
    result.started = true;
    let stop: Stop | undefined;
    try {
      await this.#attempts(step, run);
    } catch (error) {
      stop = this.#record(step, result, error, problemsBefore);
    }
    result.durationMs = Math.round(clock.now() - began);
    this.#noteTested(step, result);
    step.after?.(run);
    this.host.finished(result);
    if (stop) throw stop;
  }

  async #resumed(step: Step, result: StepResult): Promise<void> {
    Object.assign(result, { started: true }, step.done);
    this.#noteTested(step, result);
    const children = step.children ?? [];
    if (result.status === "skipped") return this.skip(children, result.depth + 1, result.message);
    if (result.status !== "passed") {
      this.problems.push(result.problem ??= problemOf(new Failure("TEST_FAILED", result.message)));
    }
    await this.#sequence(children, result.depth + 1);
  }

  #noteTested({ act, children, setUp }: Step, { status }: StepResult): void {
    this.hasTested ||= status === "passed" && !setUp && (!!act || !children);
  }

  async #attempts(step: Step, run: StepRun): Promise<void> {
    const { result } = run;
    const { host } = this;
    const children = step.children ?? [];
    host.signal.throwIfAborted();
    const elsewhere = step.platforms && !step.platforms.some((it) => it === host.platform);
    const reason = elsewhere
      ? `only on ${step.platforms!.join(", ")}`
      : step.when && await host.perform(run, () => step.when!(run));
    if (reason !== undefined) {
      Object.assign(result, { status: "skipped", message: reason });
      return this.skip(children, result.depth + 1, reason);
    }

    const own = async () => {
      if (step.act) await host.perform(run, () => step.act!(run), { acts: true });
    };
    const rest = () => this.#rounds(step, run);
    const body = step.retry?.own
      ? () => this.#retrying(step, result, own).then(rest)
      : () => this.#retrying(step, result, () => own().then(rest));
    await (step.around ? step.around(run, body) : body());
  }

  async #rounds({ children = [], repeat }: Step, run: StepRun): Promise<void> {
    const depth = run.result.depth + 1;
    if (!repeat) return await this.#sequence(children, depth);
    let round = 0;
    for (; await this.host.perform(run, () => repeat(run, round)); round++) {
      const [kept, problems] = [this.results.length, this.problems.length];
      await this.#sequence(children, depth);
      const firstToFail = problems === 0 && this.problems.length > 0;
      if (kept > MOST_RESULTS && !firstToFail) this.results.length = kept;
      // A loop that never waits would keep the daemon from hearing its cancel.
      await sleep(0, this.host.signal);
    }
    if (round === 0) this.skip(children, depth, "the loop ran 0 times");
  }

  async #retrying({ retry }: Step, result: StepResult, work: () => Promise<void>): Promise<void> {
    const handBack = this.host.markTurn();
    for (result.attempts = 1;; result.attempts++) {
      const [sent, results, problems] = [
        this.host.sent(),
        this.results.length,
        this.problems.length,
      ];
      try {
        return await work();
      } catch (error) {
        const problem = problemFrom(error);
        const safe = retry?.resend || this.host.sent() === sent;
        if (!retry || result.attempts >= retry.attempts || !safe || !isRecoverable(problem)) {
          throw error;
        }
        result.warnings.push(`attempt ${result.attempts} failed: ${problem.message}`);
        this.results.length = results;
        this.problems.length = problems;
        handBack();
        await sleep(retry.backoffMs, this.host.signal);
      }
    }
  }

  #record(
    step: Step,
    result: StepResult,
    error: unknown,
    problemsBefore: number,
  ): Stop | undefined {
    const problem = problemFrom(error);
    const own = !(error instanceof Stop);
    const policy = isRecoverable(problem) ? step.onFailure ?? "stop" : "stop";
    Object.assign(result, { status: stepStatusOf(problem), message: problem.message });
    if (own) {
      result.problem = problem;
      this.problems.push(problem);
      if (this.results.at(-1) === result) {
        this.skip(step.children ?? [], result.depth + 1, "not run");
      }
    }
    if (policy === "stop") return new Stop(problem);
    if (policy === "continue") return;

    // Only what stopped the block is passed over. A false assertion inside it still counts.
    this.problems.splice(this.problems.indexOf(problem, problemsBefore), 1);
    const entries = this.results.slice(this.results.lastIndexOf(result));
    for (const entry of entries) {
      if (entry.status === "failed" && entry.message === problem.message) entry.status = "skipped";
    }
    // An including step has the problem of its last inner step, which hides what the others did.
    const inner = entries.flatMap((entry) => this.host.includedBy(entry));
    if ([...entries, ...inner.filter((it) => !it.data?.included)].some(hasActed)) {
      result.warnings.push(`it is optional, but failed after it had acted: ${problem.message}`);
    } else if (policy === "warn") result.warnings.push(problem.message);
  }
}

/** A search that scrolled in vain, and a launch that did not start, found nothing to do. */
function hasActed({ sent, problem }: StepResult): boolean {
  const { end_reached, launched } = problem?.details ?? {};
  return !!sent && end_reached === undefined && launched !== false;
}

function problemFrom(error: unknown): Problem {
  return error instanceof Stop ? error.problem : problemOf(toFailure(error));
}

/** A crash, a broken script, a lost link and "could not tell" are never retried or passed over. */
function isRecoverable(problem: Problem): boolean {
  return stepStatusOf(problem) === "failed" &&
    !["APP_CRASHED", "SCRIPT_FAILED"].includes(problem.code);
}

/** Not when the caller has cancelled, the run is to be resumed, or the device is out of reach. */
export function allowsCleanUp(problem: Problem): boolean {
  return stepStatusOf(problem) !== "needs_agent" && problem.code !== "CANCELLED" &&
    !isOutOfReach(problem.code);
}
