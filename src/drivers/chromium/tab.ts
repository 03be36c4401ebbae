/** One page of a browser, and what its events say about it. */
import { clock, untilAborted } from "../../core/clock.ts";
import type { Download } from "../../core/screen.ts";
import type { Dialog } from "../web/dialog.ts";
import type { PageFrame } from "../web/read_page.ts";
import { followWork } from "../web/script.ts";
import { REQUEST_FAILED } from "./app_errors.ts";
import type { Connection, Params } from "./connection.ts";
import type { Command } from "./emulation.ts";
import { Frames, type SendTo, WORLD } from "./frames.ts";
import { REPORT_REQUESTS, RequestsInFlight } from "./requests_in_flight.ts";

/** The page cannot answer while a dialog is open, and what was asked of it has to wait. */
export class DialogOpened extends Error {}

export interface TabEvents {
  changed(): void;
  crashed(url: string): void;
  opensWindow(url: string): void;
}

const SESSION_SETUP: Command[] = [
  ["Page.enable", {}],
  ["Runtime.enable", {}],
  ["Log.enable", {}],
  REPORT_REQUESTS,
  ["Runtime.addBinding", { name: "mautoChanged", executionContextName: WORLD }],
  ["Runtime.addBinding", { name: REQUEST_FAILED }],
  ["Page.addScriptToEvaluateOnNewDocument", { source: followWork(), runImmediately: true }],
  ["Target.setAutoAttach", {
    autoAttach: true,
    waitForDebuggerOnStart: false,
    flatten: true,
    filter: [{ type: "iframe" }],
  }],
];

export class Tab {
  dialog?: Dialog;
  crashed = false;
  navigating = false;
  /** While we leave the page ourselves, its "are you sure" is answered with yes. */
  leaving = false;
  /** It shows a blank page of our making, in which no script runs. */
  isLeftBlank = false;
  /** A `hover` has put the mouse on the page. */
  isHovered = false;
  /** Also true of frames that the page cannot list, as in a shadow root. */
  hasHadFrames = false;
  /** By id. */
  readonly downloads = new Map<string, Download>();
  downloadBeganAt = -Infinity;
  /** Until then a tap may only stop a fling, on the clock of `clock.now()`. */
  flingEndsAt = -Infinity;
  /** When the last touch or key was sent, in ms since 1970. */
  inputSentAt = 0;
  readonly requests: RequestsInFlight;
  readonly #frames = new Frames();
  readonly #sessions: Set<string>;
  readonly #unlisten: (() => void)[] = [];
  readonly #interrupts = new Set<(error: DialogOpened) => void>();

  constructor(
    readonly connection: Connection,
    readonly targetId: string,
    readonly sessionId: string,
    public url: string,
    readonly events: TabEvents,
  ) {
    this.#sessions = new Set([sessionId]);
    this.requests = new RequestsInFlight(targetId, (event, react) => this.#listen(event, react));
    this.#followFrames();
    this.#followNavigation();
    this.#followDownloads();
    this.#followDialogs();
  }

  async prepare(pretence: Command[], signal: AbortSignal): Promise<void> {
    // A window in the background then draws frames and keeps its focused field.
    const focus: Command = ["Emulation.setFocusEmulationEnabled", { enabled: true }];
    await this.sendAll([...SESSION_SETUP, ...pretence, focus], signal).catch((error) => {
      if (!(error instanceof DialogOpened) && !this.crashed) throw error;
    });
  }

  /** Rejects with `DialogOpened` as soon as one is in the way. */
  send<T = void>(method: string, params: Params, signal: AbortSignal): Promise<T> {
    return this.#sender(signal)<T>(this.sessionId, method, params);
  }

  /** In order, without waiting for each. */
  async sendAll(commands: Command[], signal: AbortSignal): Promise<void> {
    await Promise.all(commands.map(([method, params]) => this.send(method, params, signal)));
  }

  /**
   * Switches on, in every frame's process, something that the browser would show by itself, and has
   * it reported to `react` until the result is disposed of.
   */
  async intercept<T>(
    method: string,
    event: string,
    react: (params: T, sessionId: string) => void,
    signal: AbortSignal,
  ): Promise<Disposable> {
    const set = (enabled: boolean) =>
      Promise.allSettled(
        [...this.#sessions].map((id) => this.connection.send(method, { enabled }, id)),
      );
    await untilAborted(set(true), signal);
    const stop = this.connection.on<T>(event, (params, id = "") => {
      if (this.#sessions.has(id)) react(params, id);
    });
    return {
      [Symbol.dispose]() {
        stop();
        set(false);
      },
    };
  }

  top(signal: AbortSignal): PageFrame {
    return this.#frames.frame(this.targetId, this.sessionId, this.#sender(signal));
  }

  tellFrames(method: string, ...args: unknown[]): void {
    const send: SendTo = (sessionId, name, params) => this.connection.send(name, params, sessionId);
    this.#frames.broadcast(send, method, ...args);
  }

  async answerDialog(accept: boolean, signal: AbortSignal): Promise<void> {
    const { dialog } = this;
    const params = { accept, promptText: dialog?.answer };
    const sent = this.connection.send("Page.handleJavaScriptDialog", params, this.sessionId);
    await untilAborted(sent, signal);
    if (this.dialog === dialog) this.dialog = undefined;
  }

  dispose(): void {
    for (const stop of this.#unlisten) stop();
  }

  #sender(signal: AbortSignal): SendTo {
    return async <T>(sessionId: string, method: string, params: Params) => {
      signal.throwIfAborted();
      if (this.dialog) throw new DialogOpened();
      const { promise, resolve, reject } = Promise.withResolvers<T>();
      this.#interrupts.add(reject);
      this.connection.send<T>(method, params, sessionId).then(resolve, reject);
      return await untilAborted(promise, signal).finally(() => this.#interrupts.delete(reject));
    };
  }

  #listen<T>(event: string, react: (params: T, sessionId: string) => void): void {
    this.#unlisten.push(this.connection.on<T>(event, (params, sessionId = "") => {
      if (this.#sessions.has(sessionId)) react(params, sessionId);
    }));
  }

  /** Each of these events may change the screen. */
  #on<T>(event: string, react: (params: T, sessionId: string) => void): void {
    this.#listen<T>(event, (params, sessionId) => {
      react(params, sessionId);
      this.events.changed();
    });
  }

  #followFrames(): void {
    this.#on("Runtime.bindingCalled", () => {});
    this.#on("Runtime.executionContextsCleared", (_, session) => this.#frames.forget(session));
    this.#on<{ executionContextId: number }>(
      "Runtime.executionContextDestroyed",
      ({ executionContextId }, session) => this.#frames.forget(session, executionContextId),
    );
    this.#on<{ sessionId: string; targetInfo: { targetId: string } }>(
      "Target.attachedToTarget",
      ({ sessionId, targetInfo }) => {
        this.#sessions.add(sessionId);
        this.#frames.sessions.set(targetInfo.targetId, sessionId);
        for (const [method, params] of SESSION_SETUP) {
          // A frame that is gone again shows as unreadable, if it shows at all.
          this.connection.send(method, params, sessionId).catch(() => {});
        }
      },
    );
    this.#on<{ sessionId: string; targetId: string }>("Target.detachedFromTarget", (gone) => {
      this.#sessions.delete(gone.sessionId);
      this.#frames.forget(gone.sessionId);
      const { sessions } = this.#frames;
      if (sessions.get(gone.targetId) === gone.sessionId) sessions.delete(gone.targetId);
    });
    this.#on("Inspector.targetCrashed", (_, session) => {
      this.#frames.forget(session);
      this.connection.abandon(session, "the page crashed");
      if (session !== this.sessionId) return;
      Object.assign(this, { crashed: true, dialog: undefined, isLeftBlank: false });
      this.events.crashed(this.url);
    });
    this.#on("Inspector.targetReloadedAfterCrash", (_, session) => {
      if (session === this.sessionId) this.crashed = false;
    });
  }

  #followNavigation(): void {
    const setNavigating = (on: boolean) => ({ frameId }: { frameId: string }) => {
      if (frameId !== this.targetId) return;
      this.navigating = on;
      if (on) this.isLeftBlank = false;
    };
    this.#on("Page.frameStartedLoading", setNavigating(true));
    this.#on("Page.frameStoppedLoading", setNavigating(false));
    this.#on<{ frame: { id: string; url: string } }>("Page.frameNavigated", ({ frame }) => {
      if (frame.id !== this.targetId) return;
      this.url = frame.url;
      this.hasHadFrames = false;
    });
    this.#listen("Page.frameAttached", () => this.hasHadFrames = true);
    this.#on<{ url: string }>("Page.windowOpen", ({ url }) => this.events.opensWindow(url));
  }

  #followDownloads(): void {
    this.#on<{ guid: string; suggestedFilename: string }>("Page.downloadWillBegin", (it) => {
      this.downloads.set(it.guid, { name: it.suggestedFilename, hasFailed: false });
      this.downloadBeganAt = clock.now();
    });
    this.#on<{ guid: string; state: string }>("Page.downloadProgress", ({ guid, state }) => {
      const download = this.downloads.get(guid);
      if (download && state === "canceled") {
        this.downloads.set(guid, { ...download, hasFailed: true });
      }
    });
  }

  #followDialogs(): void {
    this.#on<Dialog & { defaultPrompt?: string }>("Page.javascriptDialogOpening", (opening) => {
      const { type, message, url, defaultPrompt = "" } = opening;
      if (type === "beforeunload" && this.leaving) {
        this.connection.send("Page.handleJavaScriptDialog", { accept: true }, this.sessionId)
          .catch(() => {});
        return;
      }
      this.dialog = { type, message, url, answer: defaultPrompt };
      for (const interrupt of this.#interrupts) interrupt(new DialogOpened());
    });
    this.#on("Page.javascriptDialogClosed", () => this.dialog = undefined);
  }
}
