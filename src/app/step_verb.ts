/** Verbs as the steps of a test call them. */
import { VERB_PROFILE } from "../actions/profiles.ts";
import type { DeviceSession } from "../actions/session.ts";
import { flagOf, NOT_IN_A_STEP, parseArgs, rejected, schemaOf } from "../commands/arguments.ts";
import { splitVerb, VERBS } from "../commands/registry.ts";
import { changesDevice, takesDevice, type Verb } from "../commands/verb.ts";
import { unwrap } from "../core/envelope.ts";
import { Failure } from "../core/failure.ts";
import { mapTexts } from "../formats/verb_step.ts";
import type { Context, StepVerb } from "../runner/context.ts";
import { unknownVerb } from "./command_line/parse.ts";
import { convert, extraArgument, positionalsOf, surplusOf } from "./command_line/words.ts";
import { invoke } from "./invoke.ts";
import { invokeHeld } from "./invoke_on_device.ts";

export async function stepVerb(words: string[]): Promise<StepVerb> {
  const { name } = splitVerb(words);
  if (!name) throw unknownVerb(words);
  const verb = await VERBS[name]();
  if (verb.step === false) {
    throw new Failure("ACTION_REJECTED", `"${name}" cannot be a step of a test`, {
      hint: "Run it before or after the test.",
    });
  }
  return {
    name,
    needs: takesDevice(verb) ? verb.needs ?? [] : [],
    takes: (key) => key in verb.args.shape,
    changesDevice: (args) => changesDevice(verb, args),
    usesNetwork: takesDevice(verb) ? verb.usesNetwork : undefined,
    parse: (words) => argumentsIn(verb, splitVerb(words).rest),
    check: (args, open) => void parseArgs(verb, converted(verb, args, open), open),
    async preflight(args, device) {
      if (!takesDevice(verb)) return;
      device.need(verb.needs ?? [], `run ${name}`);
      await verb.preflight?.(args, device);
    },
    run: (args, context, operationId) => run(verb, args, context, operationId),
  };
}

async function argumentsIn(verb: Verb, words: string[]): Promise<Record<string, unknown>> {
  const { parseFlags } = await import("./command_line/flags.ts");
  const { args, bare, help, repeat, refusal = repeat } = parseFlags(verb, words);
  if (refusal && !help) throw refusal;
  const misplaced = help ? "help" : NOT_IN_A_STEP.find((key) => key in args);
  if (misplaced) throw rejected(verb, misplaced, `a step takes no ${flagOf(misplaced)}`);
  const [extra] = surplusOf(verb, bare);
  if (extra !== undefined) throw extraArgument(verb, extra);
  return { ...args, ...positionalsOf(verb, bare) };
}

/** A variable is filled in as text, also where the verb takes a number. */
function converted(verb: Verb, args: Record<string, unknown>, open: string[] = []) {
  const { properties } = schemaOf(verb);
  const valueOf = (key: string, value: unknown) =>
    typeof value === "string" && !open.includes(key) ? convert(properties[key], value) : value;
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, valueOf(key, value)]));
}

async function run(
  verb: Verb,
  given: Record<string, unknown>,
  context: Context & { session: DeviceSession },
  operationId?: string,
): Promise<Record<string, unknown>> {
  const { site } = context.session.options;
  // An address may be any argument of a verb, such as what it requests or expects.
  const input = converted(verb, site ? await mapTexts(given, (text) => site.moved(text)) : given);
  if (!takesDevice(verb)) {
    const { envelope } = await invoke(verb, input, {
      ...context,
      host: { ...context.host, invoke },
    });
    return { ...unwrap(envelope) as object };
  }
  const args = parseArgs(verb, input);
  await verb.prepare?.(args, context);
  // The verb keeps its own rules, and the format says what an action with no effect is worth.
  const { noEffect, togglesMustFlip } = context.session.options.profile;
  const session = context.session.with({ profile: { ...VERB_PROFILE, noEffect, togglesMustFlip } });
  const held = { ...context, session, device: session.device };
  return { ...unwrap((await invokeHeld(verb, args, held, operationId)).envelope) as object };
}
