/** A verb is defined once. Its flags, help, MCP tool and reference page all come from here. */
import type * as z from "zod";
import type { NetworkUse } from "../actions/network/listen.ts";
import type { Capability } from "../core/driver.ts";
import { type Outcome, successEnvelope } from "../core/envelope.ts";
import type { Device } from "../device/device.ts";
import type { Context, DeviceContext, Host } from "../runner/context.ts";

/** A verb by name with its arguments by key, however it came in. */
export interface Call {
  /** How many words of its command line were left over. */
  ignoredWords?: number;
  verb: string;
  args: Record<string, unknown>;
}

export interface CommandContext extends Context {
  host: Host & {
    /** For a verb that is another's spelling, or that chooses its device late. */
    invoke(verb: Verb, args: Call["args"], context: CommandContext): Promise<Outcome>;
  };
}

/** A verb never prints or exits: it returns this, or throws a `Failure`. */
export interface Reply extends Pick<Outcome, "raw" | "human" | "image"> {
  data?: unknown;
  hint?: string;
  /** With `raw`, for a verb that keeps another tool's exit codes. */
  exit?: number;
}

export function outcomeOf({ data, hint, exit = 0, ...rest }: Reply): Outcome {
  return { envelope: successEnvelope(data, hint), exit, ...rest };
}

/** Keys are snake_case, and become `--kebab-case` flags. Describe each: that is its help. */
export type Args = z.ZodObject;

interface Definition<A extends Args> {
  /** One or two words: `tap`, `config get`. */
  name: string;
  summary: string;
  /** Whole command lines. Help shows them, and a test parses them. */
  examples: string[];
  args: A;
  /** The keys that stand bare on the command line, in order. The last may be an array. */
  positionals?: (keyof z.input<A> & string)[];
  /** Another spelling of a flag, such as `{ id: "--resource-id" }` or `{ env: "-e" }`. */
  aliases?: Record<string, string>;
  /** The exit code for a wrong command line, where another tool's codes are kept. */
  usageExit?: number;
  /** It can remove or overwrite something that the user made. */
  destructive?: boolean;
  /** It can take minutes, so it reports progress and ends cleanly on Ctrl-C. */
  long?: boolean;
  /** False if it makes no sense as a `mauto:` step inside a test. */
  step?: false;
  /**
   * Removes an earlier call's outputs, which would pass for this one's if it is refused. It gets
   * the arguments unchecked, and must not throw.
   */
  discardStale?(given: Record<string, unknown>, cwd: string): Promise<void>;
}

/** Gets no device. It may still take some from `context.host.devices`, as `run` does. */
export interface PlainVerb<A extends Args = Args> extends Definition<A> {
  /** `none` changes nothing at all; `writes` changes files, the session or devices that it takes. */
  effect: "none" | "writes";
  /** It shows progress even in a pipe, and prints words in place of JSON on a terminal. */
  narrates?: boolean;
  run(args: z.output<A>, context: CommandContext): Reply | Promise<Reply>;
}

/** Runs in its device's queue, and gains `--device`, `--driver` and `--timing`. */
export interface DeviceVerb<A extends Args = Args> extends Definition<A> {
  /** A `change` runs alone, is journaled and gains `--operation-id`. */
  effect: "read" | "change";
  /** For a read that some arguments turn into a change. */
  changesWhen?(args: z.output<A>): boolean;
  needs?: Capability[];
  /** What it sets up lives in this process, and is of use only to later calls. */
  outlastsCall?: boolean;
  /**
   * As a step: refuses, before the test begins, what `needs` cannot express. The arguments are as
   * they were written, so a value may still be a variable.
   */
  preflight?(args: Record<string, unknown>, device: Device): void | Promise<void>;
  /** A test with such a step hears requests from its start. Values from variables are absent. */
  usesNetwork?(args: Partial<z.output<A>>): NetworkUse;
  /** Refuses arguments that contradict each other, before a daemon is started. */
  check?(args: z.output<A>): void;
  /** Gets or checks what needs the caller, such as a file, before any device is reached. */
  prepare?(args: z.output<A>, context: Context): void | Promise<void>;
  run(args: z.output<A>, context: DeviceContext): Promise<Reply>;
}

export type Verb = PlainVerb | DeviceVerb;

export function defineVerb<A extends Args>(verb: DeviceVerb<A>): Verb {
  return verb as unknown as Verb;
}

export function definePlainVerb<A extends Args>(verb: PlainVerb<A>): Verb {
  return verb as unknown as Verb;
}

export function takesDevice(verb: Verb): verb is DeviceVerb {
  return verb.effect !== "none" && verb.effect !== "writes";
}

export function changesDevice(verb: Verb, args: Record<string, unknown>): boolean {
  return takesDevice(verb) && (verb.effect === "change" || verb.changesWhen?.(args) === true);
}
