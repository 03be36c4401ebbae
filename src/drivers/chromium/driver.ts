import { withDeadline } from "../../core/clock.ts";
import type { Changes, DeviceInfo, Driver, DriverHealth } from "../../core/driver.ts";
import { BROWSER_KEYS } from "../web/keys.ts";
import { isLaunched, type Pretence } from "./emulation.ts";
import { inputMethods } from "./input.ts";
import { Link, type Source } from "./link.ts";
import { navigationMethods } from "./navigation.ts";
import { Overrides } from "./overrides.ts";
import { PageReads } from "./reads.ts";
import { recordingMethods } from "./recording.ts";
import { fitWindow, settingMethods } from "./settings.ts";
import { surroundingMethods } from "./surroundings.ts";
import type { BrowserTraffic } from "./traffic.ts";

const HEALTH_MS = 3000;
const FAREWELL_MS = 500;

const INSTEAD: Driver["instead"] = {
  twoFingers: "Two fingers would zoom the browser, not the app. Use the page's own zoom controls.",
  setOrientation: "An attached browser keeps its size. Use `--device chromium` to turn the screen.",
  install: "A web app is not installed. Open it with `mauto open-url`.",
  setWifi: "Airplane mode takes the page offline.",
};

async function healthOf(link: Link, path: string, signal: AbortSignal): Promise<DriverHealth> {
  const degraded = (note: string, step: string): DriverHealth => ({
    status: "degraded",
    path,
    notes: [note],
    nextSteps: [step],
  });
  const browser = link.current;
  if (!browser) return degraded("The link to the browser is lost.", "mauto observe");
  try {
    const tab = await withDeadline(HEALTH_MS, () => new Error("late"), async (signal) => {
      const tab = await browser.tab(signal);
      if (!tab.dialog && !tab.crashed) await tab.send("Page.getFrameTree", {}, signal);
      return tab;
    }, signal);
    if (tab.crashed) return degraded("The page crashed.", "Load it again with `mauto open-url`.");
    const notes = tab.dialog ? ["A JavaScript dialog is open."] : [];
    return { status: "ready", path, notes, nextSteps: [] };
  } catch {
    signal.throwIfAborted();
    return {
      ...degraded(
        "The page is not answering: it hangs, or waits for its server.",
        "Load it again with `mauto open-url`.",
      ),
      status: "blocked",
    };
  }
}

/** Takes our observers out of the pages of a browser that lives on. */
async function leavePages(link: Link): Promise<void> {
  await withDeadline(FAREWELL_MS, () => new Error("late"), async () => {
    for (const tab of await link.current?.tabs() ?? []) tab.tellFrames("stop");
  }).catch(() => {});
}

function trafficRouter(link: Link): Changes["routeTraffic"] {
  let current: BrowserTraffic | undefined;
  return async ({ sink }, signal) => {
    await current?.stop(signal);
    current = undefined;
    link.state.pretence.keepsBodies = sink !== undefined;
    if (sink) {
      const { BrowserTraffic } = await import("./traffic.ts");
      current = new BrowserTraffic(await link.browser(signal), sink, link.state.pretence);
      await current.start(signal);
    }
    return "browser";
  };
}

export async function openChromium(
  device: DeviceInfo,
  source: Source,
  pretence: Pretence,
  signal: AbortSignal,
): Promise<Driver> {
  const link = new Link(source, pretence);
  // A browser that was started ahead of its test did not know the test's size.
  await link.tab(signal).then((tab) => fitWindow(tab, pretence, signal)).catch(async (error) => {
    await link.close();
    throw error;
  });
  const reads = new PageReads(link);
  const overrides = new Overrides(link);
  return {
    device,
    keys: BROWSER_KEYS,
    instead: INSTEAD,
    ...reads.methods(),
    ...inputMethods(reads),
    ...navigationMethods(link),
    ...settingMethods(link, overrides),
    ...recordingMethods(link),
    ...surroundingMethods(device.id, link, overrides),
    routeTraffic: trafficRouter(link),
    health: (_, signal) => healthOf(link, isLaunched(pretence) ? "launched" : "attached", signal),
    takeNotices: () => link.notices.splice(0),
    // A user's browser outlives the link to it, and an Electron app may quit on purpose.
    timesEnded: () => isLaunched(pretence) ? link.timesLost : 0,
    async close() {
      overrides.close();
      if (!isLaunched(pretence)) await leavePages(link);
      await link.close();
    },
  };
}
