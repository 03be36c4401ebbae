/** A verb's arguments as flags. This is the one file that knows commander. */
import { Command, CommanderError, Option } from "commander";
import { flagOf } from "../../commands/arguments.ts";
import type { Verb } from "../../commands/verb.ts";
import { Failure } from "../../core/failure.ts";
import { nearest } from "../../core/nearest.ts";
import { flagsOf, usageOf } from "./help.ts";
import { convert } from "./words.ts";

export interface Flags {
  args: Record<string, unknown>;

  help: boolean;
  /** The words that belong to no flag. */
  bare: string[];
  /** Why the line is wrong. The rest is then what could be read of it. */
  refusal?: Failure;
  /** A flag has two values, of which the last counts. That is refused where a verdict hangs on it. */
  repeat?: Failure;
}

/** Elsewhere the last value counts, but here it could be the wrong device. */
const GIVEN_ONCE = ["device", "platform"];

export function parseFlags(verb: Verb, argv: string[]): Flags {
  const flags: Flags = { args: {}, help: false, bare: [] };
  const command = new Command().exitOverride().helpOption(false).allowExcessArguments()
    .showSuggestionAfterError(false).configureOutput({ outputError: () => {} });

  const listen = (spelling: string, take: (value: string) => void) => {
    const option = new Option(spelling);
    command.addOption(option).on(`option:${option.name()}`, take);
  };
  // The caller has seen it already.
  listen("--human", () => {});
  listen("-h, --help", () => flags.help = true);
  for (const { key, spellings, schema } of flagsOf(verb)) {
    for (const spelling of spellings) {
      listen(schema.type === "boolean" ? spelling : `${spelling} <value>`, (value) => {
        const earlierValue = schema.type === "array" ? undefined : flags.args[key];
        if (earlierValue !== undefined && earlierValue !== convert(schema, value)) {
          const twice = `${flagOf(key)} is given twice`;
          flags.repeat ??= refusal(verb, `${twice}, and only one value can count`);
          if (GIVEN_ONCE.includes(key)) {
            flags.refusal ??= refusal(verb, `${twice}: ${earlierValue} and ${value}`);
          }
        }
        const isNextWord = argv.some((it, at) => it === spelling && argv[at + 1] === value);
        if (isNextWord && command.options.some(({ long }) => long && long === value)) {
          flags.refusal ??= refusal(
            verb,
            `${spelling} needs a value, but the flag ${value} follows it`,
          );
        }
        const earlier = (flags.args[key] ?? []) as unknown[];
        flags.args[key] = schema.type === "array"
          ? [...earlier, convert(schema.items, value)]
          : convert(schema, value);
      });
    }
  }

  try {
    command.parse(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    flags.refusal ??= refusal(verb, error.message.replace(/^error: /, ""));
  }
  return { ...flags, bare: command.args };
}

function refusal(verb: Verb, problem: string): Failure {
  // What follows "=", or an unknown word after one dash, may be a secret.
  const unknown = /^unknown option '(--[\w-]*|-.?)/.exec(problem)?.[1];
  const allowed = flagsOf(verb).map(({ key }) => flagOf(key));
  const guess = unknown && nearest(unknown, allowed);
  const reason = problem.replace(
    /^option '(\S+).*' argument missing$/,
    "a value for $1 is required",
  );
  const message = unknown
    ? `Unknown flag ${unknown} for "${verb.name}"${guess ? `. Did you mean ${guess}?` : ""}`
    : `mauto ${verb.name}: ${reason}`;
  return new Failure("ACTION_REJECTED", message, {
    hint: `Usage: ${usageOf(verb)}. To list the flags: mauto help ${verb.name}`,
    details: { field: unknown, allowed, example: verb.examples[0] },
  });
}
