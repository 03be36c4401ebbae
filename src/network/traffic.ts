/** One device's traffic: the one set of rules and the one log behind every way in. */
import { clock } from "../core/clock.ts";
import {
  type Credentials,
  type Exchange,
  type HttpRequest,
  isThisMachine,
  type TrafficSink,
} from "../core/traffic.ts";
import { RuledExchange } from "./exchange.ts";
import type { UrlGlob } from "./glob.ts";
import type { Rule } from "./rule.ts";
import { Stub } from "./stub.ts";
import type { Watch } from "./watch.ts";

/** Makes the certificate that is shown for a host. */
export type Signer = (hostname: string) => Promise<Credentials>;

export class Traffic implements TrafficSink {
  /** The session's, then the running test's. All their rules hold, and the last one logs. */
  watches: Watch[] = [];
  /** How the device itself sends us its traffic, while it does. */
  route?: "browser" | "proxy";
  /** The upstream of each port that `network serve` listens on. */
  readonly served = new Map<number, URL>();
  /** Absent while the workspace has no certificate authority. */
  signer?: Signer;
  trusted?: string;
  readonly #tunnels = new Map<HttpRequest, () => void>();

  get rules(): Rule[] {
    return this.watches.flatMap(({ rules }) => rules);
  }

  addRule(watch: Watch, rule: Rule): void {
    watch.rules.push(rule);
    if (this.signer || (rule instanceof Stub && rule.worksUnread)) this.#cutTunnels(rule.glob);
  }

  addGlob(watch: Watch, glob: UrlGlob): void {
    if (watch.globs.has(glob.source)) return;
    watch.globs.set(glob.source, glob);
    if (this.signer) this.#cutTunnels(glob);
  }

  /** Why a request that matches the glob may have been sent unseen, if it may. */
  whyUnseen(watch: Watch, glob: UrlGlob): string | undefined {
    // One that was opened before the log began can still carry requests.
    for (const connect of this.#tunnels.keys()) watch.note(connect, "unread");
    return watch.whyUnread(glob);
  }

  /** Whether the app's requests, or on a phone some app's, are known to arrive where the glob looks. */
  isReached(watch: Watch, glob: UrlGlob): boolean {
    return this.route === "browser" || watch.origins(glob, "read").length > 0;
  }

  /**
   * The proxy is the whole phone's. A request is taken for the app's own if it goes to this
   * machine, or if one of the test's globs describes it.
   */
  hasHeardApp(watch: Watch, glob: UrlGlob): boolean {
    if (this.route !== "proxy" || glob.namesHost) return this.isReached(watch, glob);
    const telling = this.#globs().filter(({ isForAll }) => !isForAll);
    return watch.log.entries.some((it) =>
      it.method !== "CONNECT" && glob.mayCover(it) &&
      (isThisMachine(new URL(it.url).hostname) || telling.some((known) => known.matches(it)))
    );
  }

  begin(request: HttpRequest, cut?: () => void): Exchange | undefined {
    const watch = this.watches.at(-1);
    if (!watch || this.#isServed(request)) return;
    if (request.background && !this.#globs().some((it) => it.mayCover(request))) return;
    watch.note(request, request.method === "CONNECT" ? "unread" : "read");
    if (cut) this.#tunnels.set(request, cut);
    return new RuledExchange(request, this.rules, watch, () => this.#tunnels.delete(request));
  }

  credentialsFor(connect: HttpRequest): Promise<Credentials> | undefined {
    const { signer } = this;
    const unread = this.rules.filter((it) => it instanceof Stub && it.worksUnread);
    const globs = this.#globs().filter((glob) =>
      glob.mayCover(connect) && !unread.some((it) => it.glob.source === glob.source)
    );
    if (!signer || globs.length === 0) return;
    // It may be another app's, or pinned, and no rule asks for this very host: let it work.
    const isGivenUp = this.watches.at(-1)?.hasRefused(connect) && !globs.some((it) => it.namesHost);
    return isGivenUp ? undefined : signer(new URL(connect.url).hostname);
  }

  refusedCertificate(connect: HttpRequest): void {
    const watch = this.watches.at(-1);
    if (!watch) return;
    watch.note(connect, "refused");
    watch.log.add(connect, clock.now()).note = "the certificate was refused";
  }

  lost(): void {
    this.route = undefined;
    for (const watch of this.watches) {
      watch.gap = "the connection to the device was lost for a while";
    }
  }

  #globs(): UrlGlob[] {
    return this.watches.flatMap(({ rules, globs }) => [
      ...rules.map(({ glob }) => glob),
      ...globs.values(),
    ]);
  }

  /** It is on its way to `network serve`, which will tell of it. */
  #isServed({ url }: HttpRequest): boolean {
    if (this.served.size === 0) return false;
    const { hostname, port } = new URL(url);
    return isThisMachine(hostname) && this.served.has(Number(port));
  }

  /** An app keeps its connections, and would go on sending past the new rule. */
  #cutTunnels(glob: UrlGlob): void {
    for (const [connect, cut] of this.#tunnels) {
      const isGivenUp = !glob.namesHost && this.watches.at(-1)?.hasRefused(connect);
      if (!glob.mayCover(connect) || isGivenUp) continue;
      this.#tunnels.delete(connect);
      cut();
    }
  }
}
