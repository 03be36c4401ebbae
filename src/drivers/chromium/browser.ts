/** One link to a browser, and which of its tabs is being driven. */
import { clock, sleep, untilAborted, withDeadline } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { BLANK } from "../web/address.ts";
import type { AppOrigins } from "./app_origins.ts";
import { CommandError, type Connection } from "./connection.ts";
import { commandsFor, isLaunched, type Pretence } from "./emulation.ts";
import type { PageHistory } from "./history.ts";
import { Tab } from "./tab.ts";

/** A page announces a window shortly before the browser has it, or blocks it. */
const NEW_WINDOW_MS = 1000;
const FIRST_PAGE_MS = 10_000;
const ATTACH_MS = 20_000;

interface TargetInfo {
  targetId: string;
  type: string;
  subtype?: string;
  url: string;
  openerId?: string;
}

/** What outlives a link, so that the next one carries on from it. */
export interface BrowserState {
  pretence: Pretence;
  history: PageHistory;
  origins: AppOrigins;
  /** By origin, the web permissions that were set. */
  permissions: Map<string, Set<string>>;
  /** The tab being driven comes last, after those from which it was opened. */
  trail: string[];
  changed(): void;
  /** Called when a tab of the user's is driven from now on, because the last one has closed. */
  adopted?(targetId: string): void;
}

function isPage({ type, subtype, url }: TargetInfo): boolean {
  return type === "page" && !subtype && !/^(devtools|chrome-extension):/.test(url);
}

export class Browser {
  readonly #pages = new Map<string, TargetInfo>();
  readonly #tabs = new Map<string, Promise<Tab>>();
  #announced?: { url: string; at: number };
  /** A new tab is blank until its first page arrives. */
  #awaited?: { targetId: string; until: number };
  #pagesChanged = Promise.withResolvers<void>();

  constructor(readonly connection: Connection, readonly state: BrowserState) {
    state.history.listenTo(connection);
    state.origins.listenTo(connection);
    connection.on<{ targetInfo: TargetInfo }>("Target.targetCreated", ({ targetInfo }) => {
      this.#notePage(targetInfo);
    });
    connection.on<{ targetInfo: TargetInfo }>("Target.targetInfoChanged", ({ targetInfo }) => {
      this.#notePage(targetInfo);
    });
    connection.on<{ targetId: string }>("Target.targetDestroyed", ({ targetId }) => {
      this.#dropPage(targetId);
    });
    connection.on<{ targetId: string }>("Target.detachedFromTarget", ({ targetId }) => {
      this.#dropPage(targetId);
    });
    connection.on("close", () => this.#wake());
  }

  async discover(signal: AbortSignal): Promise<void> {
    const [, { targetInfos }] = await untilAborted(
      Promise.all([
        this.connection.send("Target.setDiscoverTargets", { discover: true }),
        this.connection.send<{ targetInfos: TargetInfo[] }>("Target.getTargets"),
      ]),
      signal,
    );
    const { trail } = this.state;
    trail.splice(0, trail.length, ...trail.filter((id) => this.#pages.has(id)));
    const pages = targetInfos.filter(isPage);
    const first = pages.find(({ url }) => !/^(about|chrome):/.test(url)) ?? pages[0];
    if (trail.length === 0 && first) trail.push(first.targetId);
  }

  /** Whether this tab was opened for a page that has not arrived yet. */
  awaitsPage(targetId: string): boolean {
    return this.#awaited?.targetId === targetId && clock.now() < this.#awaited.until;
  }

  async tab(signal: AbortSignal): Promise<Tab> {
    const announcedAt = this.#announced?.at ?? -Infinity;
    await this.#until(() => !this.#announced, announcedAt + NEW_WINDOW_MS, signal);
    this.#announced = undefined;
    await this.#until(() => this.#pages.size > 0, clock.now() + FIRST_PAGE_MS, signal);
    const { trail } = this.state;
    const newest = trail.length === 0 && [...this.#pages.keys()].at(-1);
    if (newest) {
      trail.push(newest);
      this.state.adopted?.(newest);
    }
    const targetId = trail.at(-1);
    if (!targetId) {
      throw new Failure("DEVICE_OFFLINE", "Cannot reach a page: the browser has no window open", {
        hint: "Open a window in it, or run `mauto session end` to start afresh.",
        unsent: true,
      });
    }
    return await untilAborted(this.#attached(targetId), signal);
  }

  /** The tabs attached so far. */
  async tabs(): Promise<Tab[]> {
    const results = await Promise.allSettled(this.#tabs.values());
    return results.flatMap((result) => result.status === "fulfilled" ? [result.value] : []);
  }

  async closeTab(targetId: string, signal: AbortSignal): Promise<void> {
    await untilAborted(this.connection.send("Target.closeTarget", { targetId }), signal);
    this.#dropPage(targetId);
  }

  async #until(holds: () => boolean, deadline: number, signal: AbortSignal): Promise<void> {
    while (!holds() && this.connection.open && clock.now() < deadline) {
      const woken = new AbortController();
      const late = sleep(deadline - clock.now(), AbortSignal.any([signal, woken.signal]));
      await Promise.race([this.#pagesChanged.promise, late]).finally(() => woken.abort());
    }
  }

  #wake(): void {
    this.#pagesChanged.resolve();
    this.#pagesChanged = Promise.withResolvers();
    this.state.changed();
  }

  #notePage(page: TargetInfo): void {
    if (!isPage(page)) return;
    const isNew = !this.#pages.has(page.targetId);
    this.#pages.set(page.targetId, page);
    if (!isNew) return;
    const { trail } = this.state;
    const ours = page.openerId && this.#tabs.has(page.openerId) && page.openerId === trail.at(-1);
    if (ours || this.#announced) {
      trail.push(page.targetId);
      if (this.#announced && this.#announced.url !== BLANK) {
        this.#awaited = { targetId: page.targetId, until: clock.now() + FIRST_PAGE_MS };
      }
      this.#announced = undefined;
      // At once, so as to hear of a dialog that the new page opens. `tab` reports a failure.
      this.#attached(page.targetId).catch(() => {});
    }
    this.#wake();
  }

  #dropPage(targetId: string): void {
    if (!this.#pages.delete(targetId)) return;
    this.#tabs.get(targetId)?.then((tab) => tab.dispose(), () => {});
    this.#tabs.delete(targetId);
    const { trail } = this.state;
    if (trail.includes(targetId)) trail.splice(trail.indexOf(targetId), 1);
    this.#wake();
  }

  #attached(targetId: string): Promise<Tab> {
    const late = () =>
      new Failure("DEVICE_TIMEOUT", "Cannot attach to the page: it is not answering", {
        hint: "Close any dialog that is open in it, or reload it.",
        unsent: true,
      });
    const tab = this.#tabs.get(targetId) ??
      withDeadline(ATTACH_MS, late, (signal) => this.#attach(targetId, signal)).catch((error) => {
        this.#tabs.delete(targetId);
        if (error instanceof CommandError && /No target/.test(error.reason)) {
          this.#dropPage(targetId);
        }
        throw error;
      });
    this.#tabs.set(targetId, tab);
    return tab;
  }

  async #attach(targetId: string, signal: AbortSignal): Promise<Tab> {
    const { connection, state } = this;
    const { sessionId } = await connection.send<{ sessionId: string }>("Target.attachToTarget", {
      targetId,
      flatten: true,
    });
    const tab = new Tab(connection, targetId, sessionId, this.#pages.get(targetId)?.url ?? "", {
      changed: state.changed,
      crashed: (url) => state.history.noteCrash(url),
      opensWindow: (url) => this.#announced = { url, at: clock.now() },
    });
    // A browser that we launch opens with one blank page.
    tab.isLeftBlank = isLaunched(state.pretence) && this.#pages.size === 1 && tab.url === BLANK;
    await tab.prepare(commandsFor(state.pretence), signal).catch((error) => {
      tab.dispose();
      throw error;
    });
    return tab;
  }
}
