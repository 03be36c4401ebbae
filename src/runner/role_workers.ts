/** The workers of one test with roles. It holds all their devices from its first step to its last. */
import type { DeviceSession } from "../actions/session.ts";
import { Failure, toFailure } from "../core/failure.ts";
import type { Device } from "../device/device.ts";
import type { DeviceRequest } from "../device/lease.ts";
import { RoleDevices } from "./roles.ts";
import { assignRoles } from "./role_assignment.ts";
import type { Context } from "./context.ts";
import { blankResult, failingStep, type TestResult } from "./result.ts";
import { runTest } from "./run_test.ts";
import type { RunOptions, Test } from "./test.ts";
import { problemOf } from "./verdict.ts";
import { Worker, type WorkerAttempt } from "./worker.ts";

interface Stopped {
  ids: Map<string, string>;
  role: string;
}

/** By file, on each of its devices: who was who in a run that may be resumed. */
const stoppedRuns = () => new Map<string, Stopped>();

export interface RoleSetting {
  devices: DeviceRequest[];
  /** Device ids by role, from `--role`. */
  roles?: Record<string, string>;
  options: RunOptions;
}

export class RoleWorkers {
  /** Its devices are chosen anew for each attempt, so none is given up. */
  readonly lost?: Failure;

  private constructor(
    readonly workers: Map<string, Worker>,
    /** Those that are not the suite's. */
    readonly own: Worker[],
    readonly startRole: string | undefined,
    readonly stop?: () => Promise<void>,
  ) {}

  /** Chooses the devices, and takes none of them yet. `suite` are the workers that the run has. */
  static async acquire(
    context: Context,
    test: Test,
    { devices, roles: assigned = {}, options }: RoleSetting,
    suite: Worker[],
  ): Promise<RoleWorkers> {
    const request = { ...devices[0], id: undefined };
    const stopped = test.resumesOn === undefined
      ? undefined
      : await stoppedRun(context, test, request);
    const isPlaced = stopped || options.deviceNamed || Object.hasOwn(assigned, test.roles![0]);
    const started = isPlaced ? undefined : await test.ownDevice?.();
    try {
      const named = (started ? [started] : devices).flatMap(({ id }) => id ?? []);
      const ids = stopped?.ids ?? await assignRoles(test, { assigned, named, request }, context);
      const workers = new Map<string, Worker>();
      for (const [role, id] of ids) {
        const known = suite.find((it) => it.id === id);
        workers.set(role, known ?? await Worker.acquire(context, { ...request, id }));
      }
      const own = [...workers.values()].filter((it) => !suite.includes(it));
      return new RoleWorkers(workers, own, stopped?.role, started?.stop);
    } catch (error) {
      await started?.stop?.();
      throw error;
    }
  }

  get id(): string {
    return this.workers.values().next().value!.id;
  }

  async run(
    ...[test, attempt, { url, isolated }]: Parameters<Worker["run"]>
  ): Promise<WorkerAttempt> {
    const { context } = attempt;
    const trace = context.host.traces.begin("run");
    // Every run takes its devices in this one order, so two runs never wait for each other.
    const keyOf = ({ choice, id }: Worker) => choice.lock?.identity.join(" ") ?? id;
    const order = [...this.workers.values()].sort((a, b) => keyOf(a) < keyOf(b) ? -1 : 1);
    const held = new Map<Worker, Device>();
    const hasBrowser = order.some(isBrowser);
    const prepare = async (session: DeviceSession) => {
      const worker = order.find(({ choice }) => choice.state === session.device.state)!;
      // Beside a browser, a phone has no use for the address of a page.
      const own = hasBrowser && !isBrowser(worker) && /^(https?|file):/i.test(url ?? "")
        ? undefined
        : url;
      await worker.preparation(attempt.options, { url: own, isolated })?.(session);
    };
    const play = async (): Promise<WorkerAttempt> => {
      const devices = new Map(this.workers.entries().map(([role, it]) => [role, held.get(it)!]));
      using roleDevices = new RoleDevices(devices, this.startRole);
      const opened = test.resumesOn === undefined ? url : undefined;
      const result = await runTest(test, {
        ...attempt,
        device: roleDevices.current,
        roleDevices,
        prepare,
        url: opened,
      });
      this.#remember(test, result, roleDevices);
      return { result, touched: roleDevices.sent > 0 };
    };
    const holding = ([next, ...rest]: Worker[]): Promise<WorkerAttempt> =>
      next?.hold(test, context, trace, (device) => {
        held.set(next, device);
        return holding(rest);
      }) ?? play();

    const outcome = await holding(order).catch((error): WorkerAttempt => {
      const problem = problemOf(toFailure(error));
      const result = { ...blankResult(test, context.cwd), device: this.id };
      return { result: { ...result, status: "error", problem }, touched: false };
    });
    for (const worker of order) worker.unlock();
    trace.end(outcome.result.status);
    return outcome;
  }

  /** Ends the browsers and the virtual phones that were started for it. */
  async release(): Promise<void> {
    await Promise.allSettled(this.own.map((worker) => worker.release()));
    await this.stop?.();
  }

  #remember({ path }: Test, result: TestResult, roleDevices: RoleDevices): void {
    const ids = new Map(Object.entries(roleDevices.ids));
    const role = failingStep(result)?.role ?? result.steps.findLast((it) => it.role)?.role ??
      this.startRole ?? roleDevices.firstRole;
    for (const { state } of roleDevices.devices.values()) {
      if (result.problem) state.get(stoppedRuns).set(path, { ids, role });
      else state.get(stoppedRuns).delete(path);
    }
  }
}

function isBrowser({ choice }: Worker): boolean {
  return choice.state.info.platform === "chromium";
}

/** Guessing would send the remaining steps to the wrong device. */
async function stoppedRun(context: Context, test: Test, request: DeviceRequest): Promise<Stopped> {
  const { state } = await context.host.devices.choose(context, {
    ...request,
    id: test.resumesOn,
    probe: true,
  });
  const stopped = state.get(stoppedRuns).get(test.path);
  if (stopped) return stopped;
  const message =
    `Cannot resume ${test.name}: the devices of its roles were forgotten when the daemon stopped`;
  throw new Failure("WORKFLOW_NOT_FOUND", message, { hint: "Run it from its start." });
}
