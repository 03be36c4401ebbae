/** A WebDriver browser's current tab and frame, which are state of the session. */
import { serialQueue } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import type { Size } from "../../core/geometry.ts";
import { revealClosedRoots, type SendCommand } from "../web/closed_roots.ts";
import type { Dialog } from "../web/dialog.ts";
import { Picker } from "../web/picker.ts";
import type { PageFrame } from "../web/read_page.ts";
import { callReader, followWork, installReader, READER } from "../web/script.ts";
import { isServerError, ServerError } from "./server.ts";
import { pathOf, type Send, type Session, type WebElement } from "./session.ts";

const ATTEMPTS = 5;
/** What a navigation, or a tab that closes, does to a script that is running. */
const PASSING = [
  "javascript error",
  "no such window",
  "no such frame",
  "script timeout",
  "stale element reference",
  "aborted by navigation",
  "no such execution context",
  "timeout",
];
const DEVTOOLS_VENDORS = { "goog:chromeOptions": "goog", "ms:edgeOptions": "ms" };

/** How a cloud answers that does not pass DevTools commands on. */
const NO_DEVTOOLS = ["unknown command", "unknown method"];

export const DIALOG_OPEN = "unexpected alert open";

export function execute<T>(send: Send, script: string, ...args: unknown[]): Promise<T> {
  return send<T>("POST", "/execute/sync", { script, args });
}

/** A second follower would replace the first, whose `fetch` the page may have kept. */
function followWorkOnce(): string {
  const mark = `window[Symbol.for("mauto.followed")]`;
  return `if (!${mark}) { ${mark} = true; ${followWork()} }`;
}

/** Firefox hands out a closed root. Where a driver does not, the reader reports it as unread. */
async function revealByProtocol(send: Send): Promise<boolean> {
  const hosts = await execute<WebElement[] | null>(send, `return ${READER}.findSealedHosts()`) ??
    [];
  for (const host of hosts) {
    const root = await send("GET", `${pathOf(host)}/shadow`).catch((error) => {
      if (!(error instanceof ServerError)) throw error;
    });
    if (root) await execute(send, `${READER}.adopt(arguments[0])`, root);
  }
  return hosts.length > 0;
}

export class BrowserWindow {
  /** A page behind a dialog cannot be asked for these. */
  size: Size = { width: 800, height: 600 };
  url = "";
  /** The last address that was asked for did not load. */
  loadFailed = false;
  readonly picker = new Picker();
  /** The tab being driven comes last, after those from which it was opened. */
  #trail: string[] = [];
  #seen = new Set<string>();
  /** The tabs whose new documents are followed from their start. */
  readonly #followed = new Set<string | undefined>();
  #inFrame = false;
  readonly #turns = serialQueue();

  constructor(readonly session: Session, viewport?: Size) {
    session.prepare = async (send) => {
      this.#trail = [await send<string>("GET", "/window")];
      this.#seen = new Set(await send<string[]>("GET", "/window/handles"));
      this.#inFrame = false;
      if (viewport) await resize(send, viewport);
    };
  }

  get openedByAnother(): boolean {
    return this.#trail.length > 1;
  }

  /** Runs `work` with the session to itself, in the top document of the newest tab. */
  inTurn<T>(signal: AbortSignal, work: (send: Send) => Promise<T>): Promise<T> {
    return this.#turns(signal, async () => {
      const send = this.session.sender(signal);
      await this.#followTabs(send);
      return await work(send);
    });
  }

  /** A read, tried again if a navigation took the document from under it. */
  async read<T>(
    signal: AbortSignal,
    read: (top: PageFrame, send: Send) => Promise<T>,
    ifDialog: (dialog: Dialog) => T,
  ): Promise<T> {
    for (let attempt = 1;; attempt++) {
      try {
        return await this.inTurn(signal, async (send) => {
          const dialog = await this.dialog(send);
          return dialog ? ifDialog(dialog) : await read(this.top(send), send);
        });
      } catch (error) {
        if (!isServerError(error, DIALOG_OPEN, ...PASSING)) throw error;
        if (attempt === ATTEMPTS) {
          throw new Failure("SCREEN_UNREADABLE", `Cannot read the page: ${error.said}`);
        }
      }
    }
  }

  /** The protocol does not tell an alert from a confirmation or a prompt. */
  async dialog(send: Send): Promise<Dialog | undefined> {
    try {
      const message = String(await send("GET", "/alert/text") ?? "");
      return { type: "confirm", message, url: this.url, answer: "" };
    } catch (error) {
      if (!isServerError(error, "no such alert")) throw error;
    }
  }

  /** DevTools commands, which the drivers of Chrome and Edge pass on. */
  devTools(send: Send): SendCommand | undefined {
    const [, vendor] = Object.entries(DEVTOOLS_VENDORS)
      .find(([capability]) => capability in this.session.granted) ?? [];
    if (vendor) return (cmd, params) => send("POST", `/${vendor}/cdp/execute`, { cmd, params });
  }

  /** Call it before a load. A library may keep `fetch` as it loads, before any read can wrap that. */
  async followNewDocuments(send: Send): Promise<void> {
    const tab = this.#trail.at(-1);
    if (this.#followed.has(tab)) return;
    const script = { source: followWorkOnce() };
    await this.devTools(send)?.("Page.addScriptToEvaluateOnNewDocument", script).catch((error) => {
      if (!isServerError(error, ...NO_DEVTOOLS)) throw error;
    });
    this.#followed.add(tab);
  }

  top(send: Send): PageFrame {
    return this.#frame(send, this.devTools(send));
  }

  #frame(send: Send, devTools?: SendCommand): PageFrame {
    return {
      async call(method, ...args) {
        const call = `return ${READER} ? ${callReader(method, args)} : false`;
        const first = await execute(send, call);
        const json = first === false
          ? await execute(send, installReader() + followWorkOnce() + call)
          : first;
        if (typeof json === "string") return json;
        throw new ServerError("DEVICE_REFUSED", DIALOG_OPEN, "a script was interrupted");
      },

      async revealClosedRoots() {
        try {
          if (devTools) return await revealClosedRoots(devTools);
        } catch (error) {
          if (!isServerError(error, ...NO_DEVTOOLS)) throw error;
        }
        return await revealByProtocol(send);
      },

      inFrame: async (index, work) => {
        const [id, focused] = await execute<[unknown, number] | null>(
          send,
          `return [${READER}.frameId(${index}), ${READER}.focusedFrame()]`,
        ) ?? [{}, -1];
        this.#inFrame = true;
        await send("POST", "/frame", { id });
        try {
          return await work(this.#frame(send));
        } finally {
          await send("POST", "/frame/parent");
          // WebKit's driver moves the focus to each frame that it switches to.
          if (focused >= 0) await execute(send, `${READER}.focusFrame(${focused})`);
        }
      },
    };
  }

  async #followTabs(send: Send): Promise<void> {
    const handles = await send<string[]>("GET", "/window/handles");
    const current = this.#trail.at(-1);
    const opened = handles.filter((handle) => !this.#seen.has(handle));
    const trail = [...this.#trail.filter((handle) => handles.includes(handle)), ...opened];
    const handle = trail.at(-1) ?? handles[0];
    if (handle !== current) await send("POST", "/window", { handle });
    else if (this.#inFrame) {
      await send("POST", "/frame", { id: null }).catch((error) => {
        if (!isServerError(error, DIALOG_OPEN)) throw error;
      });
    }
    this.#trail = trail.length > 0 ? trail : [handle];
    this.#seen = new Set(handles);
    this.#inFrame = false;
  }
}

/** The protocol sizes the window, whose own bars come off the page. */
async function resize(send: Send, viewport: Size): Promise<void> {
  const bars = await execute<Size>(
    send,
    "return {width: outerWidth - innerWidth, height: outerHeight - innerHeight}",
  );
  const size = { width: viewport.width + bars.width, height: viewport.height + bars.height };
  await send("POST", "/window/rect", size);
}
