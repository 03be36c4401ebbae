/** Booted simulators and connected iPhones. */
import * as z from "zod";
import type { Driver, DriverSettings, Provider } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { recentAnswer } from "../host_program.ts";
import type { IosDevice, OpenIos } from "./driver.ts";
import { requireMobilecli } from "./mobilecli.ts";
import { mobilecliEnv, MobilecliServer } from "./server.ts";

const text = z.string().catch("");
const Listing = z.object({
  devices: z.array(z.object({
    id: z.string().min(1),
    name: text,
    platform: text,
    type: text,
    version: text,
    state: text,
    /** Present for a device in a cloud. */
    provider: z.unknown().optional(),
  })).nullish(),
});

/** `adapt` gives the driver that callers get. */
export function createIosProvider(
  adapt: (opened: OpenIos) => Driver | Promise<Driver> = ({ driver }) => driver,
): Provider {
  const recent = recentAnswer<IosDevice[]>();
  /**
   * By mobilecli and its environment. The first server also lists the devices. Each open device has
   * one to itself, since a server is killed to give up a change, and records one screen at a time.
   */
  const pools = new Map<string, MobilecliServer[]>();
  const inUse = new Set<MobilecliServer>();
  let simulators = 0;
  const hasNeighbours = () => simulators > 1;

  function poolFor(settings: DriverSettings) {
    const mobilecli = requireMobilecli(settings);
    // Sorted, since each caller gives its variables in another order.
    const variables = Object.entries(mobilecliEnv(mobilecli.env)).sort();
    const key = JSON.stringify([mobilecli.path, variables]);
    const servers = pools.get(key) ?? [new MobilecliServer(mobilecli)];
    pools.set(key, servers);
    return { mobilecli, key, servers };
  }

  async function devices(settings: DriverSettings, signal: AbortSignal): Promise<IosDevice[]> {
    const { key, servers } = poolFor(settings);
    const request = { method: "devices.list", goal: "list iOS devices" };
    const list = () => servers[0].ask({ ...request, params: { platform: "ios" } }, signal);
    const listed = await recent(key, () => list().then(parseDevices));
    simulators = listed.filter(({ simulator }) => simulator).length;
    return listed.map((device) => ({ ...device, hasNeighbours }));
  }

  return {
    list: async (settings, signal) => (await devices(settings, signal)).map(({ info }) => info),

    async open({ id }, settings, signal) {
      const device = (await devices(settings, signal)).find(({ info }) => info.id === id);
      if (!device) {
        throw new Failure("DEVICE_NOT_FOUND", `Cannot open ${id}: mobilecli does not list it`);
      }
      const { openIos } = await import("./driver.ts");
      const { mobilecli, servers } = poolFor(settings);
      const server = servers.find((it) => !inUse.has(it)) ?? new MobilecliServer(mobilecli);
      if (!servers.includes(server)) servers.push(server);
      inUse.add(server);
      const release = () => inUse.delete(server);
      try {
        const driver = await adapt(await openIos(device, server, settings.env, signal));
        return { ...driver, close: (options) => driver.close(options).finally(release) };
      } catch (error) {
        release();
        throw error;
      }
    },

    // An iOS device's id is unique everywhere.
    scope: () => "",
    variant: (settings) => requireMobilecli(settings).path,

    async close() {
      await Promise.all([...pools.values()].flat().map((server) => server.close()));
    },
  };
}

function parseDevices(reply: unknown): IosDevice[] {
  const listing = Listing.safeParse(reply).data;
  if (!listing) {
    throw new Failure("DEVICE_REFUSED", "Cannot list iOS devices: mobilecli's list is malformed");
  }
  return (listing.devices ?? [])
    .filter(({ platform, state }) => platform === "ios" && state !== "offline")
    .map(({ id, name, type, version, provider }) => ({
      info: { id, name: name || id, platform: "ios", state: "online" },
      simulator: type === "simulator" && !provider,
      version: version || "unknown",
    }));
}
