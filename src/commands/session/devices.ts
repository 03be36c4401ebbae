import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { clearDevice, savedDevice, saveDevice, savedPin } from "../../workspace/selection.ts";
import { DEVICE_ARGS, withDriverFlag } from "../arguments.ts";
import { definePlainVerb } from "../verb.ts";

const { driver } = DEVICE_ARGS;

export const devices = definePlainVerb({
  name: "devices",
  summary: "List the devices that can be used now",
  examples: ["mauto devices"],
  args: z.strictObject({ driver }),
  effect: "none",
  step: false,
  async run({ driver }, context) {
    const { devices, problems } = await context.host.devices.list(withDriverFlag(context, driver));
    const notes = [
      ...devices.filter(({ state }) => state !== "online").map((it) => `${it.id} is ${it.state}.`),
      ...problems.map(({ message }) => `${message}.`),
    ];
    return { data: devices.filter(({ state }) => state === "online"), hint: notes.join(" ") };
  },
});

export const devicesUse = definePlainVerb({
  name: "devices use",
  summary: "Save the default device",
  examples: ["mauto devices use emulator-5554"],
  args: z.strictObject({ id: z.string().min(1).describe("An id from `mauto devices`"), driver }),
  positionals: ["id"],
  effect: "writes",
  step: false,
  async run({ id, driver }, context) {
    const { state } = await context.host.devices.choose(withDriverFlag(context, driver), { id });
    await saveDevice(context.workspace, id);
    return { data: { selected: id, device: state.info } };
  },
});

export const devicesClear = definePlainVerb({
  name: "devices clear",
  summary: "Forget the saved device",
  examples: ["mauto devices clear"],
  args: z.strictObject({}),
  effect: "writes",
  step: false,
  async run(_, { workspace, host }) {
    let cleared: string | null = null;
    try {
      cleared = savedDevice(workspace) ?? null;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
    }
    clearDevice(workspace);
    const daemon = await host.daemon.status(workspace);
    const pinned = daemon ? daemon.device : savedPin(workspace);
    return {
      data: { cleared, daemon_still_pinned: pinned },
      hint: pinned
        ? "The running session still has its own device. To clear that too: mauto session end"
        : undefined,
    };
  },
});
