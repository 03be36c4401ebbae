/** `doctor`'s check of the phones themselves: it puts back what a killed `mauto` left changed. */
import { withDeadline } from "../../core/clock.ts";
import { Failure, toFailure } from "../../core/failure.ts";
import type { Context } from "../../runner/context.ts";
import { extraAddresses, serverAddress } from "../../drivers/adb/address.ts";
import { AdbDevice } from "../../drivers/adb/device.ts";
import { AdbServer } from "../../drivers/adb/server.ts";
import { Call } from "../../drivers/android/call.ts";
import { heldSettings, restoreSettings } from "../../drivers/android/saved_settings.ts";
import type { Finding } from "./finding.ts";

const RESTORE_MS = 10_000;

export async function checkDeviceSettings(context: Context): Promise<Finding> {
  const outcomes = await Promise.all(
    (await phonesOf(context)).map((adb) => restoreOn(adb, context.signal)),
  );
  const detail = outcomes.map(({ note }) => note).filter(Boolean).join(". ");
  if (outcomes.some(({ failed }) => failed)) {
    return { status: "warn", detail, next_step: "Reconnect the device, then run `mauto doctor`." };
  }
  return {
    status: "ok",
    detail: detail || "No connected device has a setting that mauto failed to restore",
  };
}

/** The adb check reports a server that cannot be asked. */
async function phonesOf({ env, signal }: Context): Promise<AdbDevice[]> {
  const lists = await Promise.allSettled(
    [serverAddress(env), ...extraAddresses(env)].map(async (address) => {
      const server = new AdbServer(address);
      const online = (await server.devices(signal)).filter(({ state }) => state === "device");
      return online.map(({ serial }) => new AdbDevice(server, serial));
    }),
  );
  return lists.flatMap((list) => list.status === "fulfilled" ? list.value : []);
}

async function restoreOn(
  adb: AdbDevice,
  outer: AbortSignal,
): Promise<{ note: string; failed?: true }> {
  const goal = `restore the settings of ${adb.serial}`;
  const late = () => new Failure("DEVICE_TIMEOUT", `Cannot ${goal}: it does not answer`);
  try {
    const work = (signal: AbortSignal) => restoreAndTell(new Call(adb, goal, signal));
    return { note: await withDeadline(RESTORE_MS, late, work, outer) };
  } catch (error) {
    outer.throwIfAborted();
    return { note: toFailure(error).message, failed: true };
  }
}

async function restoreAndTell(call: Call): Promise<string> {
  const { serial } = call.adb;
  const restored = await restoreSettings(call);
  const notes = restored.length > 0 ? [`Restored on ${serial}: ${restored.join(", ")}`] : [];
  for (const [pid, titles] of await heldSettings(call)) {
    notes.push(`Still changed on ${serial}, until process ${pid} ends: ${titles.join(", ")}`);
  }
  return notes.join(". ");
}
