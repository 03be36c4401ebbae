import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { join } from "../../core/path.ts";
import { clearSessionDevices, savedDevice, savedPin } from "../../workspace/selection.ts";
import { definePlainVerb } from "../verb.ts";

const START = z.strictObject({
  device: z.string().min(1).optional().describe("The default device of this session"),
  idle: z.number().min(0).optional()
    .describe("Stop after this many ms without a call; 0 for never (default: 300000)"),
});

export const sessionStart = definePlainVerb({
  name: "session start",
  summary: "Start the daemon now; the first verb that needs it also starts it",
  examples: ["mauto session start --device emulator-5554 --idle 0"],
  args: START,
  effect: "writes",
  step: false,
  async run({ device: requested, idle }, context) {
    const { workspace, host: { daemon } } = context;
    const running = await daemon.status(workspace);
    const wanted = requested ??
      (running ? undefined : savedPin(workspace) ?? savedDevice(workspace));
    const { device } = await daemon.start(context, { device: wanted, idleMs: idle });
    if (requested !== undefined && device !== requested) {
      throw new Failure("SESSION_PINNED", `The running daemon is pinned to ${device}`, {
        data: { started: false, already_running: true, pinned: device, requested },
      });
    }
    return {
      data: running ? { started: false, already_running: true, device } : { started: true, device },
    };
  },
});

export const sessionStatus = definePlainVerb({
  name: "session status",
  summary: "Say whether the daemon is running, and what it is doing",
  examples: ["mauto session status"],
  args: z.strictObject({}),
  effect: "none",
  step: false,
  async run(_, { workspace, host }) {
    const status = await host.daemon.status(workspace);
    const data = {
      running: status !== undefined,
      in_flight: status?.inFlight ?? null,
      device: status?.device ?? savedPin(workspace) ?? null,
      log_path: join(workspace.session, "daemon.log"),
      pid: status?.pid,
    };
    return { data };
  },
});

export const sessionEnd = definePlainVerb({
  name: "session end",
  summary: "Stop the daemon and all that it started, once its calls have finished",
  examples: ["mauto session end"],
  args: z.strictObject({}),
  effect: "writes",
  step: false,
  async run(_, { workspace, host }) {
    const stopped = await host.daemon.end(workspace);
    clearSessionDevices(workspace);
    return { data: { stopped, already_stopped: !stopped } };
  },
});

export const sessionRestart = definePlainVerb({
  name: "session restart",
  summary: "Replace the daemon with a new one on the same device",
  examples: ["mauto session restart"],
  args: START,
  effect: "writes",
  step: false,
  async run({ device: requested, idle }, context) {
    const { workspace, host: { daemon } } = context;
    const pinned = (await daemon.status(workspace))?.device ?? undefined;
    await daemon.end(workspace);
    const { device, pid } = await daemon.start(context, {
      device: requested ?? pinned,
      idleMs: idle,
    });
    return { data: { restarted: true, started: true, device, pid } };
  },
});
