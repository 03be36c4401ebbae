/** A browser session. It runs the same reader as the Chromium driver, so screens are equal. */
import { clock } from "../../core/clock.ts";
import type { Changes, Driver } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import type { Rect } from "../../core/geometry.ts";
import { unsupported } from "../host_program.ts";
import { BLANK, isErrorPage, pageAddress, sameOrigin, SHOWS_ERROR_PAGE } from "../web/address.ts";
import { blockedByDialog, dialogScreen } from "../web/dialog.ts";
import { BROWSER_KEYS } from "../web/keys.ts";
import { ask, matchCss, readPage, sizeOf } from "../web/read_page.ts";
import { answerDialog, browserInput } from "./browser_input.ts";
import { type BrowserWindow, DIALOG_OPEN } from "./browser_window.ts";
import { isServerError, ServerError } from "./server.ts";
import type { Send } from "./session.ts";

/** A wait in the page holds the session, so it gives way to other calls this often. */
const WAIT_SLICE_MS = 250;

export type SessionMethods = Omit<Driver, "device" | "properties" | "health" | "close">;

function refuse(action: string): () => never {
  return () => {
    throw blockedByDialog(action);
  };
}

function navigationMethods(window: BrowserWindow) {
  const liveUrl = (signal: AbortSignal) =>
    window.read(signal, (top) => ask<string>(top, "url"), () => "");

  async function leave(send: Send, path: string, body?: unknown): Promise<void> {
    await send("POST", path, body).catch((error) => {
      if (!isServerError(error, DIALOG_OPEN)) throw error;
    });
  }

  async function navigate(url: string, signal: AbortSignal): Promise<void> {
    const refused = (why: string) =>
      new Failure("DEVICE_REFUSED", `Cannot open ${url}: ${why}`, {
        hint: "Check that the address is right, and that the browser's machine can reach it.",
      });
    window.loadFailed = true;
    await window.inTurn(signal, async (send) => {
      if (await window.dialog(send)) await answerDialog(send, false);
      await window.followNewDocuments(send);
      await leave(send, "/url", { url }).catch((error) => {
        throw error instanceof ServerError ? refused(error.said) : error;
      });
    });
    window.url = await liveUrl(signal) || url;
    // WebKit reports no error: it shows one in a document with the blank address.
    if (isErrorPage(window.url) || (window.url === BLANK && url !== BLANK)) {
      throw refused("the browser shows an error page");
    }
    window.loadFailed = false;
  }

  async function terminate(signal: AbortSignal): Promise<void> {
    await window.read(signal, (top) => top.call("endSession"), () => "");
    await navigate(BLANK, signal);
  }

  const opened = (signal: AbortSignal) =>
    window.read(
      signal,
      async (top) => ({ httpStatus: await ask<number | null>(top, "httpStatus") ?? undefined }),
      () => ({ httpStatus: undefined }),
    );

  return {
    openUrl: async ({ url }, signal) =>
      await navigate(pageAddress(url).href, signal).then(() => opened(signal)),
    terminate: (_, signal) => terminate(signal),

    async launch({ app }, signal) {
      const { href } = pageAddress(app);
      if (await liveUrl(signal) !== href) await navigate(href, signal);
      return await opened(signal);
    },

    back: (_, signal) =>
      window.inTurn(signal, async (send) => {
        if (await window.dialog(send)) {
          return await answerDialog(send, false).then(() => "dialog:dismiss");
        }
        const script = "return window.navigation?.canGoBack || history.length > 1";
        const closes = window.openedByAnother &&
          !await send("POST", "/execute/sync", { script, args: [] });
        if (closes) return await send("DELETE", "/window").then(() => "tab:close");
        return await leave(send, "/back").then(() => "history:back");
      }),

    async clearData({ app }, signal) {
      const { origin } = pageAddress(app);
      const devTools = window.devTools(window.session.sender(signal));
      if (!devTools) {
        throw unsupported(
          "Cannot clear a site's data in this browser",
          "Run `mauto session end`: each new session has a fresh profile.",
        );
      }
      if (sameOrigin(await liveUrl(signal) || window.url, app)) await terminate(signal);
      await devTools("Storage.clearDataForOrigin", { origin, storageTypes: "all" });
    },
  } satisfies Partial<Changes>;
}

export function browserMethods(window: BrowserWindow): SessionMethods {
  const navigation = navigationMethods(window);

  /** WebKit shows a failed load in a blank document. After a link, only its address bar tells. */
  async function showsBlankError(send: Send, documentUrl: string): Promise<boolean> {
    if (documentUrl !== BLANK) return window.loadFailed = false;
    return window.loadFailed || await send("GET", "/url") !== BLANK;
  }

  return {
    keys: BROWSER_KEYS,
    instead: {
      twoFingers: "Two fingers would zoom the browser, not the app.",
      setDarkMode: "Use `--device chromium`, or ask for it in the capabilities.",
      setOrientation: "Use `--device chromium`, or ask for it in the capabilities.",
    },
    ...navigation,
    ...browserInput(window, navigation.back),

    readScreen: (_, signal) =>
      window.read(signal, async (top, send) => {
        const screen = await readPage(top);
        if (await showsBlankError(send, screen.app)) screen.partial = SHOWS_ERROR_PAGE;
        Object.assign(window, { size: screen.size, url: screen.app });
        window.picker.see(screen);
        return screen;
      }, (dialog) => dialogScreen(dialog, window.size)),

    cssMatches: ({ selector }, signal) =>
      window.read(signal, (top) => matchCss(top, selector), refuse("match CSS")),

    screenshot: (_, signal) =>
      window.read(signal, async (top, send) => {
        // WebKit would wait for the failed load to end.
        if (await showsBlankError(send, await ask<string>(top, "url"))) {
          throw new Failure("SCREEN_UNREADABLE", `Cannot take a screenshot: ${SHOWS_ERROR_PAGE}`);
        }
        await top.call("recoloured");
        return await window.session.screenshot(send);
      }, refuse("take a screenshot")),

    screenSize: (_, signal) =>
      window.read(signal, async (top) => sizeOf(await ask<Rect>(top, "view")), () => window.size),

    async nextChange({ timeoutMs }, signal) {
      const end = clock.now() + timeoutMs;
      for (let changed = false; !changed && clock.now() < end;) {
        const waitMs = Math.min(WAIT_SLICE_MS, end - clock.now());
        changed = await window.read(signal, (top) => ask(top, "changed", waitMs), () => true);
      }
    },

    foregroundApp: (_, signal) =>
      window.read(signal, (top) => ask<string>(top, "url"), () => window.url),
    darkMode: (_, signal) =>
      window.read(signal, (top) => ask(top, "darkMode"), refuse("read the colour scheme")),
    keyboardShown: () => Promise.resolve(false),
  };
}
