import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { relative, resolve } from "../../core/path.ts";
import { compile, sourceAt } from "../../formats/compile.ts";
import type { Context } from "../../runner/context.ts";
import type { Test } from "../../runner/test.ts";
import { isDirectory } from "../../workspace/files.ts";
import { definePlainVerb, type Reply } from "../verb.ts";

const VALIDATE = z.strictObject({
  file: z.string().min(1).describe("A scenario, a flow or a plan, or a folder of them"),
  more: z.array(z.string().min(1)).optional().describe("More files or folders"),
  recursive: z.boolean().optional().describe("Include subfolders"),
  config: z.string().min(1).optional()
    .describe("A Maestro workspace config, instead of the folder's own"),
  strict: z.boolean().optional().describe("Fail on the warnings that would break a run"),
});

export const validate = definePlainVerb({
  name: "validate",
  summary: "Check test files for mistakes, without a device",
  examples: [
    "mauto validate mobile-automator/scenarios/login.json --strict",
    "mauto validate tests --recursive",
  ],
  args: VALIDATE,
  positionals: ["file", "more"],
  aliases: { recursive: "-r" },
  effect: "none",
  async run(args, context) {
    const path = resolve(context.cwd, args.file);
    if (args.more?.length || isDirectory(path)) return await validateMany(args, context);
    const source = sourceAt(path, context.cwd);
    const data = verdictOn(await compile(source, context, { variables: {} }), args.strict);
    if (!data.errors) return { data };
    throw new Failure("INVALID_FILE", `${source.shownAs}: ${data.errors.join("; ")}`, {
      details: { file: source.shownAs },
      data,
    });
  },
});

function verdictOn(test: Test, strict = false) {
  const warnings = test.warnings.map(({ code, path, message }) => ({ code, path, message }));
  const errors = test.warnings.filter((it) => strict && it.strict)
    .map(({ path, message }) => `${path} ${message}`);
  return errors.length === 0
    ? { valid: true, format: test.format, steps: test.size, warnings }
    : { valid: false, errors, warnings };
}

function errorsIn({ message, details: { more_errors } }: Failure): string[] {
  return [message, ...Array.isArray(more_errors) ? more_errors : []];
}

/** Finds the tests as `run` does. */
async function validateMany(
  { file, more = [], recursive, config, strict }: z.output<typeof VALIDATE>,
  context: Context,
): Promise<Reply> {
  const { discover } = await import("../../formats/discover.ts");
  const search = { paths: [file, ...more], recursive, config, includeTags: [], excludeTags: [] };
  const { entries, ignored, notes } = await discover(search, context, { variables: {} });
  const tests = entries.map((entry) =>
    "test" in entry
      ? { file: relative(context.cwd, entry.test.path), ...verdictOn(entry.test, strict) }
      : {
        file: relative(context.cwd, entry.path),
        valid: false,
        errors: errorsIn(entry.refused),
        hint: entry.refused.options.hint,
      }
  );
  const [first, ...others] = tests.filter(({ valid }) => !valid);
  const data = { valid: !first, tests, ignored: ignored.length > 0 ? ignored : undefined };
  if (!first) return { data, hint: notes.join(" ") || undefined };
  const [reason] = first.errors!;
  const hint = "hint" in first ? first.hint : undefined;
  const message = (reason.includes(first.file) ? reason : `${first.file}: ${reason}`) +
    (others.length > 0 ? ` (${others.length} more are not valid)` : "");
  throw new Failure("INVALID_FILE", message, { hint, details: { file: first.file }, data });
}
