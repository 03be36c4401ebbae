/** Devices reached through mobile-mcp: iOS always, and Android when the caller asks for it. */
import type { DeviceInfo, DriverSettings, Provider } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { addressText, serverAddress } from "../adb/address.ts";
import { createAndroidProvider } from "../android/provider.ts";
import { recentAnswer } from "../host_program.ts";
import type { IosDevice } from "./ios_driver.ts";
import { requireMobilecli, runMobilecli } from "./mobilecli.ts";

export { hasMobilecli } from "./mobilecli.ts";

export function createMobileMcpProvider(): Provider {
  const recent = recentAnswer<IosDevice[]>();

  /** mobile-mcp's own listing is this same command, after half a second of starting up. */
  function iosDevices(settings: DriverSettings, signal: AbortSignal): Promise<IosDevice[]> {
    const mobilecli = requireMobilecli(settings);
    const attempt = { goal: "list iOS devices" };
    const args = ["devices", "--platform", "ios"];
    return recent(mobilecli.path, () => runMobilecli(mobilecli, args, attempt, signal).then(parse));
  }

  return {
    async list(settings, signal) {
      requireMobilecli(settings);
      const lists = await Promise.allSettled([
        iosDevices(settings, signal).then((devices) => devices.map(infoOf)),
        settings.env.MAUTO_DRIVER === "mobile-mcp" ? androidDevices(settings, signal) : [],
      ]);
      const devices = lists.flatMap((list) => list.status === "fulfilled" ? list.value : []);
      const failed = lists.find((list) => list.status === "rejected");
      if (failed && devices.length === 0) throw failed.reason;
      return devices;
    },

    async open(device, settings, signal) {
      const mobilecli = requireMobilecli(settings);
      if (device.platform === "android") {
        return (await import("./android_driver.ts")).openAndroid(device, mobilecli);
      }
      const { openIos } = await import("./ios_driver.ts");
      const found = (await iosDevices(settings, signal)).find(({ id }) => id === device.id);
      if (found) return await openIos(found, mobilecli, signal);
      throw new Failure("DEVICE_NOT_FOUND", `Cannot open ${device.id}: mobilecli does not list it`);
    },

    // An Android phone is the same device whichever driver reaches it.
    scope: ({ env }) => addressText(serverAddress(env)),
    variant: (settings) => `mobile-mcp ${requireMobilecli(settings).path}`,
  };
}

/** Those on the caller's own adb server, the only one that mobile-mcp reaches. */
function androidDevices(settings: DriverSettings, signal: AbortSignal): Promise<DeviceInfo[]> {
  const env = { ...settings.env, MAUTO_ADB_SERVERS: undefined };
  return createAndroidProvider().list({ ...settings, env }, signal);
}

function infoOf({ id, name, platform, state }: IosDevice): DeviceInfo {
  return { id, name, platform, state };
}

function parse(data: unknown): IosDevice[] {
  const devices = (data as { devices?: unknown } | null | undefined)?.devices ?? [];
  if (!Array.isArray(devices) || !devices.every((device) => typeof device?.id === "string")) {
    throw new Failure("DEVICE_REFUSED", "Cannot list iOS devices: mobilecli's list is malformed");
  }
  return devices
    .filter(({ platform, state }) => platform === "ios" && state !== "offline")
    .map(({ id, name, type, version }) => ({
      id,
      name: String(name || id),
      platform: "ios",
      state: "online",
      simulator: type === "simulator",
      version: String(version || "unknown"),
    }));
}
