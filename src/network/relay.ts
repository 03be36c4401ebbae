/** An HTTP server on loopback that asks the rules about each request, and passes on the rest. */
import { Buffer } from "node:buffer";
import * as http from "node:http";
import * as https from "node:https";
import * as net from "node:net";
import type { Duplex } from "node:stream";
import * as tls from "node:tls";
import { errnoOf, messageOf } from "../core/failure.ts";
import {
  type Exchange,
  type Header,
  headerOf,
  type HttpRequest,
  type HttpResponse,
  type TrafficSink,
  withoutHeaders,
} from "../core/traffic.ts";
import { tap } from "./bodies.ts";

export interface Address {
  host: string;
  port: number;
}

export interface RelayOptions {
  sink: TrafficSink;
  /** Where the request is going. Undefined if it does not say. */
  urlOf(message: http.IncomingMessage): URL | undefined;
  /** Where this machine reaches what the device means by that address. */
  addressOf?(address: Address): Address;
  isBackground?(url: URL): boolean;
  /** The app's `Host` header names us, and not its server. */
  replacesHost?: boolean;
}

/** They are about one connection, and the next one has its own. */
const HOP = /^(connection|proxy-connection|keep-alive|proxy-authorization|expect)$/i;
const CONDITIONAL = /^if-(none-match|modified-since)$/i;
const BODILESS = /^(GET|HEAD|DELETE|OPTIONS|TRACE)$/;
const LARGEST_HEAD = 256 * 1024;
/** Less than the 5 s after which many servers close a connection, perhaps under a new request. */
const IDLE_UPSTREAM_MS = 4000;

export class Relay {
  readonly server = http.createServer({
    maxHeaderSize: LARGEST_HEAD,
    requestTimeout: 0,
    keepAliveTimeout: 0,
    noDelay: true,
  });
  readonly #sockets = new Set<Duplex>();
  readonly #plain = new http.Agent({ keepAlive: true, timeout: IDLE_UPSTREAM_MS });
  readonly #secure = new https.Agent({ keepAlive: true, timeout: IDLE_UPSTREAM_MS });
  #trust?: { extra?: string; context: tls.SecureContext };

  constructor(readonly options: RelayOptions) {
    this.server.on("connection", (socket) => this.own(socket));
    this.server.on("request", (message, reply) => {
      this.#serve(message, reply).catch(() => reply.destroy());
    });
    this.server.on("upgrade", (message, socket, head) => this.#upgrade(message, socket, head));
  }

  /** Gives the port. */
  listen(port = 0): Promise<number> {
    return new Promise((resolve, reject) => {
      this.server.on("error", reject).listen(port, "127.0.0.1", () => {
        resolve((this.server.address() as net.AddressInfo).port);
      });
    });
  }

  close(): void {
    this.server.close();
    for (const socket of this.#sockets) socket.destroy();
    this.#plain.destroy();
    this.#secure.destroy();
  }

  /** It is closed with the relay. Its errors end it, and nothing else. */
  own<S extends Duplex>(socket: S): S {
    this.#sockets.add(socket);
    socket.on("error", () => socket.destroy()).once("close", () => this.#sockets.delete(socket));
    return socket;
  }

  requestOf(method: string, url: URL, headers: Header[] = []): HttpRequest {
    return { method, url: url.href, headers, background: this.options.isBackground?.(url) };
  }

  addressOf({ hostname, port, protocol }: URL): Address {
    const address = {
      host: hostname.replace(/^\[|\]$/g, ""),
      port: Number(port || (protocol === "https:" ? 443 : 80)),
    };
    return this.options.addressOf?.(address) ?? address;
  }

  /** Each gets the other's bytes as they come, until either ends. */
  join(client: Duplex, server: Duplex, exchange?: Exchange): void {
    server.once("error", (error) => exchange?.failed(reasonOf(error)));
    server.once("close", () => client.end());
    client.once("close", () => {
      server.destroy();
      exchange?.finished();
    });
    client.pipe(server).pipe(client);
  }

  async #serve(message: http.IncomingMessage, reply: http.ServerResponse): Promise<void> {
    const url = this.options.urlOf(message);
    reply.sendDate = false;
    if (!url) return void reply.writeHead(400).end("This is mauto's proxy, not a web server.\n");
    const headers = pairsOf(message.rawHeaders);
    const request = this.requestOf(message.method!, url, headers);
    const exchange = this.options.sink.begin(request);
    if (exchange?.isAnswered) exchange.sent(await tap(message, headers, exchange.keepBytes));
    const answer = await exchange?.answer() ?? "pass";
    if (answer === "abort") reply.destroy();
    else if (answer !== "pass") respond(reply, answer);
    else if (message.socket.destroyed) exchange?.failed("the app gave up");
    else this.#forward(request, message, reply, exchange);
  }

  #forward(
    { method, url: href, headers }: HttpRequest,
    message: http.IncomingMessage,
    reply: http.ServerResponse,
    exchange?: Exchange,
  ): void {
    const url = new URL(href);
    const isSecure = url.protocol === "https:";
    // "Not modified" would leave the recording without a body to replay.
    const kept = exchange?.isRecorded ? withoutHeaders(headers, CONDITIONAL) : headers;
    // Without a length, Node would send an empty body in chunks, which some servers refuse.
    const isEmpty = !message.headers["content-length"] && !message.headers["transfer-encoding"];
    const length: Header[] = isEmpty && !BODILESS.test(method) ? [["Content-Length", "0"]] : [];
    const onward = (isSecure ? https : http).request({
      ...this.addressOf(url),
      ...isSecure ? this.#tlsOptions(url) : {},
      agent: isSecure ? this.#secure : this.#plain,
      method,
      path: pathOf(message, url),
      headers: this.#addressedTo(url, [...withoutHeaders(kept, HOP), ...length]).flat(),
      maxHeaderSize: LARGEST_HEAD,
    });
    let isOver = false;
    const fail = (reason: string) => {
      if (isOver) return;
      isOver = true;
      exchange?.failed(reason);
      onward.destroy();
      // As without us, the app meets a broken connection, and no status that its server never gave.
      reply.destroy();
    };
    onward.on("error", (error) => fail(reasonOf(error)));
    reply.once("close", () => reply.writableEnded || fail("the app gave up"));
    onward.once("response", async (response) => {
      const received = pairsOf(response.rawHeaders);
      exchange?.responded(response.statusCode!, received);
      response.on("error", (error) => fail(reasonOf(error)));
      try {
        const passed = withoutHeaders(received, HOP).flat();
        reply.writeHead(response.statusCode!, response.statusMessage, passed);
      } catch (error) {
        return fail(messageOf(error));
      }
      // A stream may be silent for long, and its client waits for the head. `flushHeaders` would
      // encode its bytes as UTF-8 a second time.
      if (!response.headers["content-length"]) reply.write("", "latin1");
      response.once("end", () => reply.addTrailers(pairsOf(response.rawTrailers)));
      response.pipe(reply);
      const body = exchange && await tap(response, received, exchange.keepBytes);
      if (isOver || !response.complete) return;
      isOver = true;
      exchange?.finished(body);
    });
    if (exchange) tap(message, headers, exchange.keepBytes).then((body) => exchange.sent(body));
    message.pipe(onward);
  }

  #upgrade(message: http.IncomingMessage, client: Duplex, head: Uint8Array): void {
    const url = this.options.urlOf(message);
    if (!url) return void client.destroy();
    const headers = this.#addressedTo(url, withoutHeaders(pairsOf(message.rawHeaders), /^proxy-/i));
    const request = { ...this.requestOf(message.method!, url, headers), upgrade: true };
    const exchange = this.options.sink.begin(request);
    const address = this.addressOf(url);
    const server = this.own(
      url.protocol === "https:"
        ? tls.connect({ ...address, ...this.#tlsOptions(url) })
        : net.connect({ ...address, noDelay: true }),
    );
    const lines = [
      `${message.method} ${pathOf(message, url)} HTTP/1.1`,
      ...headers.map((header) => header.join(": ")),
    ];
    server.write(Buffer.concat([Buffer.from(`${lines.join("\r\n")}\r\n\r\n`, "latin1"), head]));
    server.once("data", (start: Buffer) => {
      exchange?.responded(Number(start.toString("latin1", 9, 12)), []);
    });
    this.join(client, server, exchange);
  }

  #addressedTo({ host }: URL, headers: Header[]): Header[] {
    if (!this.options.replacesHost && headerOf(headers, "host")) return headers;
    return [["Host", host], ...withoutHeaders(headers, /^host$/i)];
  }

  /** The app can no longer check the server's certificate, so we must. */
  #tlsOptions({ hostname }: URL): tls.ConnectionOptions {
    const extra = this.options.sink.trusted;
    if (!this.#trust || this.#trust.extra !== extra) {
      const known = [...tls.getCACertificates("bundled"), ...tls.getCACertificates("system")];
      const context = tls.createSecureContext({ ca: extra ? [...known, extra] : known });
      this.#trust = { extra, context };
    }
    const isAddress = net.isIP(hostname.replace(/^\[|\]$/g, "")) !== 0;
    return { secureContext: this.#trust.context, servername: isAddress ? "" : hostname };
  }
}

function respond(reply: http.ServerResponse, { status, headers, body }: HttpResponse): void {
  const isValid = ([name, value]: Header) =>
    /^[\w!#$%&'*+.^`|~-]+$/.test(name) && !/[^\t -~\x80-\xff]/.test(value);
  const all = withoutHeaders(headers, /^(content-length|transfer-encoding)$/i).filter(isValid);
  if (status !== 204 && status !== 304) all.push(["Content-Length", String(body.length)]);
  reply.writeHead(status, all.flat()).end(body);
}

function pairsOf(raw: string[]): Header[] {
  return raw.flatMap((name, at): Header[] => at % 2 ? [] : [[name, raw[at + 1]]]);
}

/** As the app wrote it, where that is the same path: `URL` escapes more, and a signature may not. */
function pathOf(message: http.IncomingMessage, url: URL): string {
  const written = message.url!.replace(/^\w+:\/\/[^/?]*/, "");
  const isSame = written.startsWith("/") && URL.parse(url.origin + written)?.href === url.href;
  return isSame ? written : url.pathname + url.search;
}

export function reasonOf(error: Error): string {
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  return errnoOf(cause) ?? messageOf(cause);
}
