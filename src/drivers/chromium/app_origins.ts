/** Which origins hold an app's data: its own, and those of its sign-in page or its API. */
import type { Connection } from "./connection.ts";

interface Request {
  type?: string;
  request: { url: string };
}

/** Only these can leave cookies or storage that the app reads later. */
const STATEFUL = ["Document", "Fetch", "XHR"];

export class AppOrigins {
  /** By the origin of each address that was opened, the origins that it has reached since. */
  readonly #reached = new Map<string, Set<string>>();
  #current?: Set<string>;

  listenTo(connection: Connection): void {
    connection.on<Request>("Network.requestWillBeSent", ({ type = "", request }) => {
      if (!STATEFUL.includes(type) || !/^https?:/.test(request.url)) return;
      this.#current?.add(new URL(request.url).origin);
    });
  }

  noteOpened({ origin }: URL): void {
    this.#current = this.#reached.get(origin) ?? new Set();
    this.#reached.set(origin, this.#current);
  }

  /** The origins that the app has reached. One that was opened itself is another app. */
  othersOf({ origin }: URL): string[] {
    return [...this.#reached.get(origin) ?? []].filter((it) => !this.#reached.has(it));
  }
}
