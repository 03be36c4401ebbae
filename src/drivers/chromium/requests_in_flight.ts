/** The requests of a tab that have not ended. The page itself cannot see those for code and styles. */
import { clock } from "../../core/clock.ts";
import type { Command } from "./emulation.ts";

/** Bodies are not wanted here, so the browser keeps and sends as little of them as it can. */
export const REPORT_REQUESTS: Command = ["Network.enable", {
  // A buffer that a reply's first part just fills crashes the renderer, so there is none.
  maxTotalBufferSize: 0,
  maxPostDataSize: 1,
}];

/** After its last byte, a script is still to be compiled and run, and a body to be parsed. */
const AFTERMATH_MS = 50;
/** A page hands an input on to a frame, such as a card form's, within this time. */
const RELAY_MS = 1000;

interface RequestEvent {
  requestId: string;
  loaderId: string;
  frameId?: string;
  type?: string;
  request: { method: string };
}

interface Request {
  loaderId: string;
  /** For those whose cause the page cannot follow. */
  kind?: keyof typeof SEQUELS;
  /** In ms since 1970. */
  sentAt: number;
  endedAt?: number;
}

const SEQUELS = {
  script: "a script is loading",
  style: "a stylesheet is loading",
  frame: "a frame's request has had no reply",
};

function kindOf({ type, frameId, request }: RequestEvent, topFrameId: string): Request["kind"] {
  if (type === "Script") return "script";
  // A bundler runs a lazy script only once its styles have come.
  if (type === "Stylesheet") return "style";
  const writes = request.method !== "GET" && (type === "Fetch" || type === "XHR");
  return (writes || type === "Document") && frameId !== topFrameId ? "frame" : undefined;
}

export class RequestsInFlight {
  readonly #open = new Map<string, Request>();
  #lastEnd = -Infinity;
  #lastEndedSequel?: Request;

  /** `on` listens to the tab's events. */
  constructor(topFrameId: string, on: <T>(event: string, react: (params: T) => void) => void) {
    on<RequestEvent>("Network.requestWillBeSent", (event) => {
      const { requestId, loaderId } = event;
      // A worker's script has no loader, and its end is reported to the worker alone.
      if (loaderId === "") return;
      this.#open.set(requestId, { loaderId, kind: kindOf(event, topFrameId), sentAt: Date.now() });
    });
    for (const event of ["Network.loadingFinished", "Network.loadingFailed"]) {
      on<RequestEvent>(event, ({ requestId }) => this.#end(requestId));
    }
    on<{ frame: { parentId?: string; loaderId: string } }>("Page.frameNavigated", ({ frame }) => {
      if (frame.parentId) return;
      for (const [id, { loaderId }] of this.#open) {
        if (loaderId !== frame.loaderId) this.#open.delete(id);
      }
    });
  }

  /** Whether nothing was under way during a read that began then, on the clock of `clock.now()`. */
  wasIdle(readAt: number): boolean {
    return this.#open.size === 0 && readAt - this.#lastEnd > AFTERMATH_MS;
  }

  /** What was asked for after an input and may not have had its effect by that read, in words. */
  sequelAt(readAt: number, inputSentAt: number): string | undefined {
    const requests = [...this.#open.values()];
    if (this.#lastEndedSequel) requests.push(this.#lastEndedSequel);
    const kind = requests.find(({ kind, sentAt, endedAt = Infinity }) =>
      kind && sentAt >= inputSentAt && readAt - endedAt <= AFTERMATH_MS &&
      (kind !== "frame" || sentAt - inputSentAt < RELAY_MS)
    )?.kind;
    return kind && SEQUELS[kind];
  }

  #end(requestId: string): void {
    const request = this.#open.get(requestId);
    if (!request) return;
    this.#open.delete(requestId);
    this.#lastEnd = request.endedAt = clock.now();
    if (request.kind) this.#lastEndedSequel = request;
  }
}
