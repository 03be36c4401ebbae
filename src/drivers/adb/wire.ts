/** One socket to the adb server, read in exact amounts. Any break is `TRANSPORT_DEGRADED`. */
import { concat } from "../../core/bytes.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import { checkLimit } from "../../core/limits.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const REPLY = "The device's reply";
const SMALLEST_READ = 2048;
const LARGEST_READ = 256 * 1024;

export function encode(text: string): Uint8Array {
  return encoder.encode(text);
}

export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function uint32At(bytes: Uint8Array, offset: number): number {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint32(offset, true);
}

export function linkLost(why: string, cause?: unknown): Failure {
  return new Failure("TRANSPORT_DEGRADED", `The connection to the device broke: ${why}`, { cause });
}

export class Wire implements Disposable {
  #held: Uint8Array = new Uint8Array(0);
  #readSize = SMALLEST_READ;
  #closed = false;

  constructor(private readonly socket: Deno.Conn) {}

  /** Runs `work`; when the signal fires, the socket is closed and its reason thrown. */
  async during<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const close = () => this.close();
    if (signal.aborted) close();
    signal.addEventListener("abort", close, { once: true });
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      throw error;
    } finally {
      signal.removeEventListener("abort", close);
    }
  }

  async write(bytes: Uint8Array): Promise<void> {
    try {
      for (let at = 0; at < bytes.length;) at += await this.socket.write(bytes.subarray(at));
    } catch (error) {
      throw linkLost(messageOf(error), error);
    }
  }

  /** Whatever comes next, or null at the end of the stream. */
  async readSome(): Promise<Uint8Array | null> {
    if (this.#held.length > 0) {
      const held = this.#held;
      this.#held = new Uint8Array(0);
      return held;
    }
    const buffer = new Uint8Array(this.#readSize);
    const count = await this.socket.read(buffer).catch((error) => {
      throw linkLost(messageOf(error), error);
    });
    if (count === null) return null;
    if (count < buffer.length) return buffer.slice(0, count);
    this.#readSize = Math.min(this.#readSize * 8, LARGEST_READ);
    return buffer;
  }

  /** Puts back the unused end of what `readSome` has just given. */
  unread(bytes: Uint8Array): void {
    this.#held = bytes;
  }

  async read(count: number): Promise<Uint8Array> {
    checkLimit("replyBytes", count, REPLY);
    const parts: Uint8Array[] = [];
    for (let missing = count; missing > 0;) {
      const part = await this.readSome();
      if (!part) throw linkLost("the stream ended early");
      parts.push(part.subarray(0, missing));
      this.unread(part.subarray(missing));
      missing -= part.length;
    }
    return concat(parts);
  }

  async readToEnd(onPart?: (part: Uint8Array) => void): Promise<Uint8Array> {
    const parts: Uint8Array[] = [];
    let total = 0;
    for (let part; (part = await this.readSome());) {
      checkLimit("replyBytes", total += part.length, REPLY);
      parts.push(part);
      onPart?.(part);
    }
    return concat(parts);
  }

  /** Four hex digits of length, then text. */
  async readBlock(): Promise<string> {
    const length = decode(await this.read(4));
    if (!/^[0-9a-f]{4}$/i.test(length)) throw linkLost("the reply is not adb's protocol");
    return decode(await this.read(parseInt(length, 16)));
  }

  /** Sends a request. Gives undefined for `OKAY`, and the server's reason for `FAIL`. */
  async request(text: string): Promise<string | undefined> {
    const body = encode(text);
    if (body.length > 0xffff) {
      const message = `Cannot send a command of ${body.length} bytes: adb takes at most 65535`;
      throw new Failure("LIMIT_EXCEEDED", message, { unsent: true, details: { max: 0xffff } });
    }
    await this.write(concat([encode(body.length.toString(16).padStart(4, "0")), body]));
    const status = decode(await this.read(4));
    if (status === "OKAY") return undefined;
    if (status === "FAIL") return await this.readBlock();
    throw linkLost("the reply is not adb's protocol");
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.socket.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
