/** The latest requests, within a limit on their number and on the bytes of their bodies. */
import { LIMITS } from "../core/limits.ts";
import { shorten } from "../core/shorten.ts";
import { type Body, type Header, headerOf, type HttpRequest } from "../core/traffic.ts";
import type { Redactor } from "./redact.ts";

const LONGEST_URL = 200;
const DROPPED: Body = { bytes: new Uint8Array(0), whole: false };

type Side = "request" | "response";

export interface LogEntry
  extends Pick<HttpRequest, "method" | "url" | "background" | "upgrade" | "offline"> {
  number: number;
  /** On the clock of `clock.now()`. */
  at: number;
  /** A browser's question whether it may send a request. */
  isPreflight: boolean;
  status?: number;
  /** When its status came, or it failed. One that a stub holds back counts as answered at once. */
  answeredAt?: number;
  /** It was answered in full, or has failed. */
  hasEnded?: boolean;
  /** What became of it, if the server did not simply answer. */
  note?: string;
  /** The browser was offline, so it never left. */
  isUnsent?: boolean;
  /** Absent until they have arrived. */
  bodies: Partial<Record<Side, Body & { type?: string }>>;
}

export class RequestLog {
  readonly entries: LogEntry[] = [];
  /** How many entries have made room for newer ones. */
  dropped = 0;
  #bodyBytes = 0;

  add({ method, url, background, upgrade, offline, headers }: HttpRequest, at: number): LogEntry {
    const number = this.dropped + this.entries.length + 1;
    const isPreflight = preflightMethod({ method, headers }) !== undefined;
    const entry = {
      number,
      at,
      method,
      url,
      background,
      upgrade,
      offline,
      isPreflight,
      bodies: {},
    };
    if (this.entries.push(entry) > LIMITS.loggedRequests.max) {
      this.#dropBodies(this.entries.shift()!);
      this.dropped++;
    }
    return entry;
  }

  keepBody(entry: LogEntry, side: Side, { bytes, whole }: Body, headers: Header[]): void {
    if (entry.number <= this.dropped) return;
    const kept = bytes.slice(0, LIMITS.loggedBodyBytes.max);
    const type = headerOf(headers, "content-type");
    entry.bodies[side] = { bytes: kept, whole: whole && kept.length === bytes.length, type };
    this.#bodyBytes += kept.length;
    for (const oldest of this.entries) {
      if (this.#bodyBytes <= LIMITS.logBytes.max) break;
      this.#dropBodies(oldest);
    }
  }

  #dropBodies({ bodies }: LogEntry): void {
    for (const side of ["request", "response"] as const) {
      const length = bodies[side]?.bytes.length;
      if (!length) continue;
      this.#bodyBytes -= length;
      bodies[side] = DROPPED;
    }
  }
}

/** The method that a CORS preflight asks about. Undefined for any other request. */
export function preflightMethod(
  { method, headers }: Pick<HttpRequest, "method" | "headers">,
): string | undefined {
  return method === "OPTIONS" ? headerOf(headers, "access-control-request-method") : undefined;
}

export function nameOf(request: Pick<HttpRequest, "method" | "url">, redactor: Redactor): string {
  return `${request.method} ${shorten(redactor.url(request.url), LONGEST_URL)}`;
}

/** Such as `POST https://shop.test/orders 500 (stub)`. */
export function lineOf(entry: LogEntry, redactor: Redactor): string {
  const note = entry.note ?? (entry.status ? undefined : "no answer yet");
  return [nameOf(entry, redactor), entry.status, note && `(${note})`].filter(Boolean).join(" ");
}

/** Undefined if it is empty, or has not arrived. */
export function shownBody(
  { bodies }: LogEntry,
  side: Side,
  redactor: Redactor,
  longest: number,
): string | undefined {
  const body = bodies[side];
  if (!body?.bytes.length) return body?.whole === false ? "[not kept]" : undefined;
  const text = new TextDecoder().decode(body.bytes);
  if (text.slice(0, -1).includes("\ufffd") || text.includes("\0")) {
    return `[${body.bytes.length}${body.whole ? "" : " or more"} bytes]`;
  }
  const safe = redactor.text(text, [["content-type", body.type ?? ""]], side);
  return shorten(body.whole ? safe : `${safe}…`, longest);
}
