/** Taking a device for a while. Verbs, MCP calls and runs all come through here. */
import type { Env } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import { withDeadline } from "../core/time.ts";
import { configValue, readConfig } from "../workspace/config.ts";
import type { Choice, Context } from "./context.ts";
import { Device } from "./device.ts";
import type { Access } from "./queue.ts";
import type { Trace } from "./trace.ts";

const CALL_MS = 25_000;
const QUEUE_MS = 30_000;
/** A cloud can take minutes to hand over a device. */
const OPEN_CALLS = 12;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface TurnOptions {
  /** `none` skips the queue, for what must answer while the device is busy. */
  access: Access | "none";
  trace: Trace;
  /** Wait for the device however long it takes, as a run does. */
  patient?: boolean;
}

function setting(value: string | undefined, fallback: number): number {
  return Number(value) > 0 ? Math.min(Number(value), 3_600_000) : fallback;
}

export function callDeadlineMs(env: Env): number {
  return setting(env.MAUTO_CALL_TIMEOUT_MS, CALL_MS);
}

export async function withTurn<T>(
  context: Context,
  choice: Choice,
  { access, trace, patient }: TurnOptions,
  work: (device: Device) => Promise<T>,
): Promise<T> {
  const { signal, env, host: { secrets } } = context;
  const { seat } = choice;
  const callMs = callDeadlineMs(env);
  const waitMs = patient ? LONGEST_TIMER_MS : setting(env.MAUTO_QUEUE_TIMEOUT_MS, QUEUE_MS);
  const wanted = choice.reopens ? "change" : access;
  const allowedApps = () => configValue(readConfig(context.workspace), "allowed_apps");
  trace.device = seat.info.id;
  const leave = wanted === "none"
    ? undefined
    : await trace.time("queue", () => seat.queue.enter(wanted, waitMs, signal));
  try {
    const late = () => new Failure("DEVICE_TIMEOUT", `Cannot open ${seat.info.id}: no answer`);
    const driver = await trace.time(
      "device",
      () => withDeadline(callMs * OPEN_CALLS, late, choice.driver, signal),
    );
    return await work(new Device({ seat, driver, signal, trace, secrets, callMs, allowedApps }));
  } finally {
    leave?.();
  }
}
