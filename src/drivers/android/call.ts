/** One driver call's commands: how their failures are read, and whether a change has left. */
import type { Code } from "../../core/catalog.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import { shorten } from "../../core/shorten.ts";
import type { AdbDevice, ShellResult } from "../adb/device.ts";

/** The device could not be reached at all, whatever was asked of it. */
export const UNREACHABLE: Code[] = [
  "DEVICE_NOT_FOUND",
  "DEVICE_OFFLINE",
  "DEVICE_UNAUTHORIZED",
  "ADB_SERVER_UNRESPONSIVE",
  "ADB_NOT_FOUND",
  "SOCKET_DENIED",
];

/** Many commands report a failure in these words and still exit 0. */
const ERROR_LINE = new RegExp(
  "^\\s*(Error\\b|Failure\\b|Failed\\b|Exception\\b|Security exception|[\\w.$]+Exception\\b|" +
    "Unknown (command|option)|Bad argument|Operation not allowed|Can't find service|" +
    "cmd: (Failure|Can't)|Usage:|Killed|Aborted)",
  "im",
);

export class Call {
  #sent = false;

  /** `goal` completes "Cannot ...". */
  constructor(readonly adb: AdbDevice, readonly goal: string, readonly signal: AbortSignal) {}

  /** The output of a command that changes nothing. */
  async read(command: string): Promise<string> {
    const result = await this.adb.shell(command, this.signal);
    const { stdout, stderr, exitCode } = result;
    const onlyErrors = stdout.trim() === "" && ERROR_LINE.test(stderr);
    if (exitCode !== 0 || onlyErrors) throw this.refused(errorTextOf(result));
    return stdout;
  }

  /** Sends a change. With `confidential`, no error quotes the output, which may repeat the command. */
  async send(command: string, { confidential = false } = {}): Promise<string> {
    const result = await this.track(this.adb.shell(command, this.signal));
    const output = `${result.stdout}\n${result.stderr}`;
    if (result.exitCode === 0 && !ERROR_LINE.test(output)) return output.trim();
    const exception = /\b(Security|NullPointer|IllegalArgument)Exception\b/.exec(output)?.[0];
    const said = confidential ? exception ?? `exit code ${result.exitCode}` : errorTextOf(result);
    throw injectionDenied(output) ?? this.refused(said);
  }

  /** Wraps whatever carries a change to the device. */
  async track<T>(change: Promise<T>): Promise<T> {
    try {
      const result = await change;
      this.#sent = true;
      return result;
    } catch (error) {
      if (!(error instanceof Failure && error.options.unsent)) this.#sent = true;
      throw error;
    }
  }

  refused(said: string): Failure {
    const why = said === "" ? "the device's answer was empty" : `the device says "${said}"`;
    return new Failure("DEVICE_REFUSED", `Cannot ${this.goal}: ${why}`);
  }

  /** A change's failure is `unsent` only if none of its commands can have arrived. */
  classifyFailure(error: unknown): unknown {
    if (!(error instanceof Failure) || error === this.signal.reason) return error;
    if (!this.#sent) return error.with({ unsent: true });
    if (!UNREACHABLE.includes(error.code)) return error.with({ unsent: false });
    const message =
      `The link to the device broke after a part of the action was sent: ${error.message}`;
    return new Failure("TRANSPORT_DEGRADED", message, { cause: error });
  }
}

/** For a command that not every device has: undefined if it is refused. A lost link still throws. */
export function unlessRefused<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => {
    if (hasCode(error, "DEVICE_REFUSED")) return undefined;
    throw error;
  });
}

/** The failure, if the output says that the phone takes no input from a computer. */
export function injectionDenied(output: string): Failure | undefined {
  if (!output.includes("INJECT_EVENTS")) return undefined;
  const message = "Cannot send input: the phone denies the INJECT_EVENTS permission";
  const hint = 'In the developer options, turn on "USB debugging (Security settings)".';
  return new Failure("DEVICE_REFUSED", message, { hint });
}

export function excerpt(output: string): string {
  const lines = output.split("\n").map((line) => line.trim());
  const telling = lines.filter((line) => line !== "" && !line.startsWith("at "));
  const from = Math.max(0, telling.findIndex((line) => ERROR_LINE.test(line)));
  return shorten(telling.slice(from, from + 3).join(" "), 400);
}

function errorTextOf({ stdout, stderr, exitCode }: ShellResult): string {
  return excerpt(`${stderr}\n${stdout}`) || `exit code ${exitCode}`;
}
