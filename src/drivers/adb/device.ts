/** One device behind an adb server. Each call takes a new socket, so there is nothing to reconnect. */
import { concat } from "../../core/bytes.ts";
import { messageOf } from "../../core/failure.ts";
import { checkLimit } from "../../core/limits.ts";
import type { AdbServer } from "./server.ts";
import { decode, linkLost, uint32At, type Wire } from "./wire.ts";

export interface ShellResult {
  stdout: string;
  /** Empty on a device without shell v2, where it is mixed into `stdout`. */
  stderr: string;
  exitCode: number;
}

type Input = AsyncIterable<Uint8Array>;

interface ExecStreams {
  input?: Input;
  /** Called with each part of the output as it arrives. */
  onOutput?(part: Uint8Array): void;
}

const [STDOUT, STDERR, EXIT] = [1, 2, 3];
const END_MARKER = "mauto-exit:";

/** No error from here quotes a command, since one may hold a secret. */
export class AdbDevice {
  /** While it is set, each command and its reply are added, with whatever text they hold. */
  transcript?: { command: string; reply: string }[];
  #hasShellV2 = true;

  constructor(readonly server: AdbServer, readonly serial: string) {}

  /** Runs a command line to its end. Build it with `sh`. A stream that ends early is a lost link. */
  shell(command: string, signal: AbortSignal): Promise<ShellResult> {
    const describe = ({ stdout, stderr, exitCode }: ShellResult) =>
      `${stdout}${stderr}[exit ${exitCode}]`;
    return this.transcribed(command, this.#shell(command, signal), describe);
  }

  /** Adds an exchange to the transcript, if one is being kept. */
  transcribed<T>(command: string, work: Promise<T>, describe: (reply: T) => string): Promise<T> {
    if (!this.transcript) return work;
    const entry = { command, reply: "[no reply]" };
    this.transcript.push(entry);
    work.then(
      (reply) => entry.reply = describe(reply),
      (error) => entry.reply = `[${messageOf(error)}]`,
    );
    return work;
  }

  async #shell(command: string, signal: AbortSignal): Promise<ShellResult> {
    if (this.#hasShellV2) {
      using wire = await this.server.transport(this.serial, signal);
      const refusal = await wire.during(signal, () => wire.request(`shell,v2,raw:${command}`));
      if (refusal === undefined) return await wire.during(signal, () => readShell(wire));
      // A link that drops as the command starts is refused in the same words.
      if (!await this.#lacksShellV2(signal)) throw linkLost(`adb says "${refusal}"`);
      this.#hasShellV2 = false;
    }
    const output = decode(await this.#exec(`${command}; echo ${END_MARKER}$?`, signal));
    const at = output.lastIndexOf(END_MARKER);
    const code = at < 0 ? null : /^(\d+)\r?\n$/.exec(output.slice(at + END_MARKER.length));
    if (!code) throw linkLost("the command's output ended early");
    return { stdout: output.slice(0, at), stderr: "", exitCode: Number(code[1]) };
  }

  /** Raw output, with no exit code: the caller must check that it is whole. */
  exec(command: string, signal: AbortSignal, streams?: ExecStreams): Promise<Uint8Array> {
    const describe = (bytes: Uint8Array) =>
      bytes.includes(0) ? `[${bytes.length} bytes]` : decode(bytes);
    return this.transcribed(command, this.#exec(command, signal, streams), describe);
  }

  async #exec(
    command: string,
    signal: AbortSignal,
    { input, onOutput }: ExecStreams = {},
  ): Promise<Uint8Array> {
    using wire = await this.open(`exec:${command}`, signal);
    return await wire.during(signal, async () => {
      // A command that refuses its input stops reading it, and its output says why.
      const fed = input && feed(wire, input).catch(() => {});
      const output = await wire.readToEnd(onOutput);
      wire.close();
      await fed;
      return output;
    });
  }

  /** A stream to a service, such as `tcp:8383` or `sync:`. The caller closes it. */
  async open(service: string, signal: AbortSignal): Promise<Wire> {
    const wire = await this.server.transport(this.serial, signal);
    try {
      const refusal = await wire.during(signal, () => wire.request(service));
      if (refusal === undefined) return wire;
      throw linkLost(`adb says "${refusal}"`).with({ details: { refusal } });
    } catch (error) {
      wire.close();
      throw error;
    }
  }

  #lacksShellV2(signal: AbortSignal): Promise<boolean> {
    return this.server.query(`host-serial:${this.serial}:features`, signal)
      .then((features) => !features.split(",").includes("shell_v2"), () => false);
  }
}

async function feed(wire: Wire, input: Input): Promise<void> {
  for await (const chunk of input) await wire.write(chunk);
}

/** Reads the packets of a `shell,v2` stream, up to the one with the exit code. */
export async function readShell(wire: Wire): Promise<ShellResult> {
  const stdout: Uint8Array[] = [];
  const stderr: Uint8Array[] = [];
  for (let total = 0;;) {
    const head = await wire.read(5);
    const length = uint32At(head, 1);
    checkLimit("replyBytes", total += head.length + length, "The command's output");
    const data = await wire.read(length);
    if (head[0] === STDOUT) stdout.push(data);
    if (head[0] === STDERR) stderr.push(data);
    if (head[0] !== EXIT) continue;
    if (length === 0) throw linkLost("the exit packet holds no code");
    return { stdout: decode(concat(stdout)), stderr: decode(concat(stderr)), exitCode: data[0] };
  }
}
