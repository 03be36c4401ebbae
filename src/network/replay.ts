/** Answering from a HAR: by method, URL and body, and repeats in their order. */
import { sameBytes } from "../core/bytes.ts";
import { type Answer, headerOf, withoutHeaders } from "../core/traffic.ts";
import type { UrlGlob } from "./glob.ts";
import type { HarEntry } from "./har.ts";
import { type Redactor, textIn } from "./redact.ts";
import type { Rule } from "./rule.ts";

type Request = HarEntry["request"];

const READS = /^(GET|HEAD|OPTIONS)$/;

export class Replay implements Rule {
  hits = 0;
  readonly entries: HarEntry[];
  readonly #served = new Set<HarEntry>();
  readonly #stubbed = new Set<string>();
  readonly #changedReplies: [earlier: HarEntry, later: HarEntry][] = [];
  #index?: { redactor: Redactor; byName: Map<string, HarEntry[]> };

  constructor(readonly file: string, readonly glob: UrlGlob, entries: HarEntry[]) {
    this.entries = entries.filter(({ request }) => glob.matches(request));
  }

  get title(): string {
    return `The replay of ${this.file}`;
  }

  get needsCertificate(): boolean {
    return this.entries.every(({ request }) => request.url.startsWith("https:"));
  }

  /** Undefined if the file lacks it. Once its repeats are used up, the last one is given again. */
  answer(request: Request, redactor: Redactor): Answer | undefined {
    const named = this.#named(request, redactor);
    const body = comparable(request, redactor);
    const same = named.filter((it) => comparable(it.request, redactor) === body);
    const entry = same.find((it) => !this.#served.has(it)) ?? same.at(-1);
    if (!entry) return;
    const earlier = same[same.indexOf(entry) - 1];
    if (earlier && !this.#served.has(entry) && !hasSameReply(earlier, entry)) {
      this.#changedReplies.push([earlier, entry]);
    }
    this.#served.add(entry);
    this.hits++;
    if (!entry.response) return "abort";
    // The page may have had another origin when it was recorded.
    const headers = withoutHeaders(entry.response.headers, /^access-control-allow-origin$/i);
    return { ...entry.response, headers };
  }

  /** The app has sent it, though a stub has answered. */
  noteStubbed(request: Pick<Request, "method" | "url">): void {
    this.#stubbed.add(shapeOf(request));
  }

  /**
   * A repeat that got a changed reply, though the app sent none of the writes that the file has
   * before that. The reply then shows the result of something that did not happen.
   */
  get replyToUnsentWrite(): { read: Request; write: Request } | undefined {
    const wasSent = (it: HarEntry) =>
      this.#served.has(it) || this.#stubbed.has(shapeOf(it.request));
    for (const [earlier, later] of this.#changedReplies) {
      const writes = this.#writesBetween(earlier, later);
      if (writes.length > 0 && !writes.some(wasSent)) {
        return { read: later.request, write: writes[0].request };
      }
    }
    return undefined;
  }

  /** Those to the repeat's own path or below it, if there are any. Otherwise all to its server. */
  #writesBetween(earlier: HarEntry, later: HarEntry): HarEntry[] {
    const { entries } = this;
    const { url } = later.request;
    const between = entries.slice(entries.indexOf(earlier) + 1, entries.indexOf(later));
    const writesBelow = (start: string) =>
      between.filter(({ request }) =>
        !READS.test(request.method) && `${withoutQuery(request.url)}/`.startsWith(`${start}/`)
      );
    const own = writesBelow(withoutQuery(url).replace(/\/$/, ""));
    return own.length > 0 ? own : writesBelow(new URL(url).origin);
  }

  /** Whether the file has any request to its origin. */
  hasServer({ url }: Request): boolean {
    const start = `${new URL(url).origin}/`;
    return this.entries.some(({ request }) => request.url.startsWith(start));
  }

  /** Whether the file has it with some body. */
  hasAddress(request: Request, redactor: Redactor): boolean {
    return this.#named(request, redactor).length > 0;
  }

  /** Both sides are compared without their secrets, since our own recordings hold none. */
  #named(request: Request, redactor: Redactor): HarEntry[] {
    const nameOf = ({ method, url }: Request) => `${method} ${redactor.url(url)}`;
    if (this.#index?.redactor !== redactor) {
      this.#index = { redactor, byName: Map.groupBy(this.entries, (it) => nameOf(it.request)) };
    }
    // A secret may have become known since the index was made.
    return this.#index.byName.get(nameOf(request)) ??
      this.entries.filter(({ request: it }) =>
        it.method === request.method && it.url === request.url
      );
  }
}

function withoutQuery(url: string): string {
  return url.split("?")[0];
}

/** Without the values of its query, which are often why it has a stub. */
function shapeOf({ method, url }: Pick<Request, "method" | "url">): string {
  return `${method} ${url.replace(/=[^&]*/g, "")}`;
}

function hasSameReply({ response: a }: HarEntry, { response: b }: HarEntry): boolean {
  return a && b ? a.status === b.status && sameBytes(a.body, b.body) : a === b;
}

/** Without what differs between two sendings of the same content: key order, and a boundary. */
function comparable({ body, headers }: Request, redactor: Redactor): string {
  const safe = redactor.body(body, headers, "request");
  const text = textIn(safe) ?? new TextDecoder("latin1").decode(safe);
  const boundary = /boundary="?([^";]+)/i.exec(headerOf(headers, "content-type") ?? "")?.[1];
  if (boundary) return text.replaceAll(boundary, "");
  // Parsing would round such a number, and make two different ids equal.
  if (/[:,[]\s*-?\d{16}/.test(text)) return text;
  try {
    return JSON.stringify(JSON.parse(text, withSortedKeys));
  } catch {
    return text;
  }
}

function withSortedKeys(_: string, value: unknown): unknown {
  if (!value || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1));
}
