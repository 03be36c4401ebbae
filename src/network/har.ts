/** Reading and writing HAR 1.2. */
import * as z from "zod";
import { bytesOf } from "../core/bytes.ts";
import { checkLimit } from "../core/limits.ts";
import { dirname, isInside, resolve } from "../core/path.ts";
import { VERSION } from "../core/self.ts";
import { type Header, headerOf, type HttpResponse, withoutHeaders } from "../core/traffic.ts";
import { parseJson } from "../parsing/json.ts";
import { invalidFile } from "../parsing/position.ts";
import { readSource, readUserFile } from "../parsing/text.ts";
import { realPath } from "../workspace/files.ts";
import { textIn } from "./redact.ts";

export interface HarEntry {
  request: { method: string; url: string; headers: Header[]; body: Uint8Array };
  /** Absent for a request that failed. */
  response?: HttpResponse;
}

export interface TimedEntry extends HarEntry {
  startedAt: Date;
  ms: number;
}

/** They describe one connection, or the body as it was sent. A HAR holds it decoded. */
const TRANSPORT = /^(:.*|connection|keep-alive|transfer-encoding|content-(encoding|length))$/i;

const HEADERS = z.array(z.object({ name: z.string(), value: z.string() })).default([]);
const CONTENT = z.object({
  mimeType: z.string().nullish(),
  text: z.string().nullish(),
  encoding: z.string().nullish(),
  /** Playwright can keep a body in a file beside the HAR. */
  _file: z.string().nullish(),
  /** HAR has no `encoding` for a request's body. */
  _encoding: z.string().nullish(),
}).nullish();
const HAR = z.object({
  log: z.object({
    entries: z.array(z.object({
      request: z.object({
        method: z.string(),
        url: z.string(),
        headers: HEADERS,
        postData: CONTENT,
      }),
      response: z.object({ status: z.number(), headers: HEADERS, content: CONTENT }),
    })),
  }),
});

/** In the file's order, without what is not HTTP. */
export function readHar(path: string, file: string): HarEntry[] {
  if (/\.zip$/i.test(path)) {
    throw invalidFile({ file }, "this is an archive", "Unpack it, and name the .har file in it.");
  }
  const { data, error } = HAR.safeParse(parseJson(readSource(path, file, "harBytes"), file));
  if (!data) {
    const [{ path, message }] = error.issues;
    const reason = `this is not a HAR file: at /${path.join("/")}, ${message.toLowerCase()}`;
    throw invalidFile({ file }, reason, "Record it again with `mauto network record`.");
  }
  let attachedBytes = 0;
  function bodyOf(content: z.output<typeof CONTENT>): Uint8Array {
    if (content?._file) {
      const bytes = attachment(path, file, content._file);
      checkLimit("harBytes", attachedBytes += bytes.length, file);
      return bytes;
    }
    const text = content?.text ?? "";
    if ((content?.encoding ?? content?._encoding) !== "base64") return bytesOf(text);
    try {
      return Uint8Array.fromBase64(text);
    } catch {
      throw invalidFile(
        { file },
        "a body is marked as base64, but is not valid base64",
        "Record it again.",
      );
    }
  }
  return data.log.entries.flatMap(({ request, response }) => {
    const url = URL.parse(request.url);
    if (!url || !/^https?:$/.test(url.protocol) || response.status === 101) return [];
    url.hash = "";
    const { status, content } = response;
    return [{
      request: {
        method: request.method.toUpperCase(),
        url: url.href,
        headers: headersIn(request.headers, request.postData?.mimeType),
        body: bodyOf(request.postData),
      },
      response: status >= 200 && status <= 599
        ? { status, headers: headersIn(response.headers, content?.mimeType), body: bodyOf(content) }
        : undefined,
    }];
  });
}

/** A HAR may come from anyone, and must not make us serve any file of the user's. */
function attachment(harPath: string, file: string, name: string): Uint8Array {
  const folder = realPath(dirname(harPath))!;
  const path = resolve(folder, name);
  if (isInside(folder, realPath(path) ?? path)) return readUserFile(path, name, "harBytes");
  throw invalidFile(
    { file },
    `the body ${name} is outside the HAR file's folder`,
    "Move it beside the file.",
  );
}

function headersIn(listed: z.output<typeof HEADERS>, mimeType?: string | null): Header[] {
  // Browsers join repeated headers with line feeds.
  const headers = listed.flatMap(({ name, value }) =>
    value.split(/\r?\n/).map((line): Header => [name, line])
  );
  if (mimeType?.includes("/") && !headerOf(headers, "content-type")) {
    headers.push(["Content-Type", mimeType]);
  }
  return withoutHeaders(headers, TRANSPORT);
}

export function harText(entries: TimedEntry[]): string {
  const creator = { name: "mauto", version: VERSION };
  const log = { version: "1.2", creator, entries: entries.map(harEntry) };
  return `${JSON.stringify({ log }, null, 2)}\n`;
}

function harEntry({ request, response, startedAt, ms }: TimedEntry) {
  const { method, url } = request;
  const { status = 0, headers = [], body = new Uint8Array(0) } = response ?? {};
  const named = (pairs: Header[]) => pairs.map(([name, value]) => ({ name, value }));
  const message = (headers: Header[], { length }: Uint8Array) => ({
    httpVersion: "HTTP/1.1",
    cookies: [],
    headers: named(withoutHeaders(headers, TRANSPORT)),
    headersSize: -1,
    bodySize: length,
  });
  const content = (headers: Header[], bytes: Uint8Array, encodingKey: string) => {
    const text = textIn(bytes);
    return {
      mimeType: headerOf(headers, "content-type") ?? "",
      ...text === undefined ? { text: bytes.toBase64(), [encodingKey]: "base64" } : { text },
    };
  };
  const hasBody = request.body.length > 0;
  return {
    startedDateTime: startedAt.toISOString(),
    time: ms,
    request: {
      method,
      url,
      ...message(request.headers, request.body),
      queryString: named([...URL.parse(url)?.searchParams ?? []]),
      postData: hasBody ? content(request.headers, request.body, "_encoding") : undefined,
    },
    response: {
      status,
      statusText: "",
      ...message(headers, body),
      content: { size: body.length, ...content(headers, body, "encoding") },
      redirectURL: headerOf(headers, "location") ?? "",
    },
    cache: {},
    timings: { send: 0, wait: ms, receive: 0 },
  };
}
