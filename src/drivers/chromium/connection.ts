/** The Chrome DevTools Protocol over one WebSocket, with flat sessions. */
import { untilAborted } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";

export type Params = Record<string, unknown>;
type Listener = (params: never, sessionId?: string) => void;

interface Message {
  id?: number;
  method?: string;
  params?: Params;
  sessionId?: string;
  result?: unknown;
  error?: { message: string };
}

interface Pending {
  method: string;
  sessionId?: string;
  resolve(result: never): void;
  reject(error: Error): void;
}

/** The browser refused a command, or its page went away before answering. */
export class CommandError extends Failure {
  constructor(method: string, readonly reason: string) {
    super("DEVICE_REFUSED", `The browser refused ${method}: ${reason}`);
  }
}

function linkLost(unsent: boolean): Failure {
  return new Failure("TRANSPORT_DEGRADED", "The connection to the browser broke", { unsent });
}

export class Connection {
  readonly #socket: WebSocket;
  readonly #pending = new Map<number, Pending>();
  readonly #listeners = new Map<string, Set<Listener>>();
  #lastId = 0;
  open = true;

  static async to(url: string, signal: AbortSignal): Promise<Connection> {
    const socket = new WebSocket(url);
    const opened = new Promise((resolve, reject) => {
      socket.onopen = resolve;
      socket.onerror = () => reject(linkLost(true));
    });
    await untilAborted(opened, signal).catch((error) => {
      socket.close();
      throw error;
    });
    return new Connection(socket);
  }

  private constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = socket.onerror = () => this.close();
  }

  get url(): string {
    return this.#socket.url;
  }

  send<T = void>(method: string, params: Params = {}, sessionId?: string): Promise<T> {
    // Not marked as unsent: it may be the rest of a gesture that has begun.
    if (!this.open) return Promise.reject(linkLost(false));
    const id = ++this.#lastId;
    this.#socket.send(JSON.stringify({ id, method, params, sessionId }));
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { method, sessionId, resolve, reject });
    });
  }

  /** Also takes `close`, for the end of the link. Gives the way to stop listening. */
  on<T>(event: string, listener: (params: T, sessionId?: string) => void): () => void {
    const listeners = this.#listeners.get(event) ?? new Set();
    this.#listeners.set(event, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** A page that has closed or crashed never answers what it was asked. */
  abandon(sessionId: string, reason: string): void {
    for (const [id, pending] of this.#pending) {
      if (pending.sessionId !== sessionId) continue;
      this.#pending.delete(id);
      pending.reject(new CommandError(pending.method, reason));
    }
  }

  close(): void {
    if (!this.open) return;
    this.open = false;
    this.#socket.close();
    for (const { reject } of this.#pending.values()) reject(linkLost(false));
    this.#pending.clear();
    this.#emit("close", {});
  }

  #emit(event: string, params: Params, sessionId?: string): void {
    for (const listener of this.#listeners.get(event) ?? []) listener(params as never, sessionId);
  }

  #receive(data: string): void {
    try {
      this.#dispatch(JSON.parse(data));
    } catch {
      // Whatever sent this does not speak the protocol.
      this.close();
    }
  }

  #dispatch({ id, method, params = {}, sessionId, result, error }: Message): void {
    if (method === "Target.detachedFromTarget") {
      this.abandon(String(params.sessionId), "the page closed");
    }
    if (id === undefined) return this.#emit(method ?? "", params, sessionId);
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) pending?.reject(new CommandError(pending.method, error.message));
    else pending?.resolve(result as never);
  }
}
