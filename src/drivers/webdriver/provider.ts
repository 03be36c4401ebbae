/** Devices behind a W3C WebDriver server: Appium, Selenium Grid or a device cloud. */
import type { DriverSettings, Provider } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import type { Session } from "./session.ts";
import { accessTo, deviceOf, type Target, targetsOf } from "./targets.ts";

/** Faulty settings are reported by `list` and `open`. */
function usableTargets(settings: DriverSettings): Target[] {
  try {
    return targetsOf(settings);
  } catch {
    return [];
  }
}

export function createWebDriverProvider(): Provider {
  const sessions = new Set<Session>();

  return {
    list: (settings) => Promise.resolve(settings).then(targetsOf).then((all) => all.map(deviceOf)),

    scope(settings) {
      const hosts = usableTargets(settings).map(({ url }) => URL.parse(url)?.host ?? "");
      return `webdriver:${[...new Set(hosts)].sort().join()}`;
    },

    variant(settings) {
      const wanted = usableTargets(settings).map((target) => {
        try {
          return accessTo(target, settings.env);
        } catch {
          return target;
        }
      });
      return fingerprint(JSON.stringify([wanted, settings.viewport]));
    },

    async open({ id }, settings, signal) {
      const target = targetsOf(settings).find((target) => target.id === id);
      if (!target) {
        throw new Failure(
          "DEVICE_NOT_FOUND",
          `Cannot open ${id}: no such WebDriver device is set up`,
          {
            hint: "Set MAUTO_WEBDRIVER_URL and MAUTO_WEBDRIVER_CAPABILITIES.",
          },
        );
      }
      const device = deviceOf(target);
      const { openOn, sessionFor } = await import("./driver.ts");
      const session = sessionFor(device, accessTo(target, settings.env));
      sessions.add(session);
      const close = () => session.close().finally(() => sessions.delete(session));
      try {
        return { ...await openOn(device, session, settings.viewport, signal), close };
      } catch (error) {
        // Not awaited: the caller has given up, and the server may still be starting the session.
        close();
        throw error;
      }
    },

    async close() {
      await Promise.all([...sessions].map((session) => session.close()));
    },
  };
}

/** FNV-1a, so that a variant tells settings apart without holding their credentials. */
function fingerprint(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(text)) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(16);
}
