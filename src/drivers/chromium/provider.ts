/** Chromium over the DevTools protocol: started on demand, or attached to on loopback. */
import type { DeviceInfo, Driver, DriverSettings, Env, Provider } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { attachedId, browserAt, portOfId, portsToSearch } from "./discover.ts";
import { displayFor, windowFor } from "./emulation.ts";
import { launchChromium } from "./launch.ts";
import type { Source } from "./link.ts";
import type { Debuggee } from "./process.ts";

const LIST_MS = 1000;
const ATTACH_MS = 10_000;

function online(id: string, name: string): DeviceInfo {
  return { id, name, platform: "chromium", state: "online" };
}

function attachedSource(port: number): Source {
  return {
    regained: `The link to the browser on port ${port} was lost, and has been made again.`,
    async reach(signal) {
      const browser = await browserAt(port, ATTACH_MS, signal);
      if (browser) return browser;
      throw new Failure("DEVICE_NOT_FOUND", `Cannot attach: no browser answers on port ${port}`, {
        hint: `Start it with --remote-debugging-port=${port}, or use \`--device chromium\`.`,
        unsent: true,
      });
    },
  };
}

function launch({ env, cwd, headed, viewport }: DriverSettings, signal: AbortSignal) {
  return launchChromium({ env, cwd, headed, window: windowFor(displayFor(viewport)) }, signal);
}

function launchedSource(settings: DriverSettings, started?: Promise<Debuggee>): Source {
  return {
    regained: "The browser had ended. A new one was started, with a blank page and no data.",
    reach(signal) {
      const first = started;
      started = undefined;
      return first ?? launch(settings, signal);
    },
  };
}

function variantOf({ viewport, headed }: DriverSettings): string {
  return JSON.stringify([displayFor(viewport), headed ?? false]);
}

export function createChromiumProvider(): Provider {
  /** Browsers that were started ahead, by the environment of the call that started each. */
  const prepared = new Map<Env, Pick<DriverSettings, "headed"> & { started: Promise<Debuggee> }>();
  function takePrepared(settings: DriverSettings): Promise<Debuggee> | undefined {
    const spare = prepared.get(settings.env);
    if (!spare || (spare.headed ?? false) !== (settings.headed ?? false)) return;
    prepared.delete(settings.env);
    return spare.started;
  }
  const launched = new Set<Driver>();

  return {
    scope: () => "chromium",
    variant: variantOf,

    prepare(settings) {
      const unwanted = new AbortController();
      if (!prepared.has(settings.env)) {
        const started = launch(settings, unwanted.signal);
        // A failure is reported by the `open` that needs the browser.
        started.catch(() => {});
        prepared.set(settings.env, { headed: settings.headed, started });
      }
      return {
        async [Symbol.asyncDispose]() {
          const unused = takePrepared(settings);
          unwanted.abort();
          await unused?.then(({ stop }) => stop(), () => {});
        },
      };
    },

    async list({ env }, signal) {
      const attachable = await Promise.all(
        portsToSearch(env).map(async (port) => {
          const browser = await browserAt(port, LIST_MS, signal);
          return browser ? [online(attachedId(port), browser.name)] : [];
        }),
      );
      return [...[...launched].map(({ device }) => device), ...attachable.flat()];
    },

    async open({ id, name }, settings, signal) {
      const port = portOfId(id);
      if (!port && !/^chromium(-\d+)?$/.test(id)) {
        throw new Failure("DEVICE_NOT_FOUND", `Cannot open ${id}: it is not a browser's id`, {
          hint: "Use `--device chromium`, or `--device chromium-cdp-PORT`.",
        });
      }
      const { openChromium } = await import("./driver.ts");
      const device = online(id, name || "Chromium");
      if (port) return await openChromium(device, attachedSource(port), {}, signal);
      const display = displayFor(settings.viewport);
      const source = launchedSource(settings, takePrepared(settings));
      const opened = await openChromium(device, source, { display }, signal);
      const driver: Driver = {
        ...opened,
        close() {
          launched.delete(driver);
          return opened.close();
        },
      };
      launched.add(driver);
      return driver;
    },

    async close() {
      await Promise.all([...launched].map((driver) => driver.close()));
    },
  };
}
