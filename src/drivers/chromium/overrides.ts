/**
 * The clock, zone, locale, font size and offline state of the driven pages, with their frames and
 * workers. These must hold before a new one runs its first line, so each is kept waiting until it has
 * them. That is done over a link of its own, which exists only while something is overridden.
 */
import { untilAborted } from "../../core/clock.ts";
import type { Emulated } from "../../core/emulation.ts";
import { sameOrigin } from "../web/address.ts";
import { shiftClock } from "../web/script.ts";
import type { Browser } from "./browser.ts";
import { Connection, type Params } from "./connection.ts";
import { isLaunched, offlineCommand } from "./emulation.ts";
import type { Link } from "./link.ts";
import { REPORT_REQUESTS } from "./requests_in_flight.ts";

export type Overridden = Partial<
  Pick<Emulated, "clock" | "timezone" | "locale" | "fontScale" | "offline">
>;
type Name = keyof Overridden;

interface Target {
  type: string;
  /** The script that shifts the clock of its later documents. */
  clockScript?: Promise<{ identifier: string } | void>;
}

interface Attached {
  sessionId: string;
  waitingForDebugger: boolean;
  targetInfo: { targetId: string; type: string; url: string; openerId?: string };
}

export const FONT_SIZES = { standard: 16, fixed: 13 };
const SHARED = ["page", "shared_worker", "service_worker"];
const NESTED = ["iframe", "worker"];
/** A worker that sleeps, or a page with a dialog open, answers only when it runs again. */
const ANSWER_MS = 1000;

function autoAttach(types: string[]): Params {
  const filter = types.map((type) => ({ type }));
  return { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter };
}

export class Overrides {
  readonly values: Overridden = {};
  #connection?: Connection;
  /** By session. */
  readonly #targets = new Map<string, Target>();
  #pending: Promise<unknown>[] = [];

  constructor(readonly link: Link) {
    link.onRegained = (browser, signal) => this.#connect(browser, signal);
  }

  /** Undefined takes the override away. */
  async set<N extends Name>(name: N, value: Overridden[N], signal: AbortSignal): Promise<void> {
    this.values[name] = value;
    for (const session of this.#targets.keys()) this.#apply(session, name);
    await this.#connect(await this.link.browser(signal), signal);
    await this.#answered(signal);
    if (this.#isEmpty) this.close();
  }

  async #connect(browser: Browser, signal: AbortSignal): Promise<void> {
    if (this.#connection?.open || this.#isEmpty) return;
    await browser.tab(signal);
    const connection = this.#connection = await Connection.to(browser.connection.url, signal);
    this.#targets.clear();
    connection.on<Attached>("Target.attachedToTarget", (it, parent) => {
      this.#pending.push(this.#greet(it, parent));
    });
    connection.on<Attached>("Target.detachedFromTarget", ({ sessionId }) => {
      this.#targets.delete(sessionId);
    });
    await untilAborted(connection.send("Target.setAutoAttach", autoAttach(SHARED)), signal);
    await this.#answered(signal);
  }

  get #isEmpty(): boolean {
    return Object.values(this.values).every((value) => value === undefined);
  }

  close(): void {
    this.#connection?.close();
    this.#targets.clear();
  }

  /** The other tabs of a user's own browser keep their time. */
  async #isDriven({ targetInfo: { type, targetId, openerId = "", url } }: Attached) {
    const { trail, pretence } = this.link.state;
    if (isLaunched(pretence)) return true;
    if (type === "page") return trail.includes(targetId) || trail.includes(openerId);
    const tabs = await this.link.current?.tabs() ?? [];
    return tabs.some((tab) => sameOrigin(tab.url, url));
  }

  async #greet(attached: Attached, parent: string | undefined): Promise<void> {
    const { sessionId, targetInfo: { type } } = attached;
    if (parent || await this.#isDriven(attached)) {
      this.#targets.set(sessionId, { type });
      this.#send(sessionId, "Target.setAutoAttach", autoAttach(NESTED));
      for (const [name, value] of Object.entries(this.values)) {
        if (value !== undefined) this.#apply(sessionId, name as Name);
      }
    }
    if (attached.waitingForDebugger) this.#send(sessionId, "Runtime.runIfWaitingForDebugger");
  }

  #apply(session: string, name: Name): void {
    const { clock = 0, timezone = "", locale = "", fontScale = 1, offline = false } = this.values;
    const target = this.#targets.get(session)!;
    const send = <T>(method: string, params: Params = {}) => this.#send<T>(session, method, params);
    if (name === "offline") {
      // The condition holds only for the requests that the target reports.
      send(...REPORT_REQUESTS);
      send(...offlineCommand(offline));
    } else if (target.type.endsWith("worker")) {
      // A worker has the zone and the locale of its process.
      if (name === "clock") send("Runtime.evaluate", { expression: shiftClock(clock) });
    } else if (name === "clock") {
      const [source, earlier] = [shiftClock(clock), target.clockScript];
      send("Page.enable");
      const script = { source, runImmediately: true };
      target.clockScript = send("Page.addScriptToEvaluateOnNewDocument", script);
      this.#pending.push(
        Promise.resolve(earlier).then((it) =>
          it && send("Page.removeScriptToEvaluateOnNewDocument", it)
        ),
      );
    } else if (name === "timezone") {
      send("Emulation.setTimezoneOverride", { timezoneId: timezone });
    } else if (name === "locale") {
      send("Emulation.setLocaleOverride", { locale });
      send("Emulation.setUserAgentOverride", {
        userAgent: "",
        acceptLanguage: locale || undefined,
      });
    } else {
      const scaled = Object.entries(FONT_SIZES).map((
        [kind, px],
      ) => [kind, Math.round(px * fontScale)]);
      send("Page.enable");
      send("Page.setFontSizes", { fontSizes: Object.fromEntries(scaled) });
    }
  }

  /**
   * A target may have gone, or share its process with one that has the override already. So a
   * refusal means little, and the value is read back from the page.
   */
  #send<T>(session: string, method: string, params: Params = {}): Promise<T | void> {
    const sent = this.#connection!.send<T>(method, params, session).catch(() => {});
    this.#pending = [...this.#pending.slice(-999), sent];
    return sent;
  }

  /** An answer may bring a new target, and with it more to wait for. */
  async #answered(signal: AbortSignal): Promise<void> {
    const late = AbortSignal.any([signal, AbortSignal.timeout(ANSWER_MS)]);
    while (this.#pending.length > 0 && !late.aborted) {
      await untilAborted(Promise.all(this.#pending.splice(0)), late).catch(() => {});
    }
    signal.throwIfAborted();
  }
}
