/** The Vega virtual device, if one is running. */
import type { DeviceInfo, DriverSettings, Env, Provider } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { addressText, serverAddress } from "../adb/address.ts";
import { recentAnswer } from "../host_program.ts";
import { hasVegaCli, requireVega, runningSerials, soleSerial, vegaDevice } from "./cli.ts";

export { hasVegaCli };

/** The names under which adb shows Vega devices. They must not be listed as Android. */
export async function vegaAdbSerials(
  settings: DriverSettings,
  signal: AbortSignal,
): Promise<string[]> {
  return hasVegaCli(settings) ? await runningSerials(settings.env, signal) : [];
}

export function createVegaProvider(): Provider {
  const recent = recentAnswer<DeviceInfo[]>();

  async function list({ env }: DriverSettings, signal: AbortSignal): Promise<DeviceInfo[]> {
    const vega = requireVega(env);
    // Asking the process list first spares most calls the slow start of `vega`.
    const serial = await soleSerial(env, signal);
    return serial ? await recent(`${vega} ${serial}`, () => describe(serial, env, signal)) : [];
  }

  return {
    list,
    async open(device, settings, signal) {
      if (!(await list(settings, signal)).some(({ id }) => id === device.id)) {
        throw new Failure("DEVICE_NOT_FOUND", `Cannot open ${device.id}: vega does not list it`);
      }
      const { createVegaDriver } = await import("./driver.ts");
      return createVegaDriver(device, settings.env);
    },
    scope: ({ env }) => addressText(serverAddress(env)),
  };
}

/** A device that is still booting is not in the list yet. A Fire TV is, but has no adb port. */
async function describe(serial: string, env: Env, signal: AbortSignal): Promise<DeviceInfo[]> {
  const rows = await vegaDevice(env, ["list"], signal);
  let id = /^\s*VirtualDevice : (?:.* - )?(\S+)\s*$/m.exec(rows)?.[1];
  if (!id && rows.includes(`${serial} : `)) {
    const info = await vegaDevice(env, ["info", "-d", serial], signal);
    id = /"hostname"\s*:\s*"([^"\\]+)"/.exec(info)?.[1] ?? serial;
  }
  return id ? [{ id, name: "Vega Virtual Device", platform: "vega", state: "online" }] : [];
}
