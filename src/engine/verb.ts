/** A verb is defined once. Its flags, help, MCP tool and reference page all come from here. */
import type * as z from "zod";
import type { Capability } from "../core/driver.ts";
import type { Context, DeviceContext } from "./context.ts";

/** A verb never prints or exits: it returns this, or throws a `Failure`. */
export interface Reply {
  data?: unknown;
  hint?: string;
  /** Printed as it is, in place of the envelope. */
  raw?: string;
  /** What `--human` prints, where the general rendering of `data` would not do. */
  human?: string;
  /** With `raw`, for a verb that keeps another tool's exit codes. */
  exit?: number;
  /** An image file that the reply is about. An MCP client is shown it. */
  image?: string;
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
}

/** Gets no device. It may still take some from `context.host.devices`, as `run` does. */
export interface PlainVerb<A extends Args = Args> extends Definition<A> {
  /** `none` changes nothing at all; `writes` changes files, the session or devices that it takes. */
  effect: "none" | "writes";
  /** It can take minutes, so it reports progress and ends cleanly on Ctrl-C. */
  long?: boolean;
  /** It is there to be watched: it shows progress even in a pipe, and speaks to a terminal in words. */
  narrates?: boolean;
  run(args: z.output<A>, context: Context): Reply | Promise<Reply>;
}

/** Runs in its device's queue, and gains `--device`, `--driver` and `--timing`. */
export interface DeviceVerb<A extends Args = Args> extends Definition<A> {
  /** A `change` runs alone, is journaled and gains `--operation-id`. */
  effect: "read" | "change";
  /** For a read that some arguments turn into a change. */
  changesWhen?(args: z.output<A>): boolean;
  needs?: Capability[];
  long?: boolean;
  /** It is there to be watched: it shows progress even in a pipe, and speaks to a terminal in words. */
  narrates?: boolean;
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

/** Verbs by name, each loaded only when it is called. */
export type VerbTable = Record<string, () => Promise<Verb>>;
