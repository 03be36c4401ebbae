/** What the steps of one attempt are given: their device, session, log and evidence. */
import type { ActionContext, ActionReport } from "../actions/context.ts";
import { type DeviceSession, openSession } from "../actions/session.ts";
import { Failure, toFailure } from "../core/failure.ts";
import { dirname, fileNameFor, join } from "../core/path.ts";
import { blameCrash } from "../device/crashes.ts";
import type { Device } from "../device/device.ts";
import { isOutOfReach } from "../device/idempotency.ts";
import { Trace } from "../device/trace.ts";
import { confine } from "../workspace/confine.ts";
import type { AttemptOptions } from "./attempt.ts";
import { Timeline } from "./diagnosis.ts";
import { ScreenshotQueue } from "./evidence.ts";
import { below } from "./included.ts";
import { doubtsOf, type StepResult, type TestResult } from "./result.ts";
import { activeDevice, rolesOf } from "./roles.ts";
import type { Sites } from "./site.ts";
import { StepEvidence } from "./step_evidence.ts";
import { type StepHost, StepRunner } from "./step_runner.ts";
import type { StepRun, Test, TestRun } from "./test.ts";
import { TestDevices } from "./test_devices.ts";

/** What the steps ask of the attempt that runs them. */
interface Owner {
  /** Runs a test that a step includes. */
  runTest(test: Test, attempt: AttemptOptions): Promise<TestResult>;
  beforeCleanUp(): Promise<void>;
}

export class AttemptHost implements StepHost {
  readonly steps = new StepRunner(this);
  readonly screenshots: ScreenshotQueue;
  readonly evidence: StepEvidence;
  readonly devices: TestDevices;
  readonly timeline: Timeline;
  readonly sites: Sites;
  readonly signal: AbortSignal;
  /** For actions outside any step. */
  readonly report: ActionReport = { warnings: [] };
  /** The result of each included test, by the step that included it. */
  readonly included = new Map<StepResult, TestResult>();
  /** The caller's device, with the trace of the running step or the deadline of a clean-up. */
  lease?: Device;

  constructor(readonly test: Test, readonly attempt: AttemptOptions, readonly owner: Owner) {
    const { context, device, store, outputDir, outer, roleDevices } = attempt;
    this.screenshots = new ScreenshotQueue(outputDir, store);
    this.evidence = new StepEvidence(this.screenshots, attempt.evidence);
    this.timeline = outer?.timeline ?? new Timeline();
    this.sites = outer?.sites ?? new Map();
    this.signal = context.signal;
    const beforeChange = async () => {
      await this.screenshots.captured();
      this.timeline.changeSent();
    };
    this.lease = device?.with({ beforeChange });
    this.devices = new TestDevices(test, context.workspace, roleDevices, () => this.lease);
  }

  /** With roles, the one whose turn it is. */
  get device(): Device | undefined {
    return activeDevice(this.lease);
  }

  get platform(): string | undefined {
    return this.device?.info.platform;
  }

  testRun(report = this.report, onTarget?: ActionContext["onTarget"]): TestRun {
    const { context, options, outputDir, worker, earlier = [] } = this.attempt;
    const [{ profile }, sites] = [this.test, this.sites];
    const device = () => this.device ?? noDevice();
    let session: DeviceSession | undefined;
    return {
      context,
      options,
      outputDir,
      worker,
      earlier,
      results: this.steps.results,
      warningsOf: (step) => [step, ...this.includedBy(step)].flatMap(doubtsOf),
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
    return rolesOf(this.lease)?.sent ?? this.lease?.sent ?? 0;
  }

  markTurn(): () => void {
    return rolesOf(this.lease)?.markTurn() ?? (() => {});
  }

  includedBy(step: StepResult): StepResult[] {
    return this.included.get(step)?.steps ?? [];
  }

  enter(result: StepResult): StepRun {
    this.timeline.stepBegan(result);
    rolesOf(this.lease)?.label(result);
    const showTarget: StepRun["showTarget"] = (target) =>
      this.evidence.noteTarget(this.device!, result, target);
    return Object.assign(this.testRun(result, showTarget), {
      result,
      showTarget,
      include: this.#include.bind(this, result),
      capture: (path: string) => {
        confine(path, this.#ownFolders());
        result.evidence.after = this.screenshots.save(this.device ?? noDevice(), path);
      },
    });
  }

  async #include(
    step: StepResult,
    ...[test, options, beforeChange]: Parameters<StepRun["include"]>
  ): Promise<TestResult> {
    const { context, worker, evidence, store, outputDir, onStep } = this.attempt;
    const result = await this.owner.runTest(test, {
      context,
      options,
      worker,
      evidence,
      device: this.device?.with({ beforeChange }),
      outputDir: join(outputDir, `${this.steps.results.length}-${fileNameFor(test.name)}`),
      store,
      outer: { sites: this.sites, timeline: this.timeline },
      onStep: (inner) => onStep?.(below(step, inner)),
    });
    this.included.set(step, result);
    return result;
  }

  /** The workspace, or its results, may be a link to another disk. */
  #ownFolders(): string[] {
    const { context: { workspace: { project, root } }, outputDir } = this.attempt;
    return [project, root, join(root, "results"), outputDir, dirname(this.test.path)];
  }

  async perform<T>({ result }: StepRun, work: () => Promise<T>, { acts = false } = {}): Promise<T> {
    const outer = this.device;
    if (!outer) return await work();
    this.devices.throwIfEnded();
    const trace = new Trace(result.kind);
    const sentBefore = outer.sent;
    // A browser's end may show only at the step's own first read.
    const beforeChange = () => this.devices.throwIfEnded();
    const device = this.lease = outer.with({ trace, beforeChange });
    this.evidence.stepBegan(device);
    try {
      const value = await work();
      // An `as` step belongs to the role that it names.
      rolesOf(device)?.label(result);
      const used = trace.reads + trace.changes > 0 || result.evidence.target !== undefined;
      if (acts && used) await this.evidence.keep(device, result);
      return value;
    } catch (error) {
      const failure: Failure = toFailure(await blameCrash(device, error, this.test.app));
      if (!isOutOfReach(failure.code) && !this.signal.aborted) {
        // The step has then failed on the blank page of a new browser.
        this.devices.throwIfEnded();
        await this.evidence.keep(device, result, failure);
        await this.devices.keepEveryScreen(result, this.screenshots);
      }
      throw failure;
    } finally {
      result.log = [...result.log, ...trace.log].slice(-100);
      if (device.sent > sentBefore) result.sent = true;
      outer.trace.reads += trace.reads;
      outer.trace.changes += trace.changes;
      this.lease = outer;
    }
  }

  finished(result: StepResult): void {
    this.timeline.stepEnded(result);
    this.attempt.onStep?.(this.attempt.context.host.secrets.mask(result));
  }

  beforeCleanUp(): Promise<void> {
    return this.owner.beforeCleanUp();
  }
}

function noDevice(): never {
  throw new Failure("DEVICE_NOT_FOUND", "This step needs a device, and the test was given none");
}
