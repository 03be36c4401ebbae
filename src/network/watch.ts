/** One test's share of a device's traffic, or the session's: its rules, its log, and what it missed. */
import { Failure } from "../core/failure.ts";
import type { HttpRequest } from "../core/traffic.ts";
import type { UrlGlob } from "./glob.ts";
import { RequestLog } from "./log.ts";
import type { Redactor } from "./redact.ts";
import type { Rule } from "./rule.ts";

const MOST_NOTED = 500;

/** What became of the connections to one origin. */
type Sight = "read" | "unread" | "refused";
type Origins = Map<string, Pick<HttpRequest, "url" | "background">>;

export class Watch {
  /** Oldest first. */
  rules: Rule[] = [];
  /** What a check will ask about. HTTPS is decrypted for these as it is for a rule. */
  readonly globs = new Map<string, UrlGlob>();
  log = new RequestLog();
  /** The requests that a replay lacked, each as a sentence, and whether its server was recorded. */
  readonly lacking = new Map<string, { isKnownServer: boolean }>();
  /** Why some requests have gone unseen. */
  gap?: string;
  readonly #origins: Record<Sight, Origins> = {
    read: new Map(),
    unread: new Map(),
    refused: new Map(),
  };

  constructor(readonly redactor: Redactor) {}

  /** Which hosts trust us stays known. */
  clear(): void {
    this.rules = [];
    this.log = new RequestLog();
    this.lacking.clear();
    this.#origins.unread.clear();
    this.gap = undefined;
  }

  noteLacking(sentence: string, isKnownServer: boolean): void {
    // Those of other servers must not crowd out the ones that decide the verdict.
    const most = isKnownServer ? 2 * MOST_NOTED : MOST_NOTED;
    if (this.lacking.size < most) this.lacking.set(sentence, { isKnownServer });
  }

  note({ url, background }: HttpRequest, sight: Sight): void {
    const { origin } = new URL(url);
    const origins = this.#origins[sight];
    const known = origins.get(origin);
    // A proxy may meet any number of hosts.
    if (!known && origins.size >= MOST_NOTED) {
      this.gap ??= "the app called too many hosts to track";
      return;
    }
    origins.set(origin, { url: origin, background: background && (known?.background ?? true) });
  }

  hasRefused({ url }: HttpRequest): boolean {
    return this.#hasRefused(new URL(url).origin);
  }

  /** Those on which a request could match the glob. */
  origins(glob: UrlGlob, sight: Sight): string[] {
    return [...this.#origins[sight].values()].filter((it) => glob.mayCover(it))
      .map(({ url }) => url).filter((url) => sight !== "refused" || this.#hasRefused(url));
  }

  /** A client may drop a spare connection unused, so one that was read outweighs a refusal. */
  #hasRefused(origin: string): boolean {
    return this.#origins.refused.has(origin) && !this.#origins.read.has(origin);
  }

  /**
   * The error, if it is the app under test that refused us. Other apps use the proxy too, so where
   * the glob names no host, that is known only if nothing else was read.
   */
  refusal(glob: UrlGlob, goal: string): Failure | undefined {
    const origins = this.origins(glob, "refused");
    if (origins.length === 0 || (!glob.namesHost && this.origins(glob, "read").length > 0)) return;
    const message = `${goal}: the app refused mauto's certificate for ${listed(origins)}`;
    return new Failure("CERTIFICATE_REFUSED", message, { details: { origins } });
  }

  /** Why a request that matches the glob may have been sent unseen, if it may. */
  whyUnread(glob: UrlGlob): string | undefined {
    const [refused, unread] = [this.origins(glob, "refused"), this.origins(glob, "unread")];
    if (refused.length > 0) return `mauto's certificate was refused for ${listed(refused)}`;
    if (unread.length === 0) return this.gap;
    return `HTTPS to ${listed(unread)} was not read, which needs a build that trusts ` +
      "the certificate of `mauto network ca`";
  }
}

export function listed(items: string[], separator = ", ", most = 3): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(separator) + more;
}
