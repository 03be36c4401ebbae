/** The settings of a phone, as far as a browser can pretend to have them. */
import type { Changes } from "../../core/driver.ts";
import { blockedByDialog } from "../web/dialog.ts";
import { commandsFor, type Pretence, windowFor } from "./emulation.ts";
import type { Link } from "./link.ts";
import type { Overridden, Overrides } from "./overrides.ts";
import { setPermission } from "./permissions.ts";
import { inPage } from "./reads.ts";
import type { Tab } from "./tab.ts";

export async function fitWindow(tab: Tab, pretence: Pretence, signal: AbortSignal): Promise<void> {
  const { display, orientation } = pretence;
  if (!display) return;
  const { windowId } = await tab.send<{ windowId: number }>(
    "Browser.getWindowForTarget",
    {},
    signal,
  );
  const bounds = windowFor(display, orientation);
  await tab.send("Browser.setWindowBounds", { windowId, bounds }, signal);
}

/** With `force` it is sent to a page that a dialog has stopped too, to take effect after that. */
export async function pretend(
  link: Link,
  change: Pretence,
  signal: AbortSignal,
  { force = false } = {},
): Promise<void> {
  const { pretence } = link.state;
  const browser = await link.browser(signal);
  if (!force && (await browser.tab(signal)).dialog) throw blockedByDialog("change a setting");
  const commands = commandsFor(change);
  await fitWindow(await browser.tab(signal), change, signal);
  for (const tab of await browser.tabs()) {
    if (!tab.dialog && !tab.crashed) await tab.sendAll(commands, signal);
    else if (force) {
      for (const it of commands) tab.connection.send(...it, tab.sessionId).catch(() => {});
    }
  }
  Object.assign(pretence, change);
  await letPageHear(link, signal);
}

/** The page hears of a new setting with its next frames. */
async function letPageHear(link: Link, signal: AbortSignal): Promise<void> {
  await inPage(link, signal, (tab) => tab.top(signal).call("scrolled"), () => "");
  link.state.changed();
}

/** Undefined takes it away. `force` is as for `pretend`. */
export async function override<N extends keyof Overridden>(
  overrides: Overrides,
  name: N,
  value: Overridden[N],
  signal: AbortSignal,
  { force = false } = {},
): Promise<void> {
  const { link } = overrides;
  if (!force && (await link.tab(signal)).dialog) throw blockedByDialog("change a setting");
  if (name === "offline") link.state.pretence.offline = value === true;
  await overrides.set(name, value, signal);
  await letPageHear(link, signal);
}

export function settingMethods(link: Link, overrides: Overrides) {
  const { pretence } = link.state;
  const methods: Partial<Changes> = {
    setDarkMode: ({ on }, signal) => override(overrides, "dark", on, signal),
    setAirplaneMode: ({ on }, signal) => override(overrides, "offline", on || undefined, signal),
    setLocation: ({ latitude, longitude }, signal) =>
      pretend(link, { location: { latitude, longitude } }, signal),
    setPermission: (permission, signal) => setPermission(link, permission, signal),
  };
  const { display } = pretence;
  if (display) {
    methods.setOrientation = ({ orientation }, signal) =>
      pretend(link, { display, orientation }, signal);
  }
  return methods;
}
