/** What a verb or a test is given besides its arguments. The app layer supplies all of it. */
import type { NetworkUse } from "../actions/network/listen.ts";
import type { DeviceSession } from "../actions/session.ts";
import type { Capability, DeviceInfo, Env } from "../core/driver.ts";
import type { Failure } from "../core/failure.ts";
import type { Device } from "../device/device.ts";
import type { DeviceChoice, DeviceRequest } from "../device/lease.ts";
import type { Secrets } from "../device/secrets.ts";
import type { DeviceState } from "../device/state.ts";
import type { Traces } from "../device/trace.ts";
import type { Workspace } from "../workspace/locate.ts";

/** The caller's side of one call. The daemon's own directory and environment mean nothing. */
export interface Caller {
  cwd: string;
  env: Env;
  /** Fires when the caller cancels or goes away. */
  signal: AbortSignal;
  /** Whether a person is watching `progress`, and whether it may use colour. */
  watching: boolean;
  color: boolean;
  /** The reply will be printed for a person, so progress need not sum it up. */
  human?: boolean;
  /** One line of live progress: standard error in a shell, a notification over MCP. */
  progress(line: string): void;
  readStdin(): Promise<string>;
}

export interface Context extends Caller {
  workspace: Workspace;
  host: Host;
  /** In a step of a format that has variables: gives one a value. */
  setVariable?(name: string, value: string): void;
}

/** The context of one test, which adds its secrets to `secrets` and masks by them. */
export function inScopeOf<C extends Context>(context: C, secrets: Secrets): C {
  const progress = (line: string) => context.progress(secrets.maskText(line));
  return { ...context, progress, host: { ...context.host, secrets } };
}

export interface DeviceContext extends Context {
  /** For reads. Whatever changes the device goes through `session`. */
  device: Device;
  session: DeviceSession;
}

export interface Devices {
  /** `problems` are the sources that could not be asked. Throws if none could. */
  list(context: Context): Promise<{ devices: DeviceInfo[]; problems: Failure[] }>;
  choose(context: Context, request: DeviceRequest): Promise<DeviceChoice>;
  /** Gives a browser that is about to be chosen a head start. See `Provider.prepare`. */
  prepare(context: Context, request: DeviceRequest): Promise<AsyncDisposable | undefined>;
  /** Closes the device's driver and forgets its screens. Call it while holding the device, or after. */
  release(state: DeviceState): Promise<void>;
  /** Whether a driver for it is open, or is being opened. */
  isOpen(id: string): boolean;
}

export interface SessionStatus {
  pid: number;
  build: string;
  inFlight: number;
  device: string | null;
}

/** The workspace's daemon, seen from a client. */
export interface Daemon {
  status(workspace: Workspace): Promise<SessionStatus | undefined>;
  start(context: Context, options: { device?: string; idleMs?: number }): Promise<SessionStatus>;
  /** Says whether there was one to stop. */
  end(workspace: Workspace): Promise<boolean>;
}

/** What outlives a call. */
export interface Host {
  devices: Devices;
  daemon: Daemon;
  secrets: Secrets;
  traces: Traces;
  /** No daemon could be started, and this process ends with its one call. */
  endsWithCall?: boolean;
  /** The verb that the words start with. Throws if there is none, or it cannot be a step. */
  stepVerb(words: string[]): Promise<StepVerb>;
  /** While a test is compiled: what its steps so far will want of the app's requests. */
  networkUses?: NetworkUse[];
}

export type StepArgs = Record<string, unknown>;

/** A verb as a test's step calls it. Tests lie below the commands, and know them only by this. */
export interface StepVerb {
  name: string;
  needs: Capability[];
  /** Whether it has an argument of that name. */
  takes(key: string): boolean;
  changesDevice(args: StepArgs): boolean;
  usesNetwork?(args: StepArgs): NetworkUse;
  /** The arguments that the words after its name come to. A value is not yet checked. */
  parse(words: string[]): Promise<StepArgs>;
  /** Throws `ACTION_REJECTED` for what the verb would refuse. The `open` keys have no value yet. */
  check(args: StepArgs, open?: string[]): void;
  /** Refuses what the device cannot do, before the test's first step. */
  preflight(args: StepArgs, device: Device): Promise<void>;
  /** Runs it on the device that the test holds. Gives the reply's `data`. */
  run(
    args: StepArgs,
    context: Context & { session: DeviceSession },
    operationId?: string,
  ): Promise<StepArgs>;
}
