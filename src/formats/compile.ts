/** Telling the formats apart by content, and handing a file to its compiler. */
import { Failure } from "../core/failure.ts";
import { checkLimit } from "../core/limits.ts";
import { extname, relative } from "../core/path.ts";
import { invalidFile } from "../parsing/position.ts";
import { readSource } from "../parsing/text.ts";
import { isResuming, nothingWaits } from "../runner/checkpoints.ts";
import { type Context, inScopeOf } from "../runner/context.ts";
import type { Compiler, Inclusion, RunOptions, Source, Test, Warning } from "../runner/test.ts";
import { notingRoles } from "./roles.ts";

const COMPILERS: Record<Test["format"], () => Promise<Compiler>> = {
  scenario: async () => (await import("./scenario/compile.ts")).compileScenario,
  argent: async () => (await import("./argent/compile.ts")).compileArgent,
  maestro: async () => (await import("./maestro/compile.ts")).compileMaestro,
  plan: async () => (await import("./plan/compile.ts")).compilePlan,
};

export function sourceAt(path: string, cwd: string): Source {
  const shownAs = relative(cwd, path);
  return { path, shownAs, text: readSource(path, shownAs) };
}

/** Undefined for a file that looks like no test. A broken test is still given to its compiler. */
export function formatOf({ path, text }: Source): Test["format"] | undefined {
  const isYamlFile = /^\.ya?ml$/.test(extname(path));
  if (extname(path) === ".jsonl") return "plan";
  // A comment or a code fence may come first, and must be reported as a fault of JSON.
  const hasJsonKey = extname(path).startsWith(".json") && /^[^:\n]*"\w+"\s*:/m.test(text);
  if (hasJsonKey || (/^\s*\{/.test(text) && !isYamlFile)) {
    if (/"(\$schema_version|scenario_id)"\s*:/.test(text)) return "scenario";
    const [firstLine] = text.trimStart().split("\n", 1);
    if (firstLine.trimEnd().endsWith("}") && /"id"\s*:/.test(firstLine)) return "plan";
    return /"steps"\s*:/.test(text) ? (/"intent"\s*:/.test(text) ? "plan" : "scenario") : undefined;
  }
  const hasKey = (names: string) => new RegExp(`^[ {]*["']?(${names})["']? *:`, "m").test(text);
  if (/^---[ \t]*(#.*)?$/m.test(text) && /^["']?(appId|url)["']? *:/m.test(text)) return "maestro";
  if (hasKey("steps|executionPrerequisite")) return "argent";
  if (hasKey("appId") || /^- +(launchApp|tapOn|assertVisible|runFlow)\b/m.test(text)) {
    return "maestro";
  }
}

/** For a file that was named, whose faults the likeliest compiler can best explain. */
function likeliestFormat({ path, text }: Source): Test["format"] | undefined {
  if (/^\.ya?ml$/.test(extname(path))) {
    return /\S[^]*^---/m.test(text.slice(0, 4000)) ? "maestro" : "argent";
  }
  if (extname(path) === ".json" || /^\s*[{[]/.test(text)) return "scenario";
}

export function outermost(): Inclusion {
  return { files: [], total: { steps: 0 }, compile };
}

export async function compile(
  source: Source,
  context: Context,
  options: RunOptions,
): Promise<Test> {
  const format = formatOf(source) ?? likeliestFormat(source);
  if (!format) {
    throw invalidFile(
      { file: source.shownAs },
      "this is not a scenario (JSON), an Argent or Maestro flow (YAML) or a plan (JSONL)",
    );
  }
  const { files, total } = options.inclusion ?? outermost();
  const found: Test[] = [];
  // What an included test types may still show after its end.
  const secrets = files.length > 0 ? context.host.secrets : context.host.secrets.forTest();
  for (const [name, value] of Object.entries(options.variables)) secrets.addVariable(name, value);
  try {
    const roles = new Set<string>();
    // What an included test will want, the test that includes it must hear from its start.
    const network = context.host.networkUses ?? [];
    const host = { ...context.host, networkUses: network };
    const scope = notingRoles(inScopeOf({ ...context, host }, secrets), roles);
    const test = await (await COMPILERS[format]())(source, scope, {
      ...options,
      inclusion: { files, total, found, compile },
    });
    test.warnings.push(...unfilledVariables(source, format, options));
    if (roles.size > 0) test.roles = [...roles];
    checkLimit("steps", total.steps += test.size, source.shownAs);
    return resumedIfAsked(
      { ...withIncluded(test, found, context.cwd), secrets, network },
      source,
      options,
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { message, hint, details } = error;
    throw error.with(secrets.mask({ hint, details }), secrets.maskText(message));
  }
}

/** Sought as it is written, such a text is always absent. */
function unfilledVariables(
  { text, shownAs }: Source,
  format: Test["format"],
  { variables }: RunOptions,
): Warning[] {
  if (format !== "argent" && format !== "plan") return [];
  const steps = format === "argent" ? text.replace(/(^\s*#|\s# ).*$/gm, "") : text;
  return Object.keys(variables).filter((name) => steps.includes(`\${${name}}`)).map((name) => ({
    code: "unfilled_variable",
    path: shownAs,
    message: `\${${name}} stays as it is written: only Maestro flows and scenarios fill it in`,
    strict: true,
  }));
}

function withIncluded(test: Test, included: Test[], cwd: string): Test {
  const warnings = included.flatMap(({ path: file, warnings }) =>
    warnings.map((it) => ({
      ...it,
      // A JSON pointer does not say which file it is of.
      path: /^(\/|$)/.test(it.path) ? `${relative(cwd, file)}#${it.path}` : it.path,
    }))
  );
  const distinct = new Map(warnings.map((it) => [it.path + it.message, it])).values();
  return {
    ...test,
    size: included.reduce((sum, { size }) => sum + size, test.size),
    address: [test, ...included].find(({ address }) => address)?.address,
    warnings: [...test.warnings, ...distinct],
  };
}

/** Starting over in place of resuming would send every action a second time. */
function resumedIfAsked(
  test: Test,
  { shownAs }: Source,
  options: RunOptions,
): Test {
  const id = test.resumesOn;
  if (id !== undefined) return { ...test, ownDevice: () => Promise.resolve({ id }) };
  if (isResuming(options)) throw nothingWaits(shownAs, "resume");
  return test;
}
