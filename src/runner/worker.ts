/** One device in a suite: it runs the tests that it is handed, and knows when it is lost. */
import type { DeviceSession } from "../actions/session.ts";
import { Failure, toFailure } from "../core/failure.ts";
import type { Platform } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import {
  type DeviceChoice,
  type DeviceRequest,
  type LeaseOptions,
  lockDevice,
  withDevice,
} from "../device/lease.ts";
import type { Trace } from "../device/trace.ts";
import { isRecording } from "../workspace/locate.ts";
import type { AttemptOptions } from "./attempt.ts";
import { isResuming } from "./checkpoints.ts";
import type { Context } from "./context.ts";
import { blankResult, type TestResult } from "./result.ts";
import { linkProblemOf } from "./retry.ts";
import { runTest } from "./run_test.ts";
import type { RunOptions, Test } from "./test.ts";
import { problemOf } from "./verdict.ts";

export interface WorkerAttempt {
  result: TestResult;
  /** Whether anything may have reached the device. If not, another device can take the test. */
  touched: boolean;
}

/** Kept with the device, since two runs that start together may share a browser. */
const browserState = () => ({ used: false });

export class Worker {
  /** Why it takes no more tests. */
  lost?: Failure;
  /** A browser or virtual phone that this run started, and so must end. */
  readonly isOwn: boolean;
  #unlock?: () => void;

  private constructor(
    readonly context: Context,
    readonly request: DeviceRequest,
    readonly choice: DeviceChoice,
  ) {
    this.isOwn = choice.onDemand && !choice.state.isOpen;
  }

  /** The request's platform is required. That of the tests only narrows the choice. */
  static async acquire(
    context: Context,
    request: DeviceRequest,
    ofTests?: Platform,
  ): Promise<Worker> {
    const { platform = ofTests } = request;
    const choice = await context.host.devices.choose(context, { ...request, platform });
    const { id, platform: actual } = choice.state.info;
    if (request.platform && request.platform !== actual) {
      const message =
        `Cannot run on ${id}: its platform is ${actual}, and --platform is ${platform}`;
      throw new Failure("DEVICE_NOT_FOUND", message, {
        hint: `Name a device of that platform with --device. \`mauto devices\` lists them.`,
      });
    }
    return new Worker(context, { ...request, id }, choice);
  }

  get id(): string {
    return this.choice.state.info.id;
  }

  suits({ platforms }: Test): boolean {
    return !platforms || platforms.includes(this.choice.state.info.platform);
  }

  async run(
    test: Test,
    attempt: Omit<AttemptOptions, "device" | "prepare">,
    { url, isolated }: { url?: string; isolated?: boolean },
  ): Promise<WorkerAttempt> {
    const { context } = attempt;
    const trace = context.host.traces.begin("run");
    const prepare = this.preparation(attempt.options, { url, isolated });
    let outcome: WorkerAttempt;
    try {
      outcome = await this.hold(test, context, trace, async (device) => {
        const result = await runTest(test, { ...attempt, device, prepare, url: prepare && url });
        if (result.status === "failed") {
          result.warnings.push(...await this.#otherSize(test, device));
        }
        return { result, touched: device.sent > 0 };
      });
    } catch (error) {
      this.lost = toFailure(error);
      const result = { ...blankResult(test, context.cwd), device: this.id };
      outcome = {
        result: { ...result, status: "error", problem: problemOf(this.lost) },
        touched: false,
      };
    }
    trace.end(outcome.result.status);
    this.lost ??= await this.#whyLost(outcome.result);
    return outcome;
  }

  /** Waits for the device, however long that takes. */
  async hold<T>(
    test: Test,
    context: Context,
    trace: Trace,
    work: (device: Device) => Promise<T>,
  ): Promise<T> {
    const lease: LeaseOptions = { access: "change", trace, waitForever: true };
    const choice = await this.#choiceFor(test);
    this.#unlock ??= await lockDevice(context, choice, lease);
    return await withDevice(context, choice, lease, work);
  }

  /** A resumed run goes on from the page where it stopped. */
  preparation(
    options: RunOptions,
    { url, isolated }: { url?: string; isolated?: boolean },
  ): AttemptOptions["prepare"] {
    if (isResuming(options) || (url === undefined && !isolated)) return;
    return (session) => this.#start(session, url);
  }

  /** Other workspaces stay off the device from its first test until this, since tests may chain. */
  unlock(): void {
    this.#unlock?.();
    this.#unlock = undefined;
  }

  /** A browser that was open already keeps its size, as a new size would lose its pages. */
  async #choiceFor({ viewport }: Test): Promise<DeviceChoice> {
    const { context, request } = this;
    const resizes = viewport && !request.viewport && this.isOwn && this.id.startsWith("chromium");
    return resizes
      ? await context.host.devices.choose(context, { ...request, viewport })
      : this.choice;
  }

  /** A page laid out at another size is a likely cause of a failure. */
  async #otherSize({ viewport }: Test, device: Device): Promise<string[]> {
    if (!viewport || this.request.viewport || this.isOwn || !this.choice.onDemand) return [];
    const size = (await device.ask("properties").catch(() => undefined))?.viewport;
    if (!size || (size.width === viewport.width && size.height === viewport.height)) return [];
    const [used, wanted] = [size, viewport].map(({ width, height }) => `${width}x${height}`);
    return [
      `the browser was already open at ${used}. For the test's ${wanted}, run \`mauto session end\` first`,
    ];
  }

  async #start(session: DeviceSession, url: string | undefined): Promise<void> {
    const { info, state } = session.device;
    const browser = state.get(browserState);
    // In a browser of our own, one test's storage must not decide the next one's result.
    if (this.isOwn && browser.used && info.platform === "chromium") {
      const shown = await session.device.ask("foregroundApp");
      const pages = [shown, url ?? ""].filter((it) => /^(https?|file):/i.test(it));
      for (const app of new Map(pages.map((it) => [URL.parse(it)?.origin, it])).values()) {
        for (const name of ["terminate", "clearData"] as const) {
          await session.perform({ kind: "change", name, input: { app }, verify: "none" });
        }
      }
    }
    browser.used = true;
    if (url !== undefined) await session.perform({ kind: "openUrl", url, verify: "none" });
  }

  async #whyLost(result: TestResult): Promise<Failure | undefined> {
    const broken = linkProblemOf(result);
    if (!broken) return;
    if (broken.kind === "timeout") return new Failure("DEVICE_TIMEOUT", broken.message);
    try {
      await this.context.host.devices.choose(this.context, { ...this.request, probe: true });
    } catch (error) {
      return toFailure(error);
    }
  }

  /** A device that another call has begun to use, or a recording goes on with, is left open. */
  async release(): Promise<void> {
    const { state } = this.choice;
    const { running, waiting } = state.queue.load;
    if (!this.isOwn || running + waiting > 0 || isRecording(this.context.workspace)) return;
    const leave = await state.queue.enter("change", 1000, new AbortController().signal);
    await this.context.host.devices.release(state).finally(leave);
  }
}
