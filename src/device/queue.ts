/** One device's turns: changes run alone, reads run together, and nobody overtakes. */
import { withDeadline } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";

export type Access = "read" | "change";

const MOST_WAITING = 64;

interface Waiter {
  access: Access;
  admit(): void;
}

export class Queue {
  #readers = 0;
  #changing = false;
  #waiting: Waiter[] = [];

  constructor(readonly device: string) {}

  get load(): { running: number; waiting: number } {
    return { running: this.#readers + Number(this.#changing), waiting: this.#waiting.length };
  }

  /** Resolves with the function that ends the turn. */
  async enter(access: Access, waitMs: number, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    if (this.#waiting.length >= MOST_WAITING) {
      throw new Failure(
        "DEVICE_BUSY",
        `${MOST_WAITING} calls are already waiting for ${this.device}`,
      );
    }
    const { promise: admitted, resolve: admit } = Promise.withResolvers<void>();
    const waiter = { access, admit };
    const leave = () => {
      if (access === "read") this.#readers--;
      else this.#changing = false;
      this.#admitNext();
    };
    this.#waiting.push(waiter);
    this.#admitNext();
    if (!this.#waiting.includes(waiter)) return leave;
    try {
      await withDeadline(waitMs, () => this.#tooLate(access, waitMs), () => admitted, signal);
      return leave;
    } catch (error) {
      const place = this.#waiting.indexOf(waiter);
      if (place < 0) leave();
      else this.#waiting.splice(place, 1);
      this.#admitNext();
      throw error;
    }
  }

  #admitNext(): void {
    while (this.#waiting.length > 0 && !this.#changing) {
      const [next] = this.#waiting;
      if (next.access === "change" && this.#readers > 0) return;
      this.#waiting.shift();
      if (next.access === "read") this.#readers++;
      else this.#changing = true;
      next.admit();
    }
  }

  #tooLate(access: Access, waitMs: number): Failure {
    const message = `${this.device} was busy with another call for ${waitMs} ms`;
    return access === "read"
      ? new Failure("BUSY", message)
      : new Failure("LOCK_TIMEOUT", `${message}; nothing was sent`);
  }
}
