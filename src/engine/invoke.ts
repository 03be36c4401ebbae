/** The one way that a verb is run: validate, run it on its device if it has one, answer. */
import { type Envelope, exitCodeOf, failureEnvelope, successEnvelope } from "../core/envelope.ts";
import { type Failure, toFailure } from "../core/failure.ts";
import { parseArgs } from "./arguments.ts";
import type { Context } from "./context.ts";
import { type Reply, takesDevice, type Verb } from "./verb.ts";

/** A finished call, ready for any transport. It holds no secret. */
export interface Outcome extends Pick<Reply, "raw" | "human" | "image"> {
  envelope: Envelope;
  exit: number;
  /** For standard error, when the failure is a bug of ours. */
  stack?: string;
}

export function outcomeOfFailure(error: unknown): Outcome {
  const failure = toFailure(error);
  const envelope = failureEnvelope(failure);
  const stack = failure.code === "INTERNAL" ? stackOf(failure) : undefined;
  return { envelope, exit: exitCodeOf(envelope), stack, human: failure.options.human };
}

function stackOf({ cause, stack }: Failure): string | undefined {
  return cause instanceof Error ? cause.stack : stack;
}

export function outcomeOf({ data, hint, exit = 0, ...rest }: Reply): Outcome {
  return { envelope: successEnvelope(data, hint), exit, ...rest };
}

/** Never throws. */
export async function invoke(
  verb: Verb,
  input: Record<string, unknown>,
  context: Context,
): Promise<Outcome> {
  let outcome: Outcome;
  try {
    const args = parseArgs(verb, input);
    if (!takesDevice(verb)) outcome = outcomeOf(await verb.run(args, context));
    else {
      await verb.prepare?.(args, context);
      const { onDevice } = await import("./on_device.ts");
      outcome = await onDevice(verb, args, context);
    }
  } catch (error) {
    outcome = outcomeOfFailure(error);
  }
  // Masking text that has a syntax of its own would break it, so a verb masks what goes into `raw`.
  return { ...context.host.secrets.mask({ ...outcome, raw: undefined }), raw: outcome.raw };
}
