/** One attempt at one test on one device, which the caller holds. */
import { Failure, toFailure } from "../core/failure.ts";
import { dirname, join, relative } from "../core/path.ts";
import type { Screen } from "../core/screen.ts";
import type { Context } from "../engine/context.ts";
import { blameCrash, newCrash, noteCrashes, watchApp } from "../engine/crashes.ts";
import type { Device } from "../engine/device.ts";
import { isLinkCode } from "../engine/once.ts";
import { Trace } from "../engine/trace.ts";
import { describe } from "../screen/tree.ts";
import { confine } from "../workspace/confine.ts";
import { Camera, type EvidenceLevel, outlineEvidence } from "./evidence.ts";
import type { StepResult, TestResult } from "./result.ts";
import type { Plan, RunOptions, Step, StepRun, Test, TestRun } from "./test.ts";
import { problemOf, testStatusOf, weightiest } from "./verdict.ts";
import { type Stage, Walk } from "./walk.ts";

export interface Attempt {
  context: Context;
  options: RunOptions;
  device?: Device;
  outputDir: string;
  worker: number;
  evidence: EvidenceLevel;
  /** After the checks and before the first step, such as opening `--url`. */
  prepare?(device: Device): Promise<void>;
  onStep?(result: StepResult): void;
}

const CLEAN_UP_MS = 20_000;

export function blankResult(
  test: Pick<Test, "path" | "name"> & Partial<Test>,
  cwd: string,
): TestResult {
  const { name, format, tags = [], properties } = test;
  const file = relative(cwd, test.path);
  const startedAt = new Date().toISOString();
  return {
    ...{ file, name, format, tags, properties, status: "skipped", startedAt },
    ...{ durationMs: 0, steps: [], warnings: [] },
  };
}

/** Never throws. */
export function runTest(test: Test, attempt: Attempt): Promise<TestResult> {
  return new Execution(test, attempt).run();
}

class Execution implements Stage {
  readonly walk = new Walk(this);
  readonly camera: Camera;
  readonly signal: AbortSignal;
  readonly platform?: string;
  #device?: Device;
  #aimedIn?: Screen;

  constructor(readonly test: Test, readonly attempt: Attempt) {
    this.camera = new Camera(attempt.outputDir);
    this.signal = attempt.context.signal;
    this.platform = attempt.device?.info.platform;
    this.#device = attempt.device?.with({ beforeChange: () => this.camera.exposed() });
  }

  async run(): Promise<TestResult> {
    const { walk, attempt: { context, device } } = this;
    const result = blankResult(this.test, context.cwd);
    const began = performance.now();
    const conclude = () => {
      const problem = weightiest(walk.problems);
      const durationMs = Math.round(performance.now() - began);
      Object.assign(result, { problem, status: testStatusOf(problem), durationMs });
    };
    Object.assign(result, {
      device: device?.info.id,
      platform: this.platform,
      steps: walk.results,
    });

    const begun = await this.#play();
    await this.camera.written();
    this.#dropMissingPictures();
    result.warnings.push(...device?.takeNotices() ?? []);
    if (this.camera.fault) result.warnings.push(this.camera.fault.message);
    conclude();
    try {
      this.#device = device?.with({ signal: AbortSignal.timeout(CLEAN_UP_MS) });
      await begun?.end?.(result);
    } catch (error) {
      if (result.problem) result.warnings.push(toFailure(error).message);
      walk.problems.push(problemOf(toFailure(error)));
      conclude();
    }
    return context.host.secrets.mask(result);
  }

  /** Gives the plan if it was begun. */
  async #play(): Promise<Plan | undefined> {
    const { walk, test } = this;
    const device = this.#device;
    let [plan, begun]: (Plan | undefined)[] = [];
    try {
      plan = await test.plan(this.#testRun());
      await this.#preflight(plan.steps);
      if (device) {
        await noteCrashes(device, { afresh: true });
        watchApp(device, test.app ?? "");
        await this.attempt.prepare?.(device);
      }
      begun = plan;
      await plan.begin?.();
      await walk.run(plan.steps);
      // An app can crash after, or between, steps that all passed.
      const crash = device && walk.problems.length === 0 && await newCrash(device, test.app);
      if (crash) throw crash;
    } catch (error) {
      walk.problems.push(problemOf(toFailure(error)));
      if (walk.results.length === 0) walk.skip(plan?.steps ?? [], 0, "not run");
    }
    return begun;
  }

  async #preflight(steps: Step[]): Promise<void> {
    for (const step of steps) {
      if (step.platforms && !step.platforms.some((it) => it === this.platform)) continue;
      try {
        if (step.needs?.length) this.#testRun().device.need(step.needs, `run ${step.kind}`);
        await step.preflight?.(this.#testRun());
      } catch (error) {
        const failure = toFailure(error);
        const { file, line, column } = step.at;
        if (failure.details.line !== undefined) throw failure;
        throw failure.with(
          { details: { ...step.at } },
          `${file}:${line}:${column}: ${failure.message}`,
        );
      }
      await this.#preflight(step.children ?? []);
    }
  }

  #testRun(): TestRun {
    const { context, options, outputDir, worker } = this.attempt;
    const device = () => this.#device;
    return {
      ...{ context, options, outputDir, worker, results: this.walk.results },
      get device(): Device {
        return device() ?? noDevice();
      },
    };
  }

  sent(): number {
    return this.#device?.sent ?? 0;
  }

  enter(result: StepResult): StepRun {
    return Object.assign(this.#testRun(), {
      result,
      aim: ({ screen, node, at, warnings = [] }: Parameters<StepRun["aim"]>[0]) => {
        result.warnings.push(...warnings);
        const target = { element: describe(screen, node), bounds: node.visible ?? node.bounds, at };
        Object.assign(result.evidence, { target, screenSize: screen.size });
        this.#aimedIn = screen;
        if (this.attempt.evidence === "all") {
          result.evidence.before = this.camera.save(this.#device!);
        }
      },
      photograph: (path: string) => {
        confine(path, this.#ownFolders());
        result.evidence.after = this.camera.save(this.#device ?? noDevice(), path);
      },
    });
  }

  /** The workspace, or its results, may be a link to another disk. */
  #ownFolders(): string[] {
    const { context: { workspace: { project, root } }, outputDir } = this.attempt;
    return [project, root, join(root, "results"), outputDir, dirname(this.test.path)];
  }

  async perform<T>({ result }: StepRun, work: () => Promise<T>, { acts = false } = {}): Promise<T> {
    const outer = this.#device;
    if (!outer) return await work();
    const trace = new Trace(result.kind);
    const device = this.#device = outer.with({ trace });
    this.#aimedIn = device.seat.reads.at(-1)?.screen;
    try {
      const value = await work();
      const used = trace.reads + trace.changes > 0 || result.evidence.target !== undefined;
      if (acts && used && this.attempt.evidence === "all") await this.#keepEvidence(device, result);
      return value;
    } catch (error) {
      const failure: Failure = toFailure(await blameCrash(device, error, this.test.app));
      const reachable = !isLinkCode(failure.code) && failure.code !== "RESULT_UNKNOWN";
      if (reachable && !this.signal.aborted) await this.#keepEvidence(device, result);
      throw failure;
    } finally {
      result.log = [...result.log, ...trace.log].slice(-100);
      outer.trace.reads += trace.reads;
      outer.trace.changes += trace.changes;
      this.#device = outer;
    }
  }

  /** The read that it may make is the next step's first. */
  async #keepEvidence(device: Device, { evidence }: StepResult): Promise<void> {
    const screen = device.seat.reads.at(-1)?.screen ?? await device.read().catch(() => undefined);
    if (screen) Object.assign(evidence, outlineEvidence(device, this.#aimedIn, screen));
    evidence.after = this.camera.save(device);
  }

  finished(result: StepResult): void {
    this.attempt.onStep?.(result);
  }

  #dropMissingPictures(): void {
    for (const { evidence } of this.walk.results) {
      for (const side of ["before", "after"] as const) {
        if (this.camera.missing.has(evidence[side] ?? "")) delete evidence[side];
      }
    }
  }
}

function noDevice(): never {
  throw new Failure("DEVICE_NOT_FOUND", "This step needs a device, and the test was given none");
}
