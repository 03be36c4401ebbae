/** `mauto: run FILE`: a test of any format as one step of another. */
import { parseArgs } from "node:util";
import { Failure, hasCode } from "../core/failure.ts";
import { checkLimit } from "../core/limits.ts";
import { relative, resolve } from "../core/path.ts";
import type { Device } from "../device/device.ts";
import { invalidFile, type Position, quoted } from "../parsing/position.ts";
import { readSource } from "../parsing/text.ts";
import type { Context } from "../runner/context.ts";
import { failingStep, type TestResult } from "../runner/result.ts";
import type { Inclusion, RunOptions, Source, StepRun, Test } from "../runner/test.ts";
import { isDirectory, realPath } from "../workspace/files.ts";

const USAGE = "For example: run login.yaml -e USER=ada";

export interface IncludeRun {
  /** The outer test stopped inside this step, so the inner one goes on and never starts over. */
  resume?: boolean;
  /** The command that resumes the outer test, if it can wait for its agent. */
  resumeCommand?: string;
  beforeChange?: Parameters<StepRun["include"]>[2];
}

function argumentsIn(words: string[], at: Position): { file: string; pairs: string[] } {
  const options = { env: { type: "string", short: "e", multiple: true } } as const;
  const { tokens } = parseArgs({ args: words, options, strict: false, tokens: true });
  const [files, pairs]: string[][] = [[], []];
  for (const token of tokens) {
    if (token.kind === "positional") files.push(token.value);
    if (token.kind !== "option") continue;
    if (token.name !== "env") throw invalidFile(at, `a run step takes no ${token.rawName}`, USAGE);
    if (!/^[^=]+=/.test(token.value ?? "")) throw invalidFile(at, "-e takes KEY=VALUE", USAGE);
    pairs.push(token.value!);
  }
  if (files.length !== 1) throw invalidFile(at, "a run step takes one file", USAGE);
  return { file: files[0], pairs };
}

export function variablesOf(pairs: string[]): Record<string, string> {
  return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
}

/** The outer test's own flags, such as its run id, are not the inner one's. */
function inherited(outer: RunOptions, pairs: string[], inclusion: Inclusion): RunOptions {
  const { strict, updateReferences, timeoutMs, platform, baseUrl } = outer;
  const variables = { ...outer.variables, ...variablesOf(pairs) };
  return { variables, strict, updateReferences, timeoutMs, platform, baseUrl, inclusion };
}

function refuseCycle(files: string[], real: string, at: Position, cwd: string): void {
  if (!files.includes(real)) return;
  const chain = [...files.slice(files.indexOf(real)), real].map((it) => relative(cwd, it));
  const reason = `the tests run each other in a cycle: ${chain.join(" → ")}`;
  throw invalidFile(at, reason, "Move the steps that they share into a file of their own.");
}

export class Include {
  private constructor(
    readonly source: Source,
    /** `KEY=VALUE`, as written. */
    readonly pairs: string[],
    /** As far as it is known before the variables are. */
    readonly test: Test,
    readonly inclusion: Inclusion,
  ) {}

  /** `words` are those after `run`. */
  static async compile(
    { words, at, folder }: { words: string[]; at: Position; folder: string },
    context: Context,
    options: RunOptions,
    hasVariable: (text: string) => boolean,
  ): Promise<Include> {
    const { cwd } = context;
    const outer = options.inclusion!;
    const { file, pairs } = argumentsIn(words, at);
    if (hasVariable(file)) {
      const hint = "Write the path out: all files are checked before the first step.";
      throw invalidFile(at, "the path in a run step cannot contain a variable", hint);
    }
    const path = resolve(folder, file);
    const [real, shownAs] = [realPath(path), relative(cwd, path)];
    if (!real || isDirectory(real)) {
      const hint = `A path is relative to the file that names it, so mauto looked for ${shownAs}.`;
      throw invalidFile(at, `there is no such file: run names ${quoted(file)}`, hint);
    }
    const holder = resolve(cwd, at.file);
    const files = [...outer.files, realPath(holder) ?? holder];
    refuseCycle(files, real, at, cwd);
    checkLimit("nesting", files.length, at.file);

    const source = { path, shownAs, text: readSource(path, shownAs) };
    const inclusion = { ...outer, files };
    const known = pairs.filter((pair) => !hasVariable(pair));
    const test = await outer.compile(source, context, inherited(options, known, inclusion));
    if (test.size === 0) throw invalidFile(at, `${shownAs} has no step`);
    outer.found?.push(test);
    return new Include(source, pairs, test, inclusion);
  }

  preflight({ info: { id, platform } }: Device): void {
    const { platforms } = this.test;
    if (!platforms || platforms.includes(platform)) return;
    const message = `Cannot run ${this.source.shownAs} on ${id}: it is for ${platforms[0]}`;
    throw new Failure("ACTION_UNSUPPORTED", message, { hint: "Choose another device." });
  }

  /** `pairs` are its own, with their variables filled in. */
  async run(run: StepRun, pairs: string[], how: IncludeRun = {}): Promise<void> {
    const { source } = this;
    const { context, result } = run;
    const inclusion = { ...this.inclusion, total: { steps: 0 } };
    const options = { ...inherited(run.options, pairs, inclusion), resume: how.resume };
    const test = await inclusion.compile(source, context, options).catch((error) => {
      if (!hasCode(error, "WORKFLOW_NOT_FOUND")) throw error;
      const hint = "None of its steps is sent again. Run the whole test from its start.";
      throw error.with({ hint, details: { included: source.shownAs } });
    });
    result.data = { ...result.data, included: source.shownAs };
    const inner = await run.include(test, options, how.beforeChange);
    result.warnings.push(...inner.warnings.map((it) => `${source.shownAs}: ${it}`));
    if (inner.problem) throw failureOf(inner, how);
    if (inner.status === "skipped") result.status = "skipped";
  }
}

/** Its own resume command would finish the inner test alone, so the outer one's replaces it. */
function failureOf(inner: TestResult, { resumeCommand }: IncludeRun): Failure {
  // A plan pauses at any failure. As a step of another test, it has failed.
  const cause = inner.problem!.code === "PLAN_PAUSED" && failingStep(inner)?.problem;
  const { code, kind, message, hint, details } = cause || inner.problem!;
  const commands = details?.commands as Record<string, string | undefined> | undefined;
  if (!commands?.resume) return new Failure(code, message, { kind, hint, details });
  const next = resumeCommand ?? "run the whole test again";
  // A judgement lasts for one run, so it is of use only to a run that goes on.
  const judge = resumeCommand && commands.judge;
  return new Failure(code, message, {
    kind,
    hint: hint.replace(commands.resume, () => next),
    details: { ...details, commands: { ...commands, judge, resume: resumeCommand } },
  });
}
