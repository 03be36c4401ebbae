/**
 * A resident mobilecli of our own. Any other mobilecli command would start a detached daemon that
 * keeps the caller's environment and outlives us, so that daemon is run here as a child, in a
 * private folder. Its socket takes the same calls as `mobilecli server start`, which only forwards
 * them from a port that is open to every user and web page on the host.
 */
import { sleep, untilAborted, withDeadline } from "../../core/clock.ts";
import type { Env } from "../../core/driver.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import { dirname, join } from "../../core/path.ts";
import { endProgram, type HostProgram, reasonIn, startProgram } from "../host_program.ts";
import { startWatchdog } from "../watchdog.ts";
import { type Address, callAt, type Request } from "./rpc.ts";

const START_MS = 15_000;
/** For closing an iPhone's tunnel and finishing a recording. */
const GRACE_MS = 3000;
/** macOS allows a socket's path 103 bytes, and the folder and file add up to 40. */
const LONGEST_TEMP_FOLDER = 60;
const KEPT_OUTPUT = 2000;

/** What mobilecli and the tools that it runs read. The rest may hold secrets. */
const PASSED_ON = new RegExp(
  "^(PATH|PATHEXT|HOME|USER|USERPROFILE|TMPDIR|TEMP|TMP|LANG|LC_\\w+|XDG_\\w+|SYSTEMROOT|" +
    "(LOCAL)?APPDATA|DEVELOPER_DIR|USBMUXD_SOCKET_ADDRESS|DBUS_SESSION_BUS_ADDRESS|" +
    "(HTTPS?|NO)_PROXY|SSL_CERT_(FILE|DIR)|ADB_SERVER_SOCKET|" +
    "ANDROID_(HOME|SDK_ROOT|ADB_SERVER_(PORT|ADDRESS))|MOBILECLI_(TOKEN|FLEET_URL|REMOTE_ONLY))$",
  "i",
);

export function mobilecliEnv(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.test(name)));
}

/** One run of the server. */
export class ServerProcess {
  /** mobilecli, with an environment in which its commands go to this process. */
  readonly program: HostProgram;
  readonly #home: string;
  readonly #children: { child: Deno.ChildProcess; end(): Promise<void> }[] = [];
  #address: Address;
  #output = "";
  #stopped?: Promise<void>;

  constructor({ path, env }: HostProgram) {
    const temp = env.TMPDIR || env.TEMP || "/tmp";
    const dir = temp.length > LONGEST_TEMP_FOLDER && Deno.build.os !== "windows" ? "/tmp" : temp;
    this.#home = Deno.makeTempDirSync({ dir, prefix: "mauto-ios-" });
    this.#address = { socket: join(this.#home, "daemon.sock") };
    this.program = { path, env: { ...mobilecliEnv(env), MOBILECLI_HOME: this.#home } };
  }

  get isRunning(): boolean {
    return this.#stopped === undefined;
  }

  async start(unixSockets: boolean, signal: AbortSignal): Promise<void> {
    this.#spawn(["daemon", "start"]);
    // It writes this file once it listens.
    const pidFile = join(this.#home, "daemon.pid");
    await this.#until(() => Deno.stat(pidFile), signal);
    if (unixSockets) return;
    const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const address = this.#address = { port: probe.addr.port };
    probe.close();
    this.#spawn(["server", "start", "--listen", `127.0.0.1:${address.port}`]);
    const greeting = { method: "server.info", goal: "start mobilecli" };
    await this.#until(() => callAt(address, greeting, signal), signal);
  }

  call(request: Request, signal: AbortSignal): Promise<unknown> {
    return callAt(this.#address, request, signal);
  }

  /** At once, so that a call that it still holds goes no further. */
  kill(): Promise<void> {
    if (this.isRunning) this.#children.forEach(({ child }) => endProgram(child));
    return this.stop();
  }

  /** Never throws. */
  stop(): Promise<void> {
    return this.#stopped ??= Promise.all(this.#children.map(({ end }) => end()))
      .then(() => Deno.remove(this.#home, { recursive: true })).catch(() => {});
  }

  #spawn(args: string[]): void {
    const child = startProgram(this.program, args, dirname(this.#home));
    this.#children.push({
      child,
      end: startWatchdog(child, { graceMs: GRACE_MS, folder: this.#home }),
    });
    child.stdin.close().catch(() => {});
    child.stdout.pipeTo(new WritableStream()).catch(() => {});
    // Only a failed start shows this. Later on, the server's log repeats typed text.
    const write = (text: string) => void (this.#output = (this.#output + text).slice(-KEPT_OUTPUT));
    child.stderr.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }))
      .catch(() => {});
    child.status.then(() => this.stop());
  }

  async #until(succeeds: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
    while (!await succeeds().then(() => true, () => false)) {
      await sleep(10, signal);
      if (this.isRunning) continue;
      await this.stop();
      const tooOld = /unknown command/.test(this.#output);
      throw cannotStart(this.program, tooOld ? "it is too old" : reasonIn(this.#output));
    }
  }
}

function cannotStart({ path }: HostProgram, why: string): Failure {
  return new Failure("HELPER_NOT_FOUND", `Cannot start ${path}: ${why || "it exited at once"}`, {
    hint: "mauto needs mobilecli 1.0.9 or later: run `npm install -g mobilecli`.",
    unsent: true,
  });
}

/** Starts its process when one is needed, and again after that has ended. */
export class MobilecliServer {
  #current?: { process: ServerProcess; started: Promise<void> };
  #ending: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(
    private readonly mobilecli: HostProgram,
    private readonly unixSockets = Deno.build.os !== "windows",
  ) {}

  async process(signal: AbortSignal): Promise<ServerProcess> {
    if (this.#closed) throw new Error("The session is closed");
    if (!this.#current?.process.isRunning) {
      this.#ending = Promise.all([this.#ending, this.#current?.process.stop()]);
      const process = new ServerProcess(this.mobilecli);
      const late = () => cannotStart(this.mobilecli, `it did not listen in ${START_MS / 1000} s`);
      const started = withDeadline(START_MS, late, (own) => process.start(this.unixSockets, own));
      started.catch(() => process.kill());
      this.#current = { process, started };
    }
    const { process, started } = this.#current;
    await untilAborted(started, signal);
    return process;
  }

  /** For a call that changes nothing and names no device. */
  async ask(request: Request, signal: AbortSignal): Promise<unknown> {
    const process = await this.process(signal);
    try {
      return await process.call(request, signal);
    } catch (error) {
      if (!hasCode(error, "TRANSPORT_DEGRADED")) throw error;
      if (error.options.unsent) await process.kill();
      return await (await this.process(signal)).call(request, signal);
    }
  }

  /** The next call starts it again. */
  async stop(): Promise<void> {
    await Promise.all([this.#ending, this.#current?.process.stop()]);
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.stop();
  }
}
