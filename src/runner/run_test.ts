/** One attempt at one test on one device, which the caller holds: set-up, verdict and tear-down. */
import { finishLastAction, noteAction } from "../actions/last_action.ts";
import { forgetLook } from "../actions/last_look.ts";
import { makeReady } from "../actions/readiness.ts";
import { clock } from "../core/clock.ts";
import type { AppError } from "../core/driver.ts";
import { toFailure } from "../core/failure.ts";
import { join } from "../core/path.ts";
import { restartCrashWatch } from "../device/crashes.ts";
import type { Device } from "../device/device.ts";
import { turnAnimationsOff } from "./animations.ts";
import type { AttemptOptions } from "./attempt.ts";
import { AttemptHost } from "./attempt_host.ts";
import { type Context, inScopeOf } from "./context.ts";
import { type FailureHook, FailureHooks, hookOf } from "./failure_hooks.ts";
import { addIncludedSteps, withIncludedSteps } from "./included.ts";
import { preflight } from "./preflight.ts";
import { addNotice, blankResult, failingStep, type TestResult } from "./result.ts";
import { linkProblemOf, repeatWarnings } from "./retry.ts";
import { siteFor, siteRemarks } from "./site.ts";
import type { PreparedTest, Test } from "./test.ts";
import {
  ALL_SKIPPED,
  failIfFlaky,
  failOnWarning,
  mostSevere,
  problemOf,
  testProblem,
  testStatusOf,
} from "./verdict.ts";
import { TestVideo } from "./video.ts";
import { takeOverScreen } from "./waiting_screen.ts";

const CLEAN_UP_MS = 20_000;
const VIDEO_MS = 60_000;

/** Never throws. */
export function runTest(test: Test, attempt: AttemptOptions): Promise<TestResult> {
  return new TestAttempt(test, attempt).run();
}

class TestAttempt {
  readonly #host: AttemptHost;
  readonly #result: TestResult;
  readonly #video: TestVideo;
  readonly #hooks: FailureHooks;
  #ownHook?: FailureHook;
  #appErrors?: Promise<AppError[]>;

  constructor(readonly test: Test, readonly attempt: AttemptOptions) {
    const { context, device, outputDir, video = "off" } = attempt;
    const beforeCleanUp = () => this.#runHooksBeforeCleanUp();
    this.#host = new AttemptHost(test, attempt, { runTest, beforeCleanUp });
    this.#result = {
      ...blankResult(test, context.cwd),
      device: device?.info.id,
      platform: this.#host.platform,
      roles: attempt.roleDevices?.ids,
      steps: this.#host.steps.results,
    };
    this.#video = new TestVideo(video, join(outputDir, "video.mp4"));
    this.#hooks = new FailureHooks(this.#result, context, (...given) => this.#runHook(...given));
  }

  async run(): Promise<TestResult> {
    const { context, outer } = this.attempt;
    const result = this.#result;
    const began = clock.now();
    const begun = await this.#runSteps();
    await this.#collectEvidence(begun);
    this.#conclude(result);
    result.durationMs = Math.round(clock.now() - began);
    await this.#tearDown(begun);
    // The outer test masks them all, and must know these steps again.
    if (outer) return result;
    // CI knows a test by these from run to run.
    return { ...context.host.secrets.mask(result), file: result.file, name: result.name };
  }

  async #collectEvidence(begun: PreparedTest | undefined): Promise<void> {
    const { screenshots, included, timeline, evidence, devices } = this.#host;
    const result = this.#result;
    await screenshots.written();
    const steps = withIncludedSteps(result.steps, included);
    if (begun) timeline.explain({ ...result, steps }, await this.#readAppErrors());
    evidence.dropMissingPictures(this.#host.steps.results);
    addNotice(result, ...devices.takeNotices());
    if (screenshots.fault) addNotice(result, screenshots.fault.message);
  }

  async #tearDown(begun: PreparedTest | undefined): Promise<void> {
    const { device, options, onFailure, outer, isHook } = this.attempt;
    const [host, result] = [this.#host, this.#result];
    const { devices } = host;
    const { role } = failingStep(result) ?? {};
    if (begun) await devices.inRole(role, () => this.#hooks.run(this.#ownHook, result.problem));

    host.lease = device?.with({ signal: AbortSignal.timeout(CLEAN_UP_MS) });
    await finishing(result, () => begun?.end?.(result));
    addIncludedSteps(result, host.included);
    // The end of a test may have found one more doubt.
    if (options.strict) failOnWarning(result);
    // A long video takes a while to fetch, and Ctrl-C must not leave the device recording.
    host.lease = device?.with({ signal: AbortSignal.timeout(VIDEO_MS) });
    await this.#video.finish(() => host.testRun().session, result, host.timeline);
    host.lease = device;
    if (begun) await devices.inRole(role, () => this.#hooks.run(onFailure, result.problem));
    const paused = result.status === "incomplete";
    for (const cleanUp of devices.cleanUps) {
      await finishing(result, () => devices.endCleanUp(cleanUp, paused));
    }
    if (!isHook && !outer && !paused && result.status !== "skipped") {
      await devices.reportVerdict(result.status === "passed");
    }
    addNotice(result, ...devices.takeNotices());
  }

  #conclude(result: TestResult): void {
    const { devices, steps, report } = this.#host;
    const ofSetUp = devices.cleanUps.map((it) => it.problem()).find(Boolean);
    const problem = testProblem(steps.problems, ofSetUp);
    const isSkipped = !problem && !steps.hasTested;
    Object.assign(result, { problem, status: isSkipped ? "skipped" : testStatusOf(problem) });
    const { outer, options, isHook, earlier = [] } = this.attempt;
    // The outer test has the warnings of all the files.
    const flaws = this.test.warnings.filter(({ strict }) => strict && !outer);
    const sites = (outer || isHook ? [] : [...this.#host.sites])
      .map(([{ info }, site]) => siteRemarks(site, info.platform, options));
    addNotice(result, ...new Set(sites.flatMap(({ notices }) => notices)));
    result.warnings.push(
      ...repeatWarnings(earlier),
      ...flaws.map(({ path, message }) => `${path}: ${message}`),
      ...report.warnings,
      ...sites.flatMap(({ warnings }) => warnings),
      ...result.status === "incomplete" ? [] : devices.cleanUps.flatMap((it) => it.warnings()),
    );
    if (isSkipped) result.warnings.push(ALL_SKIPPED);
    if (options.strict) failOnWarning(result);
    if (options.failOnFlaky) failIfFlaky(result, earlier);
  }

  /** Gives the test if it was begun. */
  async #runSteps(): Promise<PreparedTest | undefined> {
    const [host, test] = [this.#host, this.test];
    const { steps, devices } = host;
    let [plan, begun]: (PreparedTest | undefined)[] = [];
    try {
      plan = await test.prepare(host.testRun());
      const { steps: all } = plan;
      const startRole = this.attempt.roleDevices?.startRole;
      await devices.inRole(
        startRole,
        () => preflight(all, host.testRun(), () => host.platform),
      );
      for (const { role, device } of this.attempt.outer ? [] : devices.all) {
        await devices.inRole(role, () => this.#setUp(device, plan!));
      }
      begun = plan;
      this.#ownHook = hookOf(test, plan);
      await plan.begin?.();
      if (plan.crashWatch) await devices.throwIfCrashed();
      await devices.inRole(startRole, () => steps.run(all));
      // An app can crash after, or between, steps that all passed.
      if (steps.problems.length === 0) {
        devices.throwIfEnded();
        await Promise.all([devices.throwIfCrashed(), this.#readAppErrors()]);
        for (const { role } of devices.all) {
          await devices.inRole(role, () => finishLastAction(host.testRun().session.options));
        }
      }
    } catch (error) {
      steps.problems.push(problemOf(toFailure(error)));
      if (steps.results.length === 0) steps.skip(plan?.steps ?? [], 0, "not run");
    }
    return begun;
  }

  async #setUp(device: Device, plan: PreparedTest): Promise<void> {
    const [host, test] = [this.#host, this.test];
    const isFirst = device.state === this.attempt.device?.state;
    // The retry of a resumed scenario starts over.
    const resumes = plan.isResumedScenario ?? test.resumesOn !== undefined;
    const { context: caller, isHook } = this.attempt;
    if (!plan.isResumedScenario) {
      const taker = { path: test.path, shownAs: this.#result.file, resumes };
      await takeOverScreen(caller.workspace, device.info.id, taker);
    }
    // The last read of an earlier test may be out of date, and hold that test's secrets.
    device.forgetScreen();
    if (!resumes) forgetLook(device);
    await makeReady(device, test.app);
    await host.devices.beginCleanUp(device, { resumes });
    await host.testRun().session.perform({
      kind: "beginNetwork",
      uses: test.network ?? [],
      caller,
      isHook,
    });
    addNotice(this.#result, ...await turnAnimationsOff(test, host.testRun().session));
    // A paused run has saved the first device's watch. The others' go on in the daemon.
    if (isFirst || !resumes) await restartCrashWatch(device, test.app, plan.crashWatch);
    if (isFirst) await this.#video.start(host.testRun().session, plan.steps);
    noteAction(device, { movingSince: undefined, messageAt: undefined });
    await this.attempt.prepare?.(host.testRun().session);
    const { context: { workspace }, options, url } = this.attempt;
    host.sites.set(device.state, await siteFor(test, device, { workspace, options, url }));
  }

  /** Reads once, when the steps are over. */
  #readAppErrors(): Promise<AppError[]> {
    return this.#appErrors ??= this.attempt.outer || linkProblemOf(this.#result)
      ? Promise.resolve([])
      : this.#host.devices.appErrors(this.#host.timeline);
  }

  /** A hook is to see the screen of the failure, and not what a clean-up makes of it. */
  async #runHooksBeforeCleanUp(): Promise<void> {
    for (const hook of [this.#ownHook, this.attempt.onFailure]) {
      await this.#hooks.run(hook, mostSevere(this.#host.steps.problems));
    }
  }

  #runHook(hook: Test, context: Context): Promise<TestResult> {
    const { options: { variables, timeoutMs, baseUrl }, outputDir, worker, evidence, store } =
      this.attempt;
    const secrets = hook.secrets ?? context.host.secrets;
    return runTest(hook, {
      context: inScopeOf(context, secrets),
      options: { variables, timeoutMs, baseUrl },
      device: this.#host.device?.with({ secrets }),
      outputDir: join(outputDir, `on-failure-${(this.#result.hooks?.length ?? 0) + 1}`),
      worker,
      evidence,
      store,
      isHook: true,
    });
  }
}

/** A fault after the steps becomes the test's problem, unless it has one. */
async function finishing(result: TestResult, work: () => Promise<void> | undefined): Promise<void> {
  try {
    await work();
  } catch (error) {
    const problem = problemOf(toFailure(error));
    if (result.problem) addNotice(result, problem.message);
    else Object.assign(result, { problem, status: testStatusOf(problem) });
  }
}
