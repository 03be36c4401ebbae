/** The devices that this process has open: one state and at most one driver each. */
import { cleanUpSession } from "../actions/clean_up.ts";
import { withDeadline } from "../core/clock.ts";
import type { CloseOptions, DeviceInfo, Driver, DriverSettings, Provider } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import { callDeadlineMs, type DeviceChoice, type DeviceRequest } from "../device/lease.ts";
import { DeviceLock } from "../device/lock.ts";
import { DeviceState } from "../device/state.ts";
import type { Context, Devices } from "../runner/context.ts";
import { readConfig } from "../workspace/config.ts";
import type { Workspace } from "../workspace/locate.ts";
import { refCounter } from "../workspace/refs.ts";
import { pickNamed, pickOnly, type Why } from "./choice.ts";
import { DefaultDevice, type Wanted } from "./default_device.ts";
import { type Listed, type Listing, nativeSource, sourceOfName, Sources } from "./sources.ts";

interface PooledDevice extends Listed {
  state: DeviceState;
  lock: DeviceLock;
  /** Present while a driver is open or opening. */
  open?: { variant: string; driver: Promise<Driver>; display: Display };
}

type Display = Pick<DriverSettings, "viewport" | "headed">;

export class DevicePool implements Devices {
  #sources = new Sources();
  #devices = new Map<string, PooledDevice>();
  readonly #default: DefaultDevice;
  readonly #nextNumber: () => number;

  constructor(workspace: Workspace) {
    this.#nextNumber = refCounter(workspace);
    this.#default = new DefaultDevice(workspace);
  }

  get pinned(): string | undefined {
    return this.#default.pinned;
  }

  pin(id: string): Promise<void> {
    return this.#default.pin(id);
  }

  isOpen(id: string): boolean {
    return this.#devices.values().some(({ info, open }) => info.id === id && open !== undefined);
  }

  async list(context: Context): Promise<{ devices: DeviceInfo[]; problems: Failure[] }> {
    const settings = settingsOf(context);
    const { found, problems, looked } = await this.#listing(context, settings);
    const remote = settings.env.MAUTO_WEBDRIVER_URL || settings.config.webdriver
      ? await (await this.#sources.get("webdriver")).list(settings, context.signal)
      : [];
    const devices = [...found.map(({ info }) => info), ...remote];
    if (devices.length === 0 && !looked && problems.length > 0) throw problems[0];
    return { devices, problems };
  }

  async choose(context: Context, request: DeviceRequest): Promise<DeviceChoice> {
    const settings = settingsOf(context);
    const { id, why, notice }: Wanted = request.id === undefined
      ? this.#default.wanted(context, request.platform)
      : request;
    const listed = id === undefined
      ? pickOnly(await this.#listing(context, settings), request.platform)
      : await this.#named(context, settings, id, why);
    if (id === undefined) this.#default.checkUnchanged(listed.info, request.platform);
    if (!request.probe) await this.#default.noteChosen(listed, id !== undefined);

    const provider = await this.#sources.get(listed.source);
    const pooled = await this.#pooledFor(listed, settings);
    const display = {
      viewport: request.viewport ?? pooled.open?.display.viewport,
      headed: request.headed ?? pooled.open?.display.headed,
    };
    const all = { ...settings, ...display };
    const variant = `${listed.source} ${provider.variant?.(all) ?? ""}`;
    const onDemand = sourceOfName(listed.info.id) !== undefined &&
      !listed.info.id.includes("-cdp-");
    return {
      state: pooled.state,
      onDemand,
      lock: onDemand ? undefined : pooled.lock,
      notice,
      get reopens() {
        return pooled.open !== undefined && pooled.open.variant !== variant;
      },
      driver: (signal) => this.#open(pooled, { listed, provider, variant, display, all }, signal),
    };
  }

  async prepare(context: Context, { id = "", viewport, headed }: DeviceRequest) {
    const source = sourceOfName(id);
    if (!source || this.isOpen(id)) return;
    return (await this.#sources.get(source)).prepare?.({
      ...settingsOf(context),
      viewport,
      headed,
    });
  }

  async release(state: DeviceState): Promise<void> {
    const pooled = this.#devices.values().find((it) => it.state === state);
    await this.#default.noteClosed(state.info.id);
    if (pooled) await closeDriver(pooled);
  }

  async close(options?: CloseOptions): Promise<void> {
    await Promise.all(this.#devices.values().map((it) => closeDriver(it, options)));
    await this.#sources.close();
  }

  async #named(context: Context, settings: DriverSettings, id: string, why?: Why): Promise<Listed> {
    const source = sourceOfName(id);
    if (source === "webdriver") {
      const devices = await (await this.#sources.get(source)).list(settings, context.signal);
      const found = devices.map((info) => ({ info, source }));
      const hint =
        "Set MAUTO_WEBDRIVER_URL and MAUTO_WEBDRIVER_CAPABILITIES, or `webdriver` in the config.";
      return pickNamed({ found, problems: [], looked: true }, id, { origin: "a WebDriver", hint });
    }
    if (source) {
      const platform = source === "virtual" ? "android" : "chromium";
      return { source, info: { id, name: id, platform, state: "online" } };
    }
    return pickNamed(await this.#listing(context, settings, id), id, why);
  }

  #listing({ signal, env }: Context, settings: DriverSettings, wanted?: string): Promise<Listing> {
    const late = () => new Failure("DEVICE_TIMEOUT", "Cannot list the devices: no answer");
    const list = (signal: AbortSignal) => this.#sources.list(settings, signal, wanted);
    return withDeadline(callDeadlineMs(env), late, list, signal);
  }

  /** One phone has one queue, whichever driver reaches it. */
  async #pooledFor(listed: Listed, settings: DriverSettings): Promise<PooledDevice> {
    const { info } = listed;
    const home = nativeSource(listed);
    const scope = (await this.#sources.get(home)).scope(settings);
    const key = [home, scope, info.id].join("\0");
    if (!this.#devices.has(key)) {
      // `SERIAL@HOST:PORT` here is plain `SERIAL` to a workspace whose own adb server that is.
      const [serial, server = scope] = info.id.split("@");
      const lock = new DeviceLock(info.id, [home, server, serial]);
      this.#devices.set(key, { ...listed, lock, state: new DeviceState(info, this.#nextNumber) });
    }
    return this.#devices.get(key)!;
  }

  async #open(pooled: PooledDevice, request: OpenRequest, signal: AbortSignal): Promise<Driver> {
    const { listed, provider, variant, display, all } = request;
    if (pooled.open && pooled.open.variant !== variant) await closeDriver(pooled);
    const open = pooled.open ??= {
      variant,
      display,
      driver: provider.open(listed.info, all, signal),
    };
    try {
      const driver = await open.driver;
      Object.assign(pooled.state, { info: driver.device, isOpen: true });
      return driver;
    } catch (error) {
      if (pooled.open === open) pooled.open = undefined;
      throw error;
    }
  }
}

interface OpenRequest {
  listed: Listed;
  provider: Provider;
  variant: string;
  display: Display;
  all: DriverSettings;
}

function settingsOf({ env, cwd, workspace }: Context): DriverSettings {
  return { env, cwd, config: readConfig(workspace) };
}

async function closeDriver(pooled: PooledDevice, options?: CloseOptions): Promise<void> {
  const { open, state } = pooled;
  pooled.open = undefined;
  state.isOpen = false;
  await cleanUpSession(state, options?.keepSettings);
  state.forget();
  await open?.driver.then((driver) => driver.close(options), () => {});
}
