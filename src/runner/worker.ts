/** One device in a suite: it runs the tests that it is handed, and knows when it is lost. */
import { Failure, toFailure } from "../core/failure.ts";
import type { Choice, Context, DeviceRequest } from "../engine/context.ts";
import type { Device } from "../engine/device.ts";
import { isLinkCode } from "../engine/once.ts";
import { withTurn } from "../engine/turn.ts";
import type { TestResult } from "./result.ts";
import { type Attempt, blankResult, runTest } from "./run_test.ts";
import type { Test } from "./test.ts";
import { problemOf } from "./verdict.ts";

export interface Shift {
  result: TestResult;
  /** Whether anything may have reached the device. If not, another device can take the test. */
  touched: boolean;
}

export class Worker {
  /** Why it takes no more tests. */
  lost?: Failure;
  /** A browser or virtual phone that this run started, and so must end. */
  readonly isOwn: boolean;
  #testsRun = 0;

  private constructor(
    readonly context: Context,
    readonly request: DeviceRequest,
    readonly choice: Choice,
  ) {
    this.isOwn = choice.onDemand && !choice.seat.isOpen;
  }

  static async hire(context: Context, request: DeviceRequest): Promise<Worker> {
    const choice = await context.host.devices.choose(context, request);
    return new Worker(context, { ...request, id: choice.seat.info.id }, choice);
  }

  get id(): string {
    return this.choice.seat.info.id;
  }

  suits({ platforms }: Test): boolean {
    return !platforms || platforms.includes(this.choice.seat.info.platform);
  }

  async run(
    test: Test,
    attempt: Omit<Attempt, "device" | "prepare">,
    url?: string,
  ): Promise<Shift> {
    const { context, choice } = this;
    const trace = context.host.traces.begin("run");
    // A resumed run goes on from the page where it stopped.
    const resumes = attempt.options.resume || attempt.options.resumeToken !== undefined;
    const prepare = url === undefined || resumes
      ? undefined
      : (device: Device) => this.#open(device, url);
    let shift: Shift;
    try {
      const turn = { access: "change", trace, patient: true } as const;
      shift = await withTurn(context, choice, turn, async (device) => {
        const result = await runTest(test, { ...attempt, device, prepare });
        return { result, touched: device.sent > 0 };
      });
    } catch (error) {
      this.lost = toFailure(error);
      const result = { ...blankResult(test, context.cwd), device: this.id };
      shift = {
        result: { ...result, status: "error", problem: problemOf(this.lost) },
        touched: false,
      };
    }
    trace.end(shift.result.status);
    this.lost ??= await this.#whyLost(shift.result);
    return shift;
  }

  async #open(device: Device, url: string): Promise<void> {
    // In a browser of our own, one test's storage must not decide the next one's result.
    if (this.isOwn && this.#testsRun++ > 0 && device.info.platform === "chromium") {
      await device.send("terminate", { app: url });
      await device.send("clearData", { app: url });
    }
    await device.send("openUrl", { url });
  }

  async #whyLost({ problem, steps }: TestResult): Promise<Failure | undefined> {
    const broken = [problem, ...steps.map((step) => step.problem)]
      .find((it) => it && (isLinkCode(it.code) || it.code === "RESULT_UNKNOWN"));
    if (!broken) return;
    if (broken.kind === "timeout") return new Failure("DEVICE_TIMEOUT", broken.message);
    try {
      await this.context.host.devices.choose(this.context, this.request);
    } catch (error) {
      return toFailure(error);
    }
  }

  /** A device that another call has begun to use is left to the daemon. */
  async dismiss(): Promise<void> {
    const { seat } = this.choice;
    const { running, waiting } = seat.queue.load;
    if (!this.isOwn || running + waiting > 0) return;
    const leave = await seat.queue.enter("change", 1000, new AbortController().signal);
    await this.context.host.devices.release(seat).finally(leave);
  }
}
