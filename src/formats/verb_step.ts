/** A `mauto:` step: any verb, written as its command line. Every format has it. */
import { split } from "shlex";
import type { NetworkUse } from "../actions/network/listen.ts";
import { Failure } from "../core/failure.ts";
import type { Device } from "../device/device.ts";
import { invalidFile, type Position } from "../parsing/position.ts";
import { asText, type YamlNode } from "../parsing/yaml_node.ts";
import type { Context, StepArgs, StepVerb } from "../runner/context.ts";
import type { StepResult } from "../runner/result.ts";
import type { RunOptions, StepRun } from "../runner/test.ts";
import type { Include, IncludeRun } from "./include.ts";

/** A reply of theirs says no more than that the step passed, or may hold a token. */
const CHECKS = ["assert", "wait", "request", "as"];

/** A line is split with a shell's quoting. No shell sees it. */
export function commandWords(line: string | string[], at: Position): string[] {
  let words: string[];
  try {
    words = typeof line === "string" ? split(line) : line;
  } catch {
    throw invalidFile(
      at,
      "a quote in this command line is not closed",
      "Close it, or give the words as a list.",
    );
  }
  if (words.length > 0) return words;
  throw invalidFile(at, "a mauto step needs a verb", "For example: tap --text Pay");
}

export function lineIn(node: YamlNode): string | string[] {
  return node.kind === "list"
    ? node.items.map((it) => asText(it, "each item of a mauto step"))
    : asText(node, "mauto");
}

/** Applies `change` to each text among the arguments. */
export async function mapTexts(
  args: StepArgs,
  change: (text: string) => unknown,
): Promise<StepArgs> {
  const one = (value: unknown) => typeof value === "string" ? change(value) : value;
  const changed: StepArgs = {};
  for (const [key, value] of Object.entries(args)) {
    changed[key] = Array.isArray(value) ? await Array.fromAsync(value, one) : await one(value);
  }
  return changed;
}

function givenSecret({ secret_env: name }: StepArgs, { variables }: RunOptions) {
  return typeof name === "string" && Object.hasOwn(variables, name)
    ? { [name]: variables[name] }
    : {};
}

export class VerbStep {
  /** `compile` sets `include` for `run FILE`, and `call` for any other verb. */
  call!: { verb: StepVerb; args: StepArgs };
  include?: Include;
  /** For a network verb: what all the steps of its test want, once that is compiled. */
  #networkUses?: NetworkUse[];

  /** Paths in it start from `folder`. */
  constructor(readonly words: string[], readonly at: Position, readonly folder: string) {}

  /**
   * Checks it with the verb's own definition. Flags are read before any variable is filled in, so
   * a value is never split and never taken for a flag.
   */
  async compile(
    context: Context,
    options: RunOptions,
    hasVariable: (text: string) => boolean,
  ): Promise<this> {
    if (this.words[0] === "run") {
      const { Include } = await import("./include.ts");
      const step = { words: this.words.slice(1), at: this.at, folder: this.folder };
      this.include = await Include.compile(step, context, options, hasVariable);
      return this;
    }
    try {
      const verb = await context.host.stepVerb(this.words);
      const args = await verb.parse(this.words);
      const isOpen = (value: unknown) => typeof value === "string" && hasVariable(value);
      const open = Object.keys(args).filter((key) => [args[key]].flat().some(isOpen));
      verb.check(args, open);
      if (verb.usesNetwork) {
        const known = Object.entries(args).filter(([key]) => !open.includes(key));
        this.#networkUses = context.host.networkUses;
        this.#networkUses?.push(verb.usesNetwork(Object.fromEntries(known)));
      }
      this.call = { verb, args };
      return this;
    } catch (error) {
      throw error instanceof Failure ? invalidFile(this.at, error.message, error.hint) : error;
    }
  }

  async preflight(device: Device): Promise<void> {
    if (this.include) return this.include.preflight(device);
    await this.call.verb.preflight(this.call.args, device);
    if (this.#networkUses?.every(({ serves }) => !serves)) {
      (await import("../actions/network/listen.ts")).needWayIn(device);
    }
  }

  /** The variables to which it gives a value. */
  get captures(): string[] {
    if (this.include) return [];
    return [this.call.args.capture ?? []].flat().map((it) => String(it).split("=")[0]);
  }

  async run(
    run: StepRun,
    fill: (text: string) => string | Promise<string>,
    { setVariable, ...how }: IncludeRun & Pick<Context, "setVariable"> = {},
  ): Promise<void> {
    const { include } = this;
    if (include) {
      return await include.run(run, await Array.fromAsync(include.pairs, (it) => fill(it)), how);
    }
    const { verb, args: written } = this.call;
    const args = await mapTexts(written, fill);
    const data = await verb.run(args, {
      ...run.context,
      // `--secret-env` reads what `-e` gave, too.
      env: { ...run.context.env, ...givenSecret(args, run.options) },
      cwd: this.folder,
      session: run.session,
      setVariable,
    });
    this.report(run.result, args, data);
  }

  /** A read is there for what it gives, so the step keeps that. */
  report(result: StepResult, args: StepArgs, data: StepArgs): void {
    const { verb } = this.call;
    if (!verb.changesDevice(args) && !CHECKS.includes(verb.name)) result.data = { result: data };
  }
}
