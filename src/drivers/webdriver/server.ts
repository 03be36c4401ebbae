/** Requests to a W3C WebDriver server, and its errors with the credentials taken out. */
import type { Code } from "../../core/catalog.ts";
import { Failure, messageOf, socketDenied } from "../../core/failure.ts";
import { checkLimit } from "../../core/limits.ts";
import { isJsonObject } from "../../parsing/json.ts";
import { reasonIn } from "../host_program.ts";
import type { Access } from "./targets.ts";

export type Method = "GET" | "POST" | "DELETE";

const UNSUPPORTED = /^(unknown command|unknown method|unsupported operation)$/;
/** What a server says when it has lost the browser, the phone or a grid's node during a command. */
const BROKE_OFF = /^(unknown error|timeout|no such window|tab crashed|disconnected)$/;
const INPUT_PATH = /\/(actions|click|value|clear|back|accept|dismiss)$/;
const INPUT_SCRIPT = /^mobile: (pressKey|pressButton|replaceElementValue)$/;
const NEVER_CONNECTED = /\(Connect\)|dns error/;
/** EPERM, EACCES and Windows's WSAEACCES. */
const DENIED = /\(os error (1|13|10013)\)/;
/** How Selenium Grid 3, BrowserStack and Sauce Labs say `invalid session id`. */
const SESSION_OVER = [
  /^Session \[\S+\] (was terminated due to|not available and is not among)/,
  /^Session not started or terminated/,
  /^(\w+ )?The test with session id \S+ has already finished/,
];

/** An error that the server reported in the protocol's own form. */
export class ServerError extends Failure {
  constructor(code: Code, readonly error: string, readonly said: string) {
    super(code, `The WebDriver server answered: ${said}`);
  }
}

export function isServerError(thrown: unknown, ...errors: string[]): thrown is ServerError {
  return thrown instanceof ServerError && errors.includes(thrown.error);
}

export function withoutSecrets(text: string, secrets: string[]): string {
  const forms = secrets.flatMap((secret) => [
    secret,
    encodeURIComponent(secret.toWellFormed()),
    JSON.stringify(secret).slice(1, -1),
  ]);
  const longestFirst = forms.filter(Boolean).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((clean, form) => clean.replaceAll(form, "***"), text);
}

function scriptIn(body: unknown): string {
  return isJsonObject(body) && typeof body.script === "string" ? body.script : "";
}

/** A script that is not one of Appium's commands is a call to the page's reader. */
function changesNothing(method: Method, body: unknown): boolean {
  const script = scriptIn(body);
  return method === "GET" || (script !== "" && !script.startsWith("mobile:"));
}

/** A touch or a key. Of other commands, Appium calls every refusal an unknown error. */
function isInput(method: Method, path: string, body: unknown): boolean {
  return method === "POST" && (INPUT_PATH.test(path) || INPUT_SCRIPT.test(scriptIn(body)));
}

async function textOf({ body }: Response): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of body ?? []) {
    text += decoder.decode(chunk, { stream: true });
    checkLimit("replyBytes", text.length, "The WebDriver server's reply");
  }
  return text;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Gives the server's words if they say that the session has ended. They can come with HTTP 200. */
function sessionOver(status: number, reply: unknown, text: string): string | undefined {
  const value = isJsonObject(reply) ? reply.value : undefined;
  const message = isJsonObject(value) ? value.message : status !== 200 && (value ?? text);
  return typeof message === "string" && SESSION_OVER.some((it) => it.test(message))
    ? message
    : undefined;
}

export class Server {
  readonly #access: Access;
  /** `fetch` repeats a request whose kept-alive connection breaks. On a new one it never does. */
  readonly #unpooled = Deno.createHttpClient({ poolMaxIdlePerHost: 0 });

  constructor(access: Access) {
    this.#access = access;
  }

  close(): void {
    this.#unpooled.close();
  }

  get host(): string {
    return this.clean(new URL(this.#access.base).host);
  }

  clean(text: string): string {
    return withoutSecrets(text, this.#access.secrets);
  }

  async request<T>(method: Method, path: string, body: unknown, signal: AbortSignal): Promise<T> {
    const { base, authorization } = this.#access;
    let status: number, text: string;
    try {
      const response = await fetch(base + path, {
        method,
        signal,
        client: changesNothing(method, body) ? undefined : this.#unpooled,
        // The credentials go to the server that was named, and to no other.
        redirect: "manual",
        headers: {
          "content-type": "application/json; charset=utf-8",
          ...authorization && { authorization },
        },
        body: method === "POST" ? JSON.stringify(body ?? {}) : undefined,
      });
      [status, text] = [response.status, await textOf(response)];
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof Failure ? error : this.#broken(error);
    }
    const reply = parsed(text);
    const ended = sessionOver(status, reply, text);
    if (ended) {
      throw new ServerError("DEVICE_REFUSED", "invalid session id", reasonIn(this.clean(ended)));
    }
    if (status === 200 && isJsonObject(reply) && "value" in reply && !reply.status) {
      return reply.value as T;
    }
    const refusal = this.#refusal(status, isJsonObject(reply) ? reply.value : undefined, text);
    const mayHaveActed = refusal instanceof ServerError && BROKE_OFF.test(refusal.error) &&
      isInput(method, path, body);
    throw mayHaveActed
      ? new ServerError("TRANSPORT_DEGRADED", refusal.error, refusal.said)
      : refusal;
  }

  #broken(error: unknown): Failure {
    const said = messageOf(error instanceof Error ? error.cause ?? error : error);
    const why = reasonIn(
      this.clean(said).replace(/^error sending request.*client error \(\w+\): /, ""),
    );
    const unsent = NEVER_CONNECTED.test(said);
    if (unsent && DENIED.test(said)) return socketDenied(`the WebDriver server ${this.host}`);
    const what = unsent ? "Cannot reach" : "Lost the connection to";
    return new Failure("TRANSPORT_DEGRADED", `${what} the WebDriver server ${this.host}: ${why}`, {
      hint: "Check that the server is running, and its address.",
      unsent,
    });
  }

  #refusal(status: number, value: unknown, text: string): Failure {
    const { error, message } = isJsonObject(value) ? value : { error: undefined, message: text };
    const whole = this.clean(String(message ?? error ?? text));
    const said = reasonIn(whole.replace(/\s*\(Session info:[^]*/, ""));
    if (status === 401 || status === 403) {
      return new Failure("DEVICE_UNAUTHORIZED", `${this.host} refused the credentials: ${said}`, {
        hint: "Set MAUTO_WEBDRIVER_USERNAME and MAUTO_WEBDRIVER_ACCESS_KEY.",
        unsent: true,
      });
    }
    if (typeof error === "string") {
      const code = UNSUPPORTED.test(error) ? "ACTION_UNSUPPORTED" : "DEVICE_REFUSED";
      return new ServerError(code, error, said);
    }
    // A gateway's error, or a cut-off reply, does not say whether the device acted.
    const code = status >= 300 && status < 500 ? "DEVICE_REFUSED" : "TRANSPORT_DEGRADED";
    return new Failure(code, `${this.host} gave no WebDriver reply (HTTP ${status}): ${said}`, {
      hint: "Check the server's base URL: some end in /wd/hub.",
    });
  }
}
