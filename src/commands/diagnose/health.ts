/** `health`: whether the device can be used. It skips the queue, so a busy device answers too. */
import * as z from "zod";
import { readSoon } from "../../actions/poll.ts";
import { CATALOG } from "../../core/catalog.ts";
import type { DriverHealth } from "../../core/driver.ts";
import { type Failure, toFailure } from "../../core/failure.ts";
import type { Device } from "../../device/device.ts";
import { type DeviceChoice, withDevice } from "../../device/lease.ts";
import type { Trace } from "../../device/trace.ts";
import type { Context } from "../../runner/context.ts";
import { hasUsableTree } from "../../screen/tree.ts";
import { DEVICE_ARGS, withDriverFlag } from "../arguments.ts";
import { definePlainVerb } from "../verb.ts";

interface Report extends DriverHealth {
  code?: string;
  preflight?: Record<string, string>;
}

export const health = definePlainVerb({
  name: "health",
  summary: "Say whether the device is ready, degraded or blocked, and what to do about it",
  examples: ["mauto health", "mauto health --preflight --device emulator-5554"],
  args: z.strictObject({
    preflight: z.boolean().optional().describe("Also read the screen and take a screenshot"),
    ...DEVICE_ARGS,
  }),
  effect: "none",
  step: false,
  async run({ preflight = false, device: id, driver, timing }, caller) {
    const context = withDriverFlag(caller, driver);
    const trace = context.host.traces.begin("health");
    let choice: DeviceChoice | undefined;
    let report: Report;
    try {
      choice = await context.host.devices.choose(context, { id });
      report = await examine(context, choice, trace, preflight);
    } catch (error) {
      report = blockedBy(deviceFault(error));
    }
    trace.end(report.status);
    const { nextSteps, ...rest } = report;
    const data = {
      ...rest,
      next_steps: [...new Set(nextSteps)],
      queue: choice?.state.queue.load,
      platform: choice?.state.info.platform,
      device: choice?.state.info.id ?? id,
      trace_id: trace.id,
      timing: timing ? trace.timing : undefined,
    };
    return { data, hint: report.status === "ready" ? undefined : nextSteps[0] };
  },
});

/** A cancel or a bug of ours says nothing about the device. */
function deviceFault(error: unknown): Failure {
  const failure = toFailure(error);
  if (failure.code === "CANCELLED" || failure.code === "INTERNAL") throw failure;
  return failure;
}

function blockedBy({ code, message, hint }: Failure): Report {
  const { userAction, recovery } = CATALOG[code];
  const nextSteps = [userAction ?? hint, hint, ...recovery].filter((it) => it !== "mauto health");
  return { status: "blocked", path: "none", code, notes: [message], nextSteps };
}

async function examine(
  context: Context,
  choice: DeviceChoice,
  trace: Trace,
  preflight: boolean,
): Promise<Report> {
  const busy = choice.state.queue.load.running > 0;
  const whenFree = ["Repeat the call when the device is free."];
  if (busy && choice.reopens) {
    const notes = ["Another call is using the device with different settings."];
    return { status: "degraded", path: "unknown", notes, nextSteps: whenFree };
  }
  const access = preflight && !busy ? "read" : "none";
  return await withDevice(context, choice, { access, trace }, async (device) => {
    if (access === "read") return await tryOut(device);
    const report = await device.ask("health");
    if (!preflight) return report;
    const notes = [...report.notes, "Another call is using the device, so nothing was tried."];
    const skipped = { tree: "skipped", screenshot: "skipped" };
    return { ...report, notes, nextSteps: [...report.nextSteps, ...whenFree], preflight: skipped };
  });
}

/** With one of the tree and the picture an agent can still work; with neither it cannot. */
async function tryOut(device: Device): Promise<Report> {
  const first = await device.ask("health");
  if (first.status === "blocked") return first;
  const faults: Failure[] = [];
  const attempt = (work: Promise<string>) =>
    work.catch((error) => faults[faults.push(deviceFault(error)) - 1].code);
  const tree = await attempt(readSoon(device).then((it) => hasUsableTree(it) ? "ok" : "empty"));
  const screenshot = await attempt(device.ask("screenshot").then(() => "ok"));
  // The first read is what settles the path to the device.
  const { status, path, notes, nextSteps } = await device.ask("health");
  const working = [tree, screenshot].filter((it) => it === "ok").length;
  const blind = tree === "empty";
  return {
    status: working === 0 ? "blocked" : working === 1 && status === "ready" ? "degraded" : status,
    path,
    notes: [...notes, ...faults.map((it) => it.message), ...blind ? ["No readable elements."] : []],
    nextSteps: [
      ...nextSteps,
      ...faults.map((it) => it.hint),
      ...blind ? ["mauto guide vision"] : [],
    ],
    preflight: { tree, screenshot },
  };
}
