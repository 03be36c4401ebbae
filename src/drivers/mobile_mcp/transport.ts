/** MCP on a child's pipes, a message a line. */
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types";
import { checkLimit } from "../../core/limits.ts";
import { endProgram } from "../host_program.ts";

export class ChildTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  #input: WritableStreamDefaultWriter<Uint8Array>;
  #ended?: Promise<void>;

  constructor(private readonly child: Deno.ChildProcess) {
    this.#input = child.stdin.getWriter();
  }

  get isOpen(): boolean {
    return this.#ended === undefined;
  }

  start(): Promise<void> {
    // Its log repeats every argument and reply, typed text too.
    this.child.stderr.pipeTo(new WritableStream()).catch(() => {});
    // Output that is not MCP leaves no way to pair calls and replies, so it ends the child too.
    this.#receive().catch(() => {}).then(() => this.close());
    return Promise.resolve();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.#input.write(new TextEncoder().encode(JSON.stringify(message) + "\n"));
  }

  /** Kills, since the child reads neither input nor signals while it waits for a helper. */
  close(): Promise<void> {
    return this.#ended ??= this.#end();
  }

  async #end(): Promise<void> {
    endProgram(this.child);
    await this.child.status;
    await this.#input.abort().catch(() => {});
    this.onclose?.();
  }

  async #receive(): Promise<void> {
    let pending = "";
    for await (const chunk of this.child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = chunk.split("\n");
      lines[0] = pending + lines[0];
      pending = lines.pop() ?? "";
      checkLimit("replyBytes", pending.length, "The reply from mobile-mcp");
      for (const line of lines) if (line.trim()) this.onmessage?.(JSON.parse(line));
    }
  }
}
