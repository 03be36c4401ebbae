/** The requests of a tab that have not ended. The page itself cannot see those for code and styles. */
import { clock } from "../../core/clock.ts";
import type { Command } from "./emulation.ts";

/** Bodies are not wanted here, so the browser keeps and sends as little of them as it can. */
export const REPORT_REQUESTS: Command = ["Network.enable", {
  maxTotalBufferSize: 1,
  maxPostDataSize: 1,
}];

/** After its last byte, a script is still to be compiled and run, and a body to be parsed. */
const AFTERMATH_MS = 50;

interface RequestEvent {
  requestId: string;
  loaderId: string;
  type?: string;
}

interface Request {
  loaderId: string;
  isScript: boolean;
  /** In ms since 1970. */
  sentAt: number;
}

export class RequestsInFlight {
  readonly #open = new Map<string, Request>();
  #lastEnd = -Infinity;
  #lastScript = { sentAt: 0, endedAt: -Infinity };

  /** `on` listens to the tab's events. */
  constructor(on: <T>(event: string, react: (params: T) => void) => void) {
    on<RequestEvent>("Network.requestWillBeSent", ({ requestId, loaderId, type }) => {
      // A worker's script has no loader, and its end is reported to the worker alone.
      if (loaderId === "") return;
      this.#open.set(requestId, { loaderId, isScript: type === "Script", sentAt: Date.now() });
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

  /** Whether code that the page asked for after an input may not have run by that read. */
  wasLoadingCode(readAt: number, inputSentAt: number): boolean {
    const { sentAt, endedAt } = this.#lastScript;
    return (sentAt >= inputSentAt && readAt - endedAt <= AFTERMATH_MS) ||
      this.#open.values().some((it) => it.isScript && it.sentAt >= inputSentAt);
  }

  #end(requestId: string): void {
    const request = this.#open.get(requestId);
    if (!request) return;
    this.#open.delete(requestId);
    this.#lastEnd = clock.now();
    if (request.isScript) this.#lastScript = { sentAt: request.sentAt, endedAt: this.#lastEnd };
  }
}
