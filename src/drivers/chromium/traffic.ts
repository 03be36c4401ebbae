/**
 * A browser's requests, paused through the `Fetch` domain of the browser itself. That covers every
 * tab, frame and worker, so a service worker keeps working and its own requests meet the rules.
 */
import { bytesOf, concat } from "../../core/bytes.ts";
import { untilAborted } from "../../core/clock.ts";
import {
  type Body,
  type Exchange,
  type Header,
  headerOf,
  type TrafficSink,
} from "../../core/traffic.ts";
import type { Browser } from "./browser.ts";
import type { Connection, Params } from "./connection.ts";
import { KEEP_BODIES, type Pretence } from "./emulation.ts";

interface Paused {
  requestId: string;
  networkId?: string;
  resourceType: string;
  request: {
    url: string;
    method: string;
    headers: Record<string, string>;
    hasPostData?: boolean;
    postDataEntries?: { bytes?: string }[];
  };
  responseErrorReason?: string;
  responseStatusCode?: number;
  responseHeaders?: { name: string; value: string }[];
}

interface Target {
  targetId: string;
  type: string;
}

interface Content {
  body: string;
  base64Encoded: boolean;
}

const PATTERNS = { patterns: [{ urlPattern: "http://*" }, { urlPattern: "https://*" }] };
const STREAM = /event-stream|ndjson|x-mixed-replace|grpc|stream\+json/i;
const NO_BODY: Body = { bytes: new Uint8Array(0), whole: true };
const NOT_KEPT: Body = { bytes: new Uint8Array(0), whole: false };
/** The browser tells nothing of a request that its page gives up, so the oldest are forgotten. */
const MOST_OPEN = 1000;
/** The targets that reach the network apart from their tab. */
const APART = ["iframe", "service_worker", "shared_worker"];

export class BrowserTraffic {
  readonly #connection: Connection;
  readonly #unlisten: (() => void)[];
  /** By `Fetch` id, those that wait for their response. */
  readonly #sent = new Map<string, Exchange>();
  /** By `Network` id, those whose body is on its way to the page. */
  readonly #loading = new Map<string, Exchange>();

  constructor(
    private readonly browser: Browser,
    private readonly sink: TrafficSink,
    private readonly pretence: Pretence,
  ) {
    const connection = this.#connection = browser.connection;
    this.#unlisten = [
      connection.on<Paused>("Fetch.requestPaused", (paused) => {
        const isResponse = paused.responseStatusCode || paused.responseErrorReason;
        // It fails if its page has given the request up.
        (isResponse ? this.#onResponse(paused) : this.#onRequest(paused)).catch(() => {});
      }),
      connection.on<{ requestId: string; encodedDataLength: number }>(
        "Network.loadingFinished",
        (event, sessionId) => void this.#onLoaded(event, sessionId),
      ),
      connection.on("close", () => sink.lost()),
    ];
  }

  async start(signal: AbortSignal): Promise<void> {
    await this.browser.tab(signal);
    await untilAborted(this.#connection.send("Fetch.enable", PATTERNS), signal);
    await untilAborted(this.#reachLoaded(), signal);
  }

  async stop(signal: AbortSignal): Promise<void> {
    const stopped = this.#connection.open && this.#connection.send("Fetch.disable");
    await untilAborted(Promise.resolve(stopped), signal).finally(() => {
      for (const stop of this.#unlisten) stop();
    });
  }

  /**
   * What is loaded already keeps its old way to the network. Switching `Fetch` on and off for a
   * target makes the browser give it a new one.
   */
  async #reachLoaded(): Promise<void> {
    const connection = this.#connection;
    const refresh = async (sessionId: string) => {
      await connection.send("Fetch.enable", { patterns: [{ urlPattern: "none:" }] }, sessionId);
      await connection.send("Fetch.disable", {}, sessionId);
    };
    const visit = async ({ targetId }: Target) => {
      const params = { targetId, flatten: true };
      const session = await connection.send<{ sessionId: string }>("Target.attachToTarget", params);
      await refresh(session.sessionId);
      await connection.send("Target.detachFromTarget", session);
    };
    const { targetInfos } = await connection.send<{ targetInfos: Target[] }>("Target.getTargets");
    const tabs = await this.browser.tabs();
    // A page that shows a dialog does not answer, and gets to this when it can.
    for (const { sessionId } of tabs) connection.send(...KEEP_BODIES, sessionId).catch(() => {});
    await Promise.allSettled([
      ...tabs.map(({ sessionId }) => refresh(sessionId)),
      ...targetInfos.filter(({ type }) => APART.includes(type)).map(visit),
    ]);
  }

  async #onRequest({ requestId, request, resourceType }: Paused): Promise<void> {
    const send = (method: string, more: Params = {}) =>
      this.#connection.send(`Fetch.${method}`, { requestId, ...more });
    const { method, url } = request;
    const headers = Object.entries(request.headers);
    // The browser asks for a tab's icon by itself, at a time of its own choosing.
    const isIcon = resourceType === "Other" &&
      (url.endsWith("/favicon.ico") || headerOf(headers, "accept")?.startsWith("image/"));
    const offline = this.pretence.offline || undefined;
    const exchange = isIcon ? undefined : this.sink.begin({ method, url, headers, offline });
    if (!exchange) return await send("continueRequest");
    exchange.sent(sentBody(request));
    const answer = await exchange.answer();
    if (answer === "abort") return await send("failRequest", { errorReason: "ConnectionReset" });
    if (answer !== "pass") {
      return await send("fulfillRequest", {
        responseCode: answer.status,
        // It knows no phrase for an unusual status, and refuses to go without one.
        responsePhrase: answer.status < 400 ? "OK" : "Error",
        responseHeaders: answer.headers.map(([name, value]) => ({ name, value })),
        body: answer.body.toBase64(),
      }).catch(() => send("failRequest", { errorReason: "Failed" }));
    }
    remember(this.#sent, requestId, exchange);
    await send("continueRequest", { interceptResponse: true });
  }

  async #onResponse(paused: Paused): Promise<void> {
    const { requestId, networkId, responseErrorReason, responseStatusCode: status = 0 } = paused;
    const exchange = take(this.#sent, requestId);
    const headers = (paused.responseHeaders ?? []).map(({ name, value }): Header => [name, value]);
    if (responseErrorReason) exchange?.failed(responseErrorReason);
    else if (exchange) {
      exchange.responded(status, headers);
      const isStream = STREAM.test(headerOf(headers, "content-type") ?? "");
      const isLong = Number(headerOf(headers, "content-length")) > exchange.keepBytes;
      if (status >= 300 && status < 400) exchange.finished(NO_BODY);
      else if (isStream || isLong) exchange.finished(NOT_KEPT);
      else if (exchange.isRecorded) {
        // This holds the body back until it is whole. Later, the page may have left and taken it.
        const reading = this.#connection.send<Content>("Fetch.getResponseBody", { requestId });
        exchange.finished(await bodyOf(reading, exchange));
      } else if (networkId) remember(this.#loading, networkId, exchange);
      else exchange.finished(NOT_KEPT);
    }
    await this.#connection.send("Fetch.continueRequest", { requestId });
  }

  /** For the log, the body is taken once the page has it, so nothing is held back. */
  async #onLoaded(
    { requestId, encodedDataLength }: { requestId: string; encodedDataLength: number },
    sessionId?: string,
  ): Promise<void> {
    const exchange = take(this.#loading, requestId);
    if (!exchange) return;
    if (encodedDataLength > exchange.keepBytes) return exchange.finished(NOT_KEPT);
    const params = { requestId };
    const reading = this.#connection.send<Content>("Network.getResponseBody", params, sessionId);
    exchange.finished(await bodyOf(reading, exchange));
  }
}

function remember(open: Map<string, Exchange>, id: string, exchange: Exchange): void {
  if (open.set(id, exchange).size > MOST_OPEN) take(open, open.keys().next().value!)?.finished();
}

function take(open: Map<string, Exchange>, id: string): Exchange | undefined {
  const exchange = open.get(id);
  open.delete(id);
  return exchange;
}

/** The browser does not hand over a file that is being uploaded. */
function sentBody({ hasPostData, postDataEntries }: Paused["request"]): Body {
  if (!postDataEntries) return hasPostData ? NOT_KEPT : NO_BODY;
  return {
    bytes: concat(postDataEntries.map(({ bytes = "" }) => Uint8Array.fromBase64(bytes))),
    whole: postDataEntries.every(({ bytes }) => bytes !== undefined),
  };
}

function bodyOf(reading: Promise<Content>, { keepBytes }: Exchange): Promise<Body> {
  return reading.then(({ body, base64Encoded }) => {
    const bytes = base64Encoded ? Uint8Array.fromBase64(body) : bytesOf(body);
    return { bytes: bytes.subarray(0, keepBytes), whole: bytes.length <= keepBytes };
  }, () => NOT_KEPT);
}
