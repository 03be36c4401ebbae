/** An app's HTTP traffic, between a way in (a browser, a proxy, an address) and the rules. */

/** Names keep their letter case, and may repeat. */
export type Header = [name: string, value: string];

/** Decoded. It is not `whole` if it was too long to keep, or could not be had. */
export interface Body {
  bytes: Uint8Array;
  whole: boolean;
}

export interface HttpRequest {
  /** `CONNECT` stands for a connection whose content is not read. Its URL is the origin and `/`. */
  method: string;
  url: string;
  headers: Header[];
  /** The system or a development tool made it, so only a glob that names its host covers it. */
  background?: boolean;
  /** It opens a WebSocket, which no rule answers. */
  upgrade?: boolean;
  /** The browser has been taken offline, so it will most likely fail before it leaves. */
  offline?: boolean;
}

export interface HttpResponse {
  status: number;
  headers: Header[];
  body: Uint8Array;
}

export type Answer = "pass" | "abort" | HttpResponse;

/** One request, from its first line to the end of its response. */
export interface Exchange {
  /** A rule answers it, and `sent` must be called before `answer`. */
  readonly isAnswered: boolean;
  /** A recording needs the whole response. */
  readonly isRecorded: boolean;
  /** How much of each body is worth keeping. */
  readonly keepBytes: number;
  sent(body: Body): void;
  answer(): Promise<Answer>;
  /** This and the rest are for a request that passed. */
  responded(status: number, headers: Header[]): void;
  finished(body?: Body): void;
  failed(reason: string): void;
}

/** In PEM. */
export interface Credentials {
  key: string;
  cert: string;
}

export interface TrafficSink {
  /** PEM certificates by which servers are trusted, besides the system's. */
  readonly trusted?: string;
  /** Undefined for a request that is to pass unseen. `cut` ends a `CONNECT`'s connection. */
  begin(request: HttpRequest, cut?: () => void): Exchange | undefined;
  /** Given if the connection is to be decrypted. */
  credentialsFor(connect: HttpRequest): Promise<Credentials> | undefined;
  refusedCertificate(connect: HttpRequest): void;
  /** The way in has closed by itself, so requests go unseen. */
  lost(): void;
}

export function headerOf(headers: Header[], name: string): string | undefined {
  return headers.find(([other]) => other.toLowerCase() === name)?.[1];
}

export function withoutHeaders(headers: Header[], names: RegExp): Header[] {
  return headers.filter(([name]) => !names.test(name));
}

/** An emulator's name for the machine that it runs on. */
export const EMULATOR_HOST = "10.0.2.2";

/** Whether a phone may mean this machine by it. */
export function isThisMachine(hostname: string): boolean {
  return isLoopback(hostname) || hostname === EMULATOR_HOST;
}

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127\.\d+\.\d+\.\d+|\[?::1\]?)$/.test(hostname);
}
