/** Everything that the Chromium driver can tell without changing the page. */
import { clock, serialQueue, sleep, untilAborted } from "../../core/clock.ts";
import type { Reads } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { type Point, type Rect, rectOf, type Size } from "../../core/geometry.ts";
import type { Download, Screen } from "../../core/screen.ts";
import { BLANK, sameOrigin } from "../web/address.ts";
import { blockedByDialog, dialogScreen } from "../web/dialog.ts";
import { Picker } from "../web/picker.ts";
import { ask, matchCss, pageScreen, readPage, sizeOf } from "../web/read_page.ts";
import { CommandError } from "./connection.ts";
import type { Link } from "./link.ts";
import { DialogOpened, type Tab } from "./tab.ts";

const ATTEMPTS = 8;
const RETRY_MS = 15;

/** A download that the server has refused begins too, and is cancelled within this time. */
const CANCEL_MS = 200;

/** For a page that stopped before its size was ever read. */
const UNKNOWN_SIZE = { width: 800, height: 600 };

const METRICS: Record<string, string> = {
  JSHeapUsedSize: "js_heap_used_bytes",
  JSHeapTotalSize: "js_heap_total_bytes",
  Nodes: "dom_nodes",
  Documents: "documents",
  JSEventListeners: "event_listeners",
  LayoutCount: "layouts",
  RecalcStyleCount: "style_recalculations",
};

/** A page that a dialog or a crash has stopped. */
type IfStopped<T> = (tab: Tab) => T;

function refuse(action: string): IfStopped<never> {
  return (tab) => {
    if (tab.dialog) throw blockedByDialog(action);
    throw new Failure("APP_CRASHED", `Cannot ${action}: the page crashed`, {
      hint: "Load the page again with `mauto open-url`.",
    });
  };
}

/** Runs a read in the current tab, and again if a navigation took the document from under it. */
export async function inPage<T>(
  link: Link,
  signal: AbortSignal,
  read: (tab: Tab) => Promise<T>,
  ifStopped: IfStopped<T>,
): Promise<T> {
  for (let attempt = 1;; attempt++) {
    try {
      const tab = await link.tab(signal);
      return tab.dialog || tab.crashed ? ifStopped(tab) : await read(tab);
    } catch (error) {
      if (!(error instanceof CommandError || error instanceof DialogOpened)) throw error;
      if (attempt === ATTEMPTS) {
        throw new Failure("SCREEN_UNREADABLE", `Cannot read the page. ${error.message}`);
      }
      await sleep(RETRY_MS * (attempt - 1), signal);
    }
  }
}

async function downloadsOf(tab: Tab, signal: AbortSignal): Promise<Download[]> {
  const waitMs = tab.downloadBeganAt + CANCEL_MS - clock.now();
  if (waitMs > 0) await sleep(waitMs, signal);
  return [...tab.downloads.values()];
}

export class PageReads {
  /** A stopped page cannot be asked for its size. */
  size: Size;
  readonly picker = new Picker();
  /** The reader in a page keeps the state of one walk, so walks take turns. */
  readonly #walks = serialQueue();
  /** Captures that overlap undo each other's emulation, and later touches then land elsewhere. */
  readonly #captures = serialQueue();
  #last?: Screen;

  constructor(readonly link: Link) {
    const { width, height } = link.state.pretence.display ?? UNKNOWN_SIZE;
    this.size = { width, height };
  }

  /** Whether the last read named this as the point at which to touch an element. */
  gave({ x, y }: Point): boolean {
    return this.#last?.nodes.some(({ hit }) => hit && "x" in hit && hit.x === x && hit.y === y) ??
      false;
  }

  async #screenOf(tab: Tab, signal: AbortSignal): Promise<Screen> {
    this.link.markRead();
    const readAt = clock.now();
    const screen = await readPage(tab.top(signal), tab.inputSentAt);
    signal.throwIfAborted();
    if (tab.dialog) throw new DialogOpened();
    this.size = screen.size;
    this.#last = screen;
    this.picker.see(screen);
    if (tab.downloads.size > 0) screen.downloads = await downloadsOf(tab, signal);
    if (readAt < tab.flingEndsAt) screen.mayBeFlinging = true;
    if (tab.navigating) screen.atRest = false;
    // A frame may send the page a message at any time.
    if (tab.hasHadFrames) screen.quietForMs = undefined;
    if (screen.quietForMs && !(screen.atRest && tab.requests.wasIdle(readAt))) {
      screen.quietForMs = 0;
    }
    screen.sequel ??= tab.requests.sequelAt(readAt, tab.inputSentAt);
    if (screen.app === BLANK && this.link.current?.awaitsPage(tab.targetId)) {
      Object.assign(screen, { atRest: false, partial: "the new tab is still loading" });
    }
    if (screen.app === BLANK && this.link.pageLost) screen.partial = "the browser was restarted";
    return screen;
  }

  #stoppedScreen({ dialog, url }: Tab): Screen {
    this.link.markRead();
    const { size } = this;
    if (dialog) return dialogScreen(dialog, size);
    const bounds = rectOf(0, 0, size.width, size.height);
    const facts = { size, url, window: "crashed", partial: "the page crashed" };
    return pageScreen({ type: "html", role: "group", bounds }, facts);
  }

  methods() {
    const { link } = this;
    const { history, pretence } = link.state;
    const asked = <T>(method: string, signal: AbortSignal, ifStopped: IfStopped<T>) =>
      inPage(link, signal, (tab) => ask<T>(tab.top(signal), method), ifStopped);

    return {
      readScreen: (_, signal) =>
        this.#walks(signal, () =>
          inPage(
            link,
            signal,
            (tab) => this.#screenOf(tab, signal),
            (tab) => this.#stoppedScreen(tab),
          )),

      cssMatches: ({ selector }, signal) =>
        this.#walks(
          signal,
          () =>
            inPage(link, signal, (tab) => matchCss(tab.top(signal), selector), refuse("match CSS")),
        ),

      screenshot: (_, signal) =>
        this.#captures(signal, () =>
          inPage(link, signal, async (tab) => {
            await tab.top(signal).call("recoloured");
            const params = { format: "png", optimizeForSpeed: true };
            const { data } = await tab.send<{ data: string }>(
              "Page.captureScreenshot",
              params,
              signal,
            );
            return Uint8Array.fromBase64(data);
          }, refuse("take a screenshot"))),

      screenSize: async (_, signal) => {
        const view = await asked<Rect | undefined>("view", signal, () => undefined);
        return this.size = view ? sizeOf(view) : this.size;
      },

      nextChange: ({ timeoutMs }, signal) => link.nextChange(timeoutMs, signal),
      foregroundApp: (_, signal) => asked("url", signal, (tab) => tab.url),
      keyboardShown: () => Promise.resolve(false),
      darkMode: (_, signal) => asked("darkMode", signal, refuse("read the colour scheme")),
      airplaneMode: (_, signal) => asked("offline", signal, () => pretence.offline ?? false),
      logs: ({ lines }) => Promise.resolve(lines > 0 ? history.lines.slice(-lines) : []),
      appErrors: ({ since }) => Promise.resolve(history.errors.since(since)),
      crashes: ({ app }) =>
        Promise.resolve(history.crashes.filter((crash) => !app || sameOrigin(crash.app, app))),

      performance: (_, signal) =>
        inPage(link, signal, async (tab) => {
          await tab.send("Performance.enable", {}, signal);
          const { metrics } = await tab.send<{ metrics: { name: string; value: number }[] }>(
            "Performance.getMetrics",
            {},
            signal,
          );
          const known = metrics.filter(({ name }) => name in METRICS);
          return Object.fromEntries(known.map(({ name, value }) => [METRICS[name], value]));
        }, refuse("measure the page")),

      properties: async (_, signal) => {
        const { connection } = await link.browser(signal);
        const version = connection.send<{ product: string }>("Browser.getVersion");
        const [model, osVersion = ""] = (await untilAborted(version, signal)).product.split("/");
        return { model, osVersion, viewport: link.state.pretence.display };
      },
    } satisfies Partial<Reads>;
  }
}
