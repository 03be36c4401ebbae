/** Opening, leaving and resetting pages. */
import { sleep, untilAborted, withDeadline } from "../../core/clock.ts";
import type { Changes } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { BLANK, pageAddress, sameOrigin } from "../web/address.ts";
import { ask } from "../web/read_page.ts";
import { type Command, isLaunched } from "./emulation.ts";
import type { Link } from "./link.ts";
import { resetPermissions } from "./permissions.ts";
import { hover } from "./pointer.ts";
import { inPage } from "./reads.ts";
import { DialogOpened, type Tab } from "./tab.ts";

/** A page that is silent for this long is not waited for when it is to be left anyway. */
const HUNG_MS = 2000;
/** A page that opens a dialog as the mouse leaves does not answer. */
const MOUSE_OFF_MS = 500;

function ping(tab: Tab, signal: AbortSignal): Promise<void> {
  return tab.send("Runtime.evaluate", { expression: "0" }, signal);
}

/** A script that never returns would keep the next page of its site from loading. */
async function leaveIfHung(link: Link, signal: AbortSignal): Promise<void> {
  const tab = await link.tab(signal);
  if (tab.dialog || tab.crashed || tab.isLeftBlank) return;
  const silent = new Error("silent");
  const probe = (signal: AbortSignal) => ping(tab, signal);
  if (await withDeadline(HUNG_MS, () => silent, probe, signal).catch((error) => error) !== silent) {
    return;
  }

  // These two interrupt a running script. With scripts off, a timer cannot start the next one.
  const send = (method: string, params = {}) =>
    tab.connection.send(method, params, tab.sessionId).catch(() => {});
  send("Emulation.setScriptExecutionDisabled", { value: true });
  send("Runtime.terminateExecution");
  await navigate(link, BLANK, signal).finally(() =>
    untilAborted(send("Emulation.setScriptExecutionDisabled", { value: false }), signal)
  );
  link.notices.push("The page was not answering, and has been stopped.");
}

async function loaded(link: Link, signal: AbortSignal): Promise<void> {
  await inPage(link, signal, (tab) => tab.top(signal).call("loaded"), () => "");
}

/** `""` for a page that a dialog or a crash has stopped. */
function liveUrl(link: Link, signal: AbortSignal): Promise<string> {
  return inPage(link, signal, (tab) => ask<string>(tab.top(signal), "url"), () => "");
}

async function statusOf(link: Link, signal: AbortSignal): Promise<number | undefined> {
  const read = (tab: Tab) => ask<number | null>(tab.top(signal), "httpStatus");
  return await inPage(link, signal, read, () => null) ?? undefined;
}

async function navigate(link: Link, url: string, signal: AbortSignal): Promise<void> {
  const tab = await link.tab(signal);
  if (tab.dialog) await tab.answerDialog(false, signal);
  link.pageLost = false;
  if (url !== BLANK) link.state.origins.noteOpened(new URL(url));
  const staysOnPage = url.startsWith(`${tab.url.split("#")[0]}#`);
  if (tab.isHovered && url !== BLANK && !staysOnPage) {
    // If it came late, the next page would take it for a visitor who leaves.
    await Promise.race([takeMouseOff(tab), sleep(MOUSE_OFF_MS, signal)]);
  }
  tab.leaving = true;
  try {
    // Not through the tab: a page that opens dialog after dialog must still be left.
    const sent = tab.connection.send<{ errorText?: string }>(
      "Page.navigate",
      { url },
      tab.sessionId,
    );
    const { errorText } = await untilAborted(sent, signal);
    if (errorText) {
      // For an error with an empty body the browser shows a page of its own.
      const status = /HTTP_RESPONSE_CODE/.test(errorText) && await statusOf(link, signal);
      const why = status ? `the server answered with status ${status}, and no page` : errorText;
      throw new Failure("DEVICE_REFUSED", `Cannot open ${url}: ${why}`, {
        hint: "Check that the address is right and that its server is running.",
      });
    }
  } finally {
    tab.leaving = false;
  }
  if (url !== BLANK) return await loaded(link, signal);
  // There is nothing to read, so the reader is not installed. Any answer comes from the new page.
  await inPage(link, signal, (tab) => ping(tab, signal), () => {});
  tab.isLeftBlank = tab.url === BLANK;
}

/** Dismisses a dialog; else goes back; else closes a tab that another one opened. */
export async function goBack(link: Link, signal: AbortSignal): Promise<string> {
  const browser = await link.browser(signal);
  const tab = await browser.tab(signal);
  if (tab.dialog) return await tab.answerDialog(false, signal).then(() => "dialog:dismiss");
  const { currentIndex, entries } = await tab.send<
    { currentIndex: number; entries: { id: number }[] }
  >("Page.getNavigationHistory", {}, signal);
  if (currentIndex > 0) {
    const entryId = entries[currentIndex - 1].id;
    await tab.send("Page.navigateToHistoryEntry", { entryId }, signal).catch((error) => {
      if (!(error instanceof DialogOpened)) throw error;
    });
    await loaded(link, signal);
  } else if (link.state.trail.length > 1) {
    await browser.closeTab(tab.targetId, signal);
    return "tab:close";
  }
  return "history:back";
}

/**
 * The tabs that the app has opened are a part of it, and would write its state back. Each is left
 * before it is closed, since a close does not wait for what a page saves as it goes.
 */
async function terminate(link: Link, signal: AbortSignal): Promise<void> {
  const { trail } = link.state;
  await leaveBlank(link, signal);
  while (trail.length > 1) {
    await (await link.browser(signal)).closeTab(trail.at(-1)!, signal);
    await leaveBlank(link, signal);
  }
}

async function leaveBlank(link: Link, signal: AbortSignal): Promise<void> {
  const { isLeftBlank, crashed } = await link.tab(signal);
  // Nothing runs in a crashed tab, and Chromium may drop the second of two quick loads in one.
  if (crashed || (isLeftBlank && !link.pageLost)) return;
  await leaveIfHung(link, signal);
  await inPage(link, signal, (tab) => tab.top(signal).call("endSession"), () => "");
  await navigate(link, BLANK, signal);
  takeMouseOff(await link.tab(signal));
}

/** The next page would find the mouse where this one had it, and open a menu there. */
async function takeMouseOff(tab: Tab): Promise<void> {
  tab.isHovered = false;
  await tab.connection.send(...hover({ x: -1, y: -1 }), tab.sessionId).catch(() => {});
}

/** In a user's own browser, other sites and the cache are not ours to clear. */
async function clearData(link: Link, address: URL, signal: AbortSignal): Promise<void> {
  const isOurs = isLaunched(link.state.pretence);
  const others = isOurs ? link.state.origins.othersOf(address) : [];
  await link.tab(signal);
  const tabs = await (await link.browser(signal)).tabs();
  const isOpen = (page: string) => tabs.some(({ url }) => sameOrigin(url, page));
  // A running page would write its state back.
  if ([address.href, ...others].some(isOpen)) await terminate(link, signal);
  const own = address.origin === "null" ? `${address.protocol}//` : address.origin;
  const commands = [own, ...others].map((origin): Command => [
    "Storage.clearDataForOrigin",
    { origin, storageTypes: "all" },
  ]);
  if (isOurs) commands.push(["Network.clearBrowserCache", {}]);
  await (await link.tab(signal)).sendAll(commands, signal);
  await resetPermissions(link, address, signal);
}

export function navigationMethods(link: Link) {
  return {
    back: (_, signal) => goBack(link, signal),
    terminate: (_, signal) => terminate(link, signal),

    async openUrl({ url }, signal) {
      const { href } = pageAddress(url);
      await leaveIfHung(link, signal);
      await navigate(link, href, signal);
      return { httpStatus: await statusOf(link, signal) };
    },

    async launch({ app }, signal) {
      const { href } = pageAddress(app);
      await leaveIfHung(link, signal);
      const { isLeftBlank } = await link.tab(signal);
      if (isLeftBlank || await liveUrl(link, signal) !== href) await navigate(link, href, signal);
      return { httpStatus: await statusOf(link, signal) };
    },

    clearData: ({ app }, signal) => clearData(link, pageAddress(app), signal),
  } satisfies Partial<Changes>;
}
