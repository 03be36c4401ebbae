/** Opening, leaving and resetting pages. */
import type { Changes } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { untilAborted } from "../../core/time.ts";
import { BLANK, pageAddress, sameOrigin } from "../web/address.ts";
import { ask } from "../web/read_page.ts";
import type { Link } from "./link.ts";
import { inPage } from "./reads.ts";
import { DialogOpened } from "./tab.ts";

async function loaded(link: Link, signal: AbortSignal): Promise<void> {
  await inPage(link, signal, (tab) => tab.top(signal).call("loaded"), () => "");
}

/** `""` for a page that a dialog or a crash has stopped. */
function liveUrl(link: Link, signal: AbortSignal): Promise<string> {
  return inPage(link, signal, (tab) => ask<string>(tab.top(signal), "url"), () => "");
}

async function navigate(link: Link, url: string, signal: AbortSignal): Promise<void> {
  const tab = await link.tab(signal);
  if (tab.dialog) await tab.answerDialog(false, signal);
  link.pageLost = false;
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
      throw new Failure("DEVICE_REFUSED", `Cannot open ${url}: ${errorText}`, {
        hint: "Check that the address is right and that its server is running.",
      });
    }
  } finally {
    tab.leaving = false;
  }
  await loaded(link, signal);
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

async function terminate(link: Link, signal: AbortSignal): Promise<void> {
  await inPage(link, signal, (tab) => tab.top(signal).call("endSession"), () => "");
  await navigate(link, BLANK, signal);
}

export function navigationMethods(link: Link) {
  return {
    back: (_, signal) => goBack(link, signal),
    openUrl: async ({ url }, signal) => await navigate(link, pageAddress(url).href, signal),
    terminate: (_, signal) => terminate(link, signal),

    async launch({ app }, signal) {
      const { href } = pageAddress(app);
      if (await liveUrl(link, signal) !== href) await navigate(link, href, signal);
    },

    async clearData({ app }, signal) {
      const { origin, protocol } = pageAddress(app);
      // A running page would write its state back.
      if (sameOrigin((await link.tab(signal)).url, app)) await terminate(link, signal);
      const params = { origin: origin === "null" ? `${protocol}//` : origin, storageTypes: "all" };
      await (await link.tab(signal)).send("Storage.clearDataForOrigin", params, signal);
    },
  } satisfies Partial<Changes>;
}
