/** From a call's paths and flags to the tests that it runs, and `--list`, which only shows them. */
import { Failure } from "../../core/failure.ts";
import { relative, resolve } from "../../core/path.ts";
import { sourceAt } from "../../formats/compile.ts";
import { discover, type Discovery, runnable } from "../../formats/discover.ts";
import type { Context } from "../../runner/context.ts";
import { type FailureHook, failureVariables } from "../../runner/failure_hooks.ts";
import { pathOf, type SuiteEntry } from "../../runner/suite.ts";
import type { RunOptions, Test } from "../../runner/test.ts";
import type { Reply } from "../verb.ts";
import { lastFailed, nothingToRepeat } from "./last_failed.ts";
import { listOf, shardOf } from "./placement.ts";

export interface SelectionArgs {
  paths?: string[];
  recursive?: boolean;
  config?: string;
  include_tags?: string[];
  exclude_tags?: string[];
  shard?: string;
  last_failed?: boolean;
  repeat_each?: number;
  on_failure?: string;
}

export interface Selection extends Discovery {
  dealtFrom?: string;
  /** The file of `--on-failure`. */
  hook?: { test: Test; make: FailureHook };
}

export async function selectTests(
  args: SelectionArgs,
  context: Context,
  options: RunOptions,
  only: (path: string) => boolean = () => true,
): Promise<Selection> {
  const { recursive, config, shard, on_failure } = args;
  const failed = args.last_failed ? lastFailed(context) : undefined;
  const paths = args.paths?.length ? args.paths : failed ?? [];
  const tags = { includeTags: listOf(args.include_tags), excludeTags: listOf(args.exclude_tags) };
  const found = await discover({ paths, recursive, config, ...tags }, context, options);
  const hook = on_failure ? await hookIn(on_failure, context, options) : undefined;

  // The hook may lie in the folder of the tests, and is not one of them.
  const tests = found.entries.filter((entry) => pathOf(entry) !== hook?.test.path);
  if (tests.length === 0) {
    const message = `There is no test to run in ${
      paths.join(", ")
    }, apart from the --on-failure file`;
    throw new Failure("INVALID_FILE", message, {
      hint: "Name a test other than the --on-failure file.",
    });
  }
  const wanted = tests.filter((it) => only(pathOf(it)) && (failed?.includes(pathOf(it)) ?? true));
  if (failed && wanted.length === 0) {
    throw nothingToRepeat(`no test in ${paths.join(", ")} failed in the last run`);
  }
  const dealt = shard ? await shardOf(wanted, shard, context.cwd) : { entries: wanted };
  return { ...found, ...dealt, entries: repeated(dealt.entries, args.repeat_each), hook };
}

/** It is checked now, and compiled again for each failure, whose facts are its variables. */
async function hookIn(file: string, context: Context, { variables, timeoutMs }: RunOptions) {
  const source = sourceAt(resolve(context.cwd, file), context.cwd);
  const make: FailureHook = (failure, context) =>
    runnable(source, context, { variables: { ...variables, ...failure }, timeoutMs });
  return { test: await make(failureVariables(), context), make };
}

/** Round after round, so that tests which must run in order still do. */
function repeated(entries: SuiteEntry[], times = 1): SuiteEntry[] {
  if (times === 1) return entries;
  return Array.from({ length: times }, (_, round) => round + 1).flatMap((repeat) =>
    entries.flatMap((entry): SuiteEntry[] => {
      if ("refused" in entry) return repeat === 1 ? [entry] : [];
      return [{ ...entry, repeat, chain: entry.chain && `${entry.chain} ${repeat}` }];
    })
  );
}

/** Throws, with the list, if a file in it could not run. */
export function listReply({ entries, ignored, notes }: Selection, cwd: string): Reply {
  const tests = entries.map((entry) => {
    const file = relative(cwd, pathOf(entry));
    if ("refused" in entry) return { file, error: entry.refused.message };
    const { repeat, test: { name, format, tags, size } } = entry;
    return { file, name, format, tags: tags.length > 0 ? tags : undefined, steps: size, repeat };
  });
  const data = {
    count: tests.length,
    tests,
    notes: notes.length > 0 ? notes : undefined,
    ignored: ignored.length > 0 ? ignored : undefined,
  };
  const lines = tests.map(({ file, name, error }) => `  ${file}  ${name ?? error}`);
  const human = [`${tests.length} to run`, ...lines, ...notes].join("\n");
  const broken = entries.find((entry) => "refused" in entry);
  if (broken) throw broken.refused.with({ data, human });
  return { data, human };
}
