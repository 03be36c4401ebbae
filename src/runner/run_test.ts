/** One attempt at one test on one device, which the caller holds. */
import type { ActionContext, ActionReport } from "../actions/context.ts";
import { noteAction, warnIfAppEnded } from "../actions/last_action.ts";
import { makeReady } from "../actions/readiness.ts";
import { type DeviceSession, openSession } from "../actions/session.ts";
import { clock } from "../core/clock.ts";
import type { AppError } from "../core/driver.ts";
import { Failure, toFailure } from "../core/failure.ts";
import { dirname, fileNameFor, join } from "../core/path.ts";
import { blameCrash, restartCrashWatch } from "../device/crashes.ts";
import type { Device } from "../device/device.ts";
import { isOutOfReach } from "../device/idempotency.ts";
import { Trace } from "../device/trace.ts";
import { confine } from "../workspace/confine.ts";
import { turnAnimationsOff } from "./animations.ts";
import type { AttemptOptions } from "./attempt.ts";
import { type Context, inScopeOf } from "./context.ts";
import { Timeline } from "./diagnosis.ts";
import { ScreenshotQueue } from "./evidence.ts";
import { type FailureHook, FailureHooks, hookOf } from "./failure_hooks.ts";
import { addIncludedSteps, below, withIncludedSteps } from "./included.ts";
import { preflight } from "./preflight.ts";
import { addNotice, blankResult, failingStep, type StepResult, type TestResult } from "./result.ts";
import { linkProblemOf } from "./retry.ts";
import { activeDevice, rolesOf } from "./roles.ts";
import { siteFor, siteRemarks, type Sites } from "./site.ts";
import { StepEvidence } from "./step_evidence.ts";
import { type StepHost, StepRunner } from "./step_runner.ts";
import type { PreparedTest, StepRun, Test, TestRun } from "./test.ts";
import { TestDevices } from "./test_devices.ts";
import {
  ALL_SKIPPED,
  failOnWarning,
  mostSevere,
  problemOf,
  testProblem,
  testStatusOf,
} from "./verdict.ts";
import { TestVideo } from "./video.ts";

const CLEAN_UP_MS = 20_000;
const VIDEO_MS = 60_000;

/** Never throws. */
export function runTest(test: Test, attempt: AttemptOptions): Promise<TestResult> {
  return new TestAttempt(test, attempt).run();
}

class TestAttempt implements StepHost {
  readonly steps = new StepRunner(this);
  readonly screenshots: ScreenshotQueue;
  readonly signal: AbortSignal;
  #lease?: Device;
  readonly #evidence: StepEvidence;
  readonly #devices: TestDevices;
  /** For actions outside any step. */
  readonly #report: ActionReport = { warnings: [] };
  readonly #sites: Sites;
  readonly #included = new Map<StepResult, TestResult>();

  readonly #timeline: Timeline;
  readonly #result: TestResult;
  readonly #video: TestVideo;
  readonly #hooks: FailureHooks;
  #ownHook?: FailureHook;
  #appErrors?: Promise<AppError[]>;

  constructor(readonly test: Test, readonly attempt: AttemptOptions) {
    const { context, device, store, outputDir, video = "off" } = attempt;
    this.screenshots = new ScreenshotQueue(outputDir, store);
    this.#evidence = new StepEvidence(this.screenshots, attempt.evidence);
    this.#timeline = attempt.outer?.timeline ?? new Timeline();
    this.#sites = attempt.outer?.sites ?? new Map();
    this.signal = context.signal;
    const beforeChange = async () => {
      await this.screenshots.captured();
      this.#timeline.changeSent();
    };
    this.#lease = device?.with({ beforeChange });
    this.#devices = new TestDevices(
      test,
      context.workspace,
      attempt.roleDevices,
      () => this.#lease,
    );
    this.#result = {
      ...blankResult(test, context.cwd),
      device: device?.info.id,
      platform: this.platform,
      roles: attempt.roleDevices?.ids,
      steps: this.steps.results,
    };
    this.#video = new TestVideo(video, join(outputDir, "video.mp4"));
    this.#hooks = new FailureHooks(this.#result, context, (...given) => this.#runHook(...given));
  }

  /** With roles, the one whose turn it is. */
  get #device(): Device | undefined {
    return activeDevice(this.#lease);
  }

  get platform(): string | undefined {
    return this.#device?.info.platform;
  }

  async run(): Promise<TestResult> {
    const { context, device, options, onFailure, outer } = this.attempt;
    const result = this.#result;
    const began = clock.now();

    const begun = await this.#runSteps();
    await this.screenshots.written();
    const steps = withIncludedSteps(result.steps, this.#included);
    if (begun) this.#timeline.explain({ ...result, steps }, await this.#readAppErrors());
    this.#evidence.dropMissingPictures(this.steps.results);
    addNotice(result, ...this.#devices.takeNotices());
    if (this.screenshots.fault) addNotice(result, this.screenshots.fault.message);
    this.#conclude(result);
    result.durationMs = Math.round(clock.now() - began);
    const { role } = failingStep(result) ?? {};
    if (begun) {
      await this.#devices.inRole(role, () => this.#hooks.run(this.#ownHook, result.problem));
    }

    this.#lease = device?.with({ signal: AbortSignal.timeout(CLEAN_UP_MS) });
    await finishing(result, () => begun?.end?.(result));
    addIncludedSteps(result, this.#included);
    // The end of a test may have found one more doubt.
    if (options.strict) failOnWarning(result);
    // A long video takes a while to fetch, and Ctrl-C must not leave the device recording.
    this.#lease = device?.with({ signal: AbortSignal.timeout(VIDEO_MS) });
    await this.#video.finish(() => this.#testRun().session, result, this.#timeline);
    this.#lease = device;
    if (begun) await this.#devices.inRole(role, () => this.#hooks.run(onFailure, result.problem));
    const paused = result.status === "incomplete";
    for (const cleanUp of this.#devices.cleanUps) {
      await finishing(result, () => this.#devices.endCleanUp(cleanUp, paused));
    }
    if (!this.attempt.isHook && !outer && !paused && result.status !== "skipped") {
      await this.#devices.reportVerdict(result.status === "passed");
    }
    addNotice(result, ...this.#devices.takeNotices());
    // The outer test masks them all, and must know these steps again.
    if (outer) return result;
    // CI knows a test by these from run to run.
    return { ...context.host.secrets.mask(result), file: result.file, name: result.name };
  }

  #conclude(result: TestResult): void {
    const ofSetUp = this.#devices.cleanUps.map((it) => it.problem()).find(Boolean);
    const problem = testProblem(this.steps.problems, ofSetUp);
    const isSkipped = !problem && !this.steps.hasTested;
    Object.assign(result, { problem, status: isSkipped ? "skipped" : testStatusOf(problem) });
    const { outer, options, isHook } = this.attempt;
    // The outer test has the warnings of all the files.
    const flaws = this.test.warnings.filter(({ strict }) => strict && !outer);
    const sites = (outer || isHook ? [] : [...this.#sites])
      .map(([{ info }, site]) => siteRemarks(site, info.platform, options));
    addNotice(result, ...new Set(sites.flatMap(({ notices }) => notices)));
    result.warnings.push(
      ...flaws.map(({ path, message }) => `${path}: ${message}`),
      ...this.#report.warnings,
      ...sites.flatMap(({ warnings }) => warnings),
      ...result.status === "incomplete"
        ? []
        : this.#devices.cleanUps.flatMap((it) => it.warnings()),
    );
    if (isSkipped) result.warnings.push(ALL_SKIPPED);
    if (this.attempt.options.strict) failOnWarning(result);
  }

  /** Gives the test if it was begun. */
  async #runSteps(): Promise<PreparedTest | undefined> {
    const { steps, test } = this;
    let [plan, begun]: (PreparedTest | undefined)[] = [];
    try {
      plan = await test.prepare(this.#testRun());
      const { steps: all } = plan;
      const startRole = this.attempt.roleDevices?.startRole;
      await this.#devices.inRole(
        startRole,
        () => preflight(all, this.#testRun(), () => this.platform),
      );
      for (const { role, device } of this.attempt.outer ? [] : this.#devices.all) {
        await this.#devices.inRole(role, () => this.#setUp(device, plan!));
      }
      begun = plan;
      this.#ownHook = hookOf(test, plan);
      await plan.begin?.();
      if (plan.crashWatch) await this.#devices.throwIfCrashed();
      await this.#devices.inRole(startRole, () => steps.run(all));
      // An app can crash after, or between, steps that all passed.
      if (steps.problems.length === 0) {
        await Promise.all([this.#devices.throwIfCrashed(), this.#readAppErrors()]);
        for (const { role } of this.#devices.all) {
          await this.#devices.inRole(role, () => warnIfAppEnded(this.#testRun().session.options));
        }
      }
    } catch (error) {
      steps.problems.push(problemOf(toFailure(error)));
      if (steps.results.length === 0) steps.skip(plan?.steps ?? [], 0, "not run");
    }
    return begun;
  }

  async #setUp(device: Device, plan: PreparedTest): Promise<void> {
    const { test } = this;
    const isFirst = device.state === this.attempt.device?.state;
    const resumes = test.resumesOn !== undefined;
    await makeReady(device, test.app);
    await this.#devices.beginCleanUp(device);
    const { context: caller, isHook } = this.attempt;
    await this.#testRun().session.perform({
      kind: "beginNetwork",
      uses: test.network ?? [],
      caller,
      isHook,
    });
    addNotice(this.#result, ...await turnAnimationsOff(test, this.#testRun().session));
    // A paused run has saved the first device's watch. The others' go on in the daemon.
    if (isFirst || !resumes) await restartCrashWatch(device, test.app, plan.crashWatch);
    if (isFirst) await this.#video.start(this.#testRun().session, plan.steps);
    noteAction(device, { movingSince: undefined });
    await this.attempt.prepare?.(this.#testRun().session);
    const { context: { workspace }, options, url } = this.attempt;
    this.#sites.set(device.state, await siteFor(test, device, { workspace, options, url }));
  }

  /** Reads once, when the steps are over. */
  #readAppErrors(): Promise<AppError[]> {
    return this.#appErrors ??= this.attempt.outer || linkProblemOf(this.#result)
      ? Promise.resolve([])
      : this.#devices.appErrors(this.#timeline);
  }

  /** A hook is to see the screen of the failure, and not what a clean-up makes of it. */
  async beforeCleanUp(): Promise<void> {
    for (const hook of [this.#ownHook, this.attempt.onFailure]) {
      await this.#hooks.run(hook, mostSevere(this.steps.problems));
    }
  }

  #runHook(hook: Test, context: Context): Promise<TestResult> {
    const { options: { variables, timeoutMs, baseUrl }, outputDir, worker, evidence, store } =
      this.attempt;
    const secrets = hook.secrets ?? context.host.secrets;
    return runTest(hook, {
      context: inScopeOf(context, secrets),
      options: { variables, timeoutMs, baseUrl },
      device: this.#device?.with({ secrets }),
      outputDir: join(outputDir, `on-failure-${(this.#result.hooks?.length ?? 0) + 1}`),
      worker,
      evidence,
      store,
      isHook: true,
    });
  }

  #testRun(report = this.#report, onTarget?: ActionContext["onTarget"]): TestRun {
    const { context, options, outputDir, worker } = this.attempt;
    const [{ profile }, sites] = [this.test, this.#sites];
    const device = () => this.#device ?? noDevice();
    let session: DeviceSession | undefined;
    return {
      context,
      options,
      outputDir,
      worker,
      results: this.steps.results,
      get device(): Device {
        return device();
      },
      get session(): DeviceSession {
        if (session?.device === device()) return session;
        const settings = {
          profile,
          report,
          onTarget,
          site: sites.get(device().state),
          inTest: true,
          strict: !!options.strict,
        };
        return session = openSession(context.workspace, { device: device(), ...settings });
      },
    };
  }

  sent(): number {
    return rolesOf(this.#lease)?.sent ?? this.#lease?.sent ?? 0;
  }

  markTurn(): () => void {
    return rolesOf(this.#lease)?.markTurn() ?? (() => {});
  }

  includedBy(step: StepResult): StepResult[] {
    return this.#included.get(step)?.steps ?? [];
  }

  enter(result: StepResult): StepRun {
    this.#timeline.stepBegan(result);
    rolesOf(this.#lease)?.label(result);
    const showTarget: StepRun["showTarget"] = (target) =>
      this.#evidence.noteTarget(this.#device!, result, target);
    return Object.assign(this.#testRun(result, showTarget), {
      result,
      showTarget,
      include: this.#include.bind(this, result),
      capture: (path: string) => {
        confine(path, this.#ownFolders());
        result.evidence.after = this.screenshots.save(this.#device ?? noDevice(), path);
      },
    });
  }

  async #include(
    step: StepResult,
    ...[test, options, beforeChange]: Parameters<StepRun["include"]>
  ): Promise<TestResult> {
    const { context, worker, evidence, store, outputDir, onStep } = this.attempt;
    const result = await runTest(test, {
      context,
      options,
      worker,
      evidence,
      device: this.#device?.with({ beforeChange }),
      outputDir: join(outputDir, `${this.steps.results.length}-${fileNameFor(test.name)}`),
      store,
      outer: { sites: this.#sites, timeline: this.#timeline },
      onStep: (inner) => onStep?.(below(step, inner)),
    });
    this.#included.set(step, result);
    return result;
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
    const sentBefore = outer.sent;
    const device = this.#lease = outer.with({ trace });
    this.#evidence.stepBegan(device);
    try {
      const value = await work();
      // An `as` step belongs to the role that it names.
      rolesOf(device)?.label(result);
      const used = trace.reads + trace.changes > 0 || result.evidence.target !== undefined;
      if (acts && used) await this.#evidence.keep(device, result);
      return value;
    } catch (error) {
      const failure: Failure = toFailure(await blameCrash(device, error, this.test.app));
      if (!isOutOfReach(failure.code) && !this.signal.aborted) {
        await this.#evidence.keep(device, result, failure);
        await this.#devices.keepEveryScreen(result, this.screenshots);
      }
      throw failure;
    } finally {
      result.log = [...result.log, ...trace.log].slice(-100);
      if (device.sent > sentBefore) result.sent = true;
      outer.trace.reads += trace.reads;
      outer.trace.changes += trace.changes;
      this.#lease = outer;
    }
  }

  finished(result: StepResult): void {
    this.#timeline.stepEnded(result);
    this.attempt.onStep?.(this.attempt.context.host.secrets.mask(result));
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

function noDevice(): never {
  throw new Failure("DEVICE_NOT_FOUND", "This step needs a device, and the test was given none");
}
