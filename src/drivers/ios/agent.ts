/** The link to one device: mobilecli's server, and its XCUITest agent on the device. */
import { clock, serialQueue, untilAborted } from "../../core/clock.ts";
import { Failure, hasCode, toFailure } from "../../core/failure.ts";
import { runProgram } from "../host_program.ts";
import { failureOf } from "./failures.ts";
import type { Request } from "./rpc.ts";
import type { MobilecliServer, ServerProcess } from "./server.ts";
import { runningApps, type Simctl, stopApp } from "./simulator.ts";

/** Signing the agent for an iPhone may put a prefix before this. */
export const AGENT_APP = "com.mobilenext.devicekit-iosUITests.xctrunner";
const CLEAN_UP_MS = 5000;
/** Only a call that directly follows an answer can count on the agent being alive. */
const IDLE_MS = 10;

/**
 * mobilecli picks a free port for a simulator's agent well before the agent takes it. Two that
 * start together get the same port, and then both devices' calls reach one of them. Any call
 * starts an agent that has died.
 */
const oneStartAtATime = serialQueue();
let startsUnderWay = 0;

export interface AgentOptions {
  id: string;
  simulator: boolean;
  server: MobilecliServer;
  /** For a simulator on a Mac with Xcode. */
  simctl?: Simctl;
  /** Whether another simulator is booted. */
  hasNeighbours?(): boolean;
}

export class Agent {
  /** Things to tell the user once. */
  readonly notices: string[] = [];
  /** The server process through which the agent has answered. */
  #connected?: ServerProcess;
  #connections = 0;
  #answeredAt = 0;
  #startedByUs = false;
  #abandoning: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(readonly options: AgentOptions) {}

  get restarts(): number {
    return Math.max(0, this.#connections - 1);
  }

  /** Starts the agent with a read, so that no change waits in the server for it to start. */
  async connect(signal: AbortSignal): Promise<ServerProcess> {
    if (this.#closed) throw new Error("The session is closed");
    const known = this.#connected;
    if (known?.isRunning && !this.#mayStartBesideAnother()) return known;
    // A start can take half a minute, for which a live agent need not wait.
    if (known?.isRunning && startsUnderWay > 0 && await this.#isAlive(signal)) return known;
    startsUnderWay++;
    try {
      await untilAborted(this.#abandoning, signal);
      return await oneStartAtATime(signal, () => this.#start(signal));
    } catch (error) {
      throw error instanceof Failure && !signal.aborted ? error.with({ unsent: true }) : error;
    } finally {
      startsUnderWay--;
    }
  }

  ask(request: Request, signal: AbortSignal): Promise<unknown> {
    return this.#withServer((process) => process.call(this.#addressed(request), signal), signal);
  }

  async send(request: Request, signal: AbortSignal): Promise<void> {
    await this.change(request, (process) => process.call(this.#addressed(request), signal), signal);
  }

  /** Runs what changes the device. One that gets no answer is kept from happening later. */
  change<T>(
    { goal }: { goal: string },
    run: (process: ServerProcess) => Promise<T>,
    signal: AbortSignal,
  ): Promise<T> {
    return this.#withServer(async (process) => {
      signal.throwIfAborted();
      // A listener, since at a deadline the reply is written before the rejection arrives here.
      const abandon = () => this.#abandon(process, goal);
      signal.addEventListener("abort", abandon);
      try {
        return await run(process);
      } catch (error) {
        const unanswered = hasCode(error, "TRANSPORT_DEGRADED") && !error.options.unsent;
        if (unanswered && !signal.aborted) await abandon();
        throw error;
      } finally {
        signal.removeEventListener("abort", abandon);
      }
    }, signal);
  }

  /** An iPhone's agent ends with the server. A simulator's is a process of the host's. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#abandoning;
    await this.options.server.stop();
    if (this.#startedByUs) await this.#stopOnSimulator();
  }

  #mayStartBesideAnother(): boolean {
    const { simulator, hasNeighbours } = this.options;
    return simulator && clock.now() - this.#answeredAt > IDLE_MS && !!hasNeighbours?.();
  }

  async #isAlive(signal: AbortSignal): Promise<boolean> {
    const { simctl } = this.options;
    const running = simctl && await runningApps(simctl, signal).catch(() => undefined);
    return !!running?.includes(AGENT_APP);
  }

  #addressed(request: Request): Request {
    return { ...request, params: { ...request.params, deviceId: this.options.id } };
  }

  /** The server leaves after half an hour without a call, which may be just now. */
  async #withServer<T>(run: (process: ServerProcess) => Promise<T>, signal: AbortSignal) {
    const process = await this.connect(signal);
    try {
      const answer = await run(process);
      this.#answeredAt = clock.now();
      return answer;
    } catch (error) {
      this.#answeredAt = -Infinity;
      if (!hasCode(error, "TRANSPORT_DEGRADED") || !error.options.unsent) throw error;
      await process.kill();
      return await run(await this.connect(signal));
    }
  }

  async #start(signal: AbortSignal): Promise<ServerProcess> {
    if (this.#connected?.isRunning && !this.#mayStartBesideAnother()) return this.#connected;
    const { server, simctl, simulator } = this.options;
    const process = await server.process(signal);
    const isNew = process !== this.#connected;
    if (simctl && isNew && !this.#startedByUs) {
      const running = await runningApps(simctl, signal).catch(() => [AGENT_APP]);
      this.#startedByUs = !running.includes(AGENT_APP);
    }
    const greeting = this.#addressed({ method: "device.info", goal: "reach the device" });
    try {
      await process.call(greeting, signal);
    } catch (error) {
      if (!simulator || !/agent is not installed/.test(toFailure(error).message)) throw error;
      await this.#install(process, signal);
      await process.call(greeting, signal);
    }
    if (isNew) this.#connections++;
    this.#answeredAt = clock.now();
    return this.#connected = process;
  }

  async #install({ program }: ServerProcess, signal: AbortSignal): Promise<void> {
    const args = ["agent", "install", "--device", this.options.id];
    const { success, stdout, stderr } = await runProgram(program, args, signal);
    if (!success) throw failureOf(stderr || stdout, { goal: "install mobilecli's agent" });
    this.notices.push("Installed mobilecli's agent on the simulator.");
  }

  /** The server and the agent both finish a call whose caller has gone, so both are ended. */
  #abandon(process: ServerProcess, goal: string): Promise<unknown> {
    this.notices.push(
      `The request to ${goal} was abandoned, but the device may still act on it a moment ` +
        "from now. Observe the screen before repeating it.",
    );
    return this.#abandoning = Promise.all([process.kill(), this.#stopOnSimulator()]);
  }

  async #stopOnSimulator(): Promise<void> {
    const { simctl } = this.options;
    if (simctl) await stopApp(simctl, AGENT_APP, AbortSignal.timeout(CLEAN_UP_MS)).catch(() => {});
  }
}
