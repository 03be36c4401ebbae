/** Keeps a browser within reach: connects on demand, and again after the link was lost. */
import { untilAborted } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { AppOrigins } from "./app_origins.ts";
import { Browser, type BrowserState } from "./browser.ts";
import { Connection } from "./connection.ts";
import type { Pretence } from "./emulation.ts";
import { PageHistory } from "./history.ts";
import type { Tab } from "./tab.ts";

export interface Source {
  /** Starts or finds the browser. */
  reach(signal: AbortSignal): Promise<{ endpoint: string; stop?(): Promise<void> }>;
  /** What the user is told when it had to be reached anew. */
  regained: string;
}

export class Link {
  readonly state: BrowserState;
  readonly notices: string[] = [];
  /** A browser that had to be started anew has lost its page, until one is opened. */
  pageLost = false;
  /** How often the link has closed. */
  timesLost = 0;
  /** Called, and waited for, when the browser has been reached anew. */
  onRegained?: (browser: Browser, signal: AbortSignal) => Promise<void>;
  readonly #source: Source;
  readonly #closed = new AbortController();
  #browser?: Browser;
  #connecting?: Promise<Browser>;
  #stop?: () => Promise<void>;
  #changed = true;
  readonly #waiting = new Set<() => void>();

  constructor(source: Source, pretence: Pretence) {
    this.#source = source;
    const changed = () => {
      this.#changed = true;
      for (const wake of this.#waiting) wake();
    };
    this.state = {
      pretence,
      history: new PageHistory(),
      origins: new AppOrigins(),
      permissions: new Map(),
      trail: [],
      changed,
    };
  }

  /** The browser, if the link stands. Never connects. */
  get current(): Browser | undefined {
    return this.#browser?.connection.open ? this.#browser : undefined;
  }

  async browser(signal: AbortSignal): Promise<Browser> {
    if (this.current) return this.current;
    this.#connecting ??= this.#connect(this.#closed.signal)
      .finally(() => this.#connecting = undefined);
    return await untilAborted(this.#connecting, signal);
  }

  async tab(signal: AbortSignal): Promise<Tab> {
    return await (await this.browser(signal)).tab(signal);
  }

  /** A read begins: what changes from now on wakes `nextChange`. */
  markRead(): void {
    this.#changed = false;
  }

  async nextChange(timeoutMs: number, signal: AbortSignal): Promise<void> {
    if (this.#changed) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, timeoutMs);
    this.#waiting.add(resolve);
    await untilAborted(promise, signal).finally(() => {
      clearTimeout(timer);
      this.#waiting.delete(resolve);
    });
  }

  async close(): Promise<void> {
    this.#closed.abort(new Failure("DEVICE_OFFLINE", "The browser was closed", { unsent: true }));
    await this.#connecting?.catch(() => {});
    this.#browser?.connection.close();
    await this.#stop?.();
  }

  async #connect(signal: AbortSignal): Promise<Browser> {
    signal.throwIfAborted();
    await this.#stop?.();
    const { endpoint, stop } = await this.#source.reach(signal);
    this.#stop = stop;
    const browser = new Browser(await Connection.to(endpoint, signal), this.state);
    await browser.discover(signal).catch((error) => {
      browser.connection.close();
      throw error;
    });
    browser.connection.on("close", () => this.timesLost++);
    if (this.#browser) {
      this.notices.push(this.#source.regained);
      this.pageLost = true;
      await this.onRegained?.(browser, signal);
    }
    return this.#browser = browser;
  }
}
