/** Chromium over the DevTools protocol: started on demand, or attached to on loopback. */
import type { DeviceInfo, Driver, DriverSettings, Provider } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { attachedId, browserAt, portOfId, portsToSearch } from "./discover.ts";
import { displayFor } from "./emulation.ts";
import type { Source } from "./link.ts";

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

function launchedSource({ env, cwd, headed, viewport }: DriverSettings): Source {
  return {
    regained: "The browser had ended. A new one was started, with a blank page and no data.",
    async reach(signal) {
      const { launchChromium } = await import("./launch.ts");
      return await launchChromium({ env, cwd, headed, window: displayFor(viewport) }, signal);
    },
  };
}

export function createChromiumProvider(): Provider {
  const launched = new Set<Driver>();

  return {
    scope: () => "chromium",
    variant: ({ viewport, headed }) => JSON.stringify([displayFor(viewport), headed ?? false]),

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
      const opened = await openChromium(device, launchedSource(settings), { display }, signal);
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
