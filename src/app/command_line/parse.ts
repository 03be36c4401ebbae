/** A command line becomes a call, or an answer of its own. Client and daemon both parse here. */
import { parseArgs, schemaOf } from "../../commands/arguments.ts";
import { ALL_GROUPS, type Groups, MAIN_GROUPS, splitVerb, VERBS } from "../../commands/registry.ts";
import type { Call, Verb } from "../../commands/verb.ts";
import { type Outcome, outcomeOfFailure, textOutcome } from "../../core/envelope.ts";
import { Failure } from "../../core/failure.ts";
import { nearest } from "../../core/nearest.ts";
import { VERSION } from "../../core/self.ts";
import type { Flags } from "./flags.ts";
import { overview, type VerbGroup, verbHelp, verbList } from "./help.ts";
import { extraArgument, positionalsOf, surplusOf } from "./words.ts";

export type Parsed = { human: boolean } & ({ call: Call } | { outcome: Outcome });

const HELP = ["help", "--help", "-h"];

/** What someone who knows Maestro or Playwright tries first. No likeness of spelling finds these. */
const KNOWN_ELSEWHERE = new Map([
  ["test", "run"],
  ["hierarchy", "observe"],
  ["click", "tap"],
  ["fill", "type"],
]);

/**
 * Never throws. A call that it gives has passed its verb's schema. `cwd` is for a line that is
 * meant to be run, and not only checked.
 */
export async function parseCommandLine(argv: string[], cwd?: string): Promise<Parsed> {
  const end = argv.indexOf("--");
  const human = (end < 0 ? argv : argv.slice(0, end)).includes("--human");
  let verb: Verb | undefined;
  try {
    const { name, rest } = splitVerb(argv);
    if (!name) {
      return {
        human,
        outcome: textOutcome(await withoutVerb(argv.filter((it) => it !== "--human"))),
      };
    }
    verb = await VERBS[name]();
    // `devices bogus` must not quietly list the devices.
    const [word] = rest.filter((it) => it !== "--human");
    if (subVerbsOf(name).length > 0 && !verb.positionals && !word?.startsWith("-")) {
      if (word !== undefined || schemaOf(verb).required) throw unknownVerb([name, word]);
    }
    // Loading commander is a fifth of the time that `guide` or `validate` takes.
    const flags: Flags = rest.some((it) => it.startsWith("-"))
      ? (await import("./flags.ts")).parseFlags(verb, rest)
      : { args: {}, help: false, bare: rest };
    if (flags.help) return { human, outcome: textOutcome(await helpFor([name])) };
    const args = { ...flags.args, ...positionalsOf(verb, flags.bare) };
    if (cwd !== undefined) await verb.discardStale?.(args, cwd);
    if (flags.refusal) throw flags.refusal;
    // They are ignored as mobile-automator ignores them, unless a verdict hangs on the call.
    const surplus = surplusOf(verb, flags.bare);
    if (surplus.length > 0 && args.strict) throw extraArgument(verb, surplus[0]);
    if (flags.repeat && args.strict && name === "assert") throw flags.repeat;
    parseArgs(verb, args);
    return { human, call: { verb: name, args, ignoredWords: surplus.length || undefined } };
  } catch (error) {
    const outcome = outcomeOfFailure(error);
    return { human, outcome: { ...outcome, exit: verb?.usageExit ?? outcome.exit } };
  }
}

function subVerbsOf(word: string): string[] {
  return Object.keys(VERBS).filter((name) => name.startsWith(`${word} `));
}

function load(names: string[]) {
  return Promise.all(names.map((name) => VERBS[name]()));
}

async function withoutVerb(words: string[]): Promise<string> {
  if (["--version", "-V", "version"].includes(words[0])) return VERSION;
  if (words.length === 0 || words.some((word) => HELP.includes(word))) {
    return await helpFor(words.filter((word) => !HELP.includes(word)));
  }
  throw unknownVerb(words);
}

async function overviewOf(groups: Groups): Promise<string> {
  const loaded = await Promise.all(
    Object.entries(groups).map(async ([title, group]): Promise<VerbGroup> => [
      title,
      await load(Object.keys(group)),
    ]),
  );
  return overview(loaded, Object.keys(VERBS).length - loaded.flatMap(([, verbs]) => verbs).length);
}

async function helpFor(words: string[]): Promise<string> {
  if (words.length === 0) return await overviewOf(MAIN_GROUPS);
  if (words[0] === "--all") return await overviewOf(ALL_GROUPS);
  const { name } = splitVerb(words);
  const subVerbs = subVerbsOf(name ?? words[0]);
  if (!name && subVerbs.length === 0) throw unknownVerb(words);
  return [
    name ? verbHelp(await VERBS[name]()) : `Usage: mauto ${words[0]} <verb> [flags]`,
    ...(subVerbs.length > 0 ? [verbList([["Verbs", await load(subVerbs)]])] : []),
  ].join("\n\n");
}

export function unknownVerb([first, second]: string[]): Failure {
  if (first.startsWith("-")) {
    // What follows "=" may be a secret.
    const message = `Expected a verb before the flag ${first.split("=")[0]}`;
    return new Failure("METHOD_NOT_FOUND", message, {
      hint: "Put the verb first, as in: mauto run flows --device emulator-5554",
    });
  }
  const subVerbs = subVerbsOf(first);
  const isGroup = subVerbs.length > 0;
  const given = isGroup && second ? `${first} ${second}` : first;
  const firstWords = Object.keys(VERBS).map((name) => name.split(" ")[0]);
  const choices = isGroup ? subVerbs.map((name) => name.slice(first.length + 1)) : firstWords;
  const near = KNOWN_ELSEWHERE.get(first) ?? nearest(isGroup ? second ?? "" : first, choices);
  const guess = near && (isGroup ? `${first} ${near}` : near);
  const problem = isGroup && !second ? `"${first}" needs a verb` : `Unknown verb "${given}"`;
  return new Failure("METHOD_NOT_FOUND", guess ? `${problem}. Did you mean "${guess}"?` : problem, {
    hint: isGroup ? `Usage: mauto ${first} ${choices.join("|")}` : `mauto help ${guess ?? "--all"}`,
    details: { suggestion: guess },
  });
}
