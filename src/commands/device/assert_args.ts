/** The flags of `assert`, and the claim that they make. */
import * as z from "zod";
import { hasSelector, selectorOf } from "../../actions/selector.ts";
import { THEMES } from "../../assertions/device_checks.ts";
import { STATES } from "../../assertions/element_checks.ts";
import { VISUAL_STATES } from "../../assertions/screen_checks.ts";
import { querySubject, type Subject, targetSubject } from "../../assertions/subject.ts";
import {
  ASSERTION_TYPES,
  type ExpectedField,
  ignoredParts,
  lackingPart,
  takesSubject,
  TYPE_RULES,
} from "../../assertions/types.ts";
import { type Claim, OPERATORS } from "../../assertions/verdict.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import { join, resolve, stem } from "../../core/path.ts";
import type { Screen } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import type { Context, DeviceContext } from "../../runner/context.ts";
import { configValue, readConfig } from "../../workspace/config.ts";
import { unlessAbsent } from "../../workspace/files.ts";
import type { Workspace } from "../../workspace/locate.ts";
import type { StoredRun } from "../../workspace/result.ts";
import { loadRun } from "../../workspace/result_store.ts";
import { rejected } from "../arguments.ts";
import type { Verb } from "../verb.ts";
import { checkSelector, milliseconds, QUERY } from "./selector.ts";

const text = (meaning: string) => z.string().optional().describe(meaning);

export const ASSERT = z.strictObject({
  type: z.enum(ASSERTION_TYPES).describe("What to check"),
  target: text("Any part of the element's text or label, in any case; else its id"),
  expected: text("The text, state, theme, colour, permission or reference image that is expected"),
  operator: z.enum([...OPERATORS, "="]).optional().describe(
    "How the count compares, == by default",
  ),
  count: z.int().min(0).optional().describe("The number to compare with"),
  pattern: text("A JavaScript regular expression"),
  variable: text("The variable that the text must contain"),
  run_id: text("The run that captured --variable (default: the latest one in progress)"),
  env: z.array(z.string()).optional().describe("A variable, KEY=VALUE"),
  tolerance: z.number().min(0).max(1).optional().describe("The minimum similarity (default: 0.9)"),
  ...QUERY,
  wait_ms: milliseconds.describe("How long to wait for it to be true (default: 0)"),
  strict: z.boolean().optional().describe("Exit 6 if it is false, and 7 if it cannot be decided"),
});

export type AssertArgs = z.output<typeof ASSERT>;

const CHOICES: Partial<Record<ExpectedField, readonly string[]>> = {
  expected_visible: ["true", "false"],
  expected_visual_state: VISUAL_STATES,
  expected_theme: THEMES,
  state_property: STATES,
};
const RECENT_RUNS = 20;

function choicesOf({ type }: AssertArgs): readonly string[] | undefined {
  const { field } = TYPE_RULES[type];
  return field && CHOICES[field];
}

function expectedIn(args: AssertArgs): string | undefined {
  const expected = choicesOf(args) ? args.expected?.trim().toLowerCase() : args.expected;
  // mobile-automator reads anything but "false" as true here.
  return args.type === "element_visible" ? String(expected !== "false") : expected;
}

export function checkClaim(verb: Verb, args: AssertArgs): void {
  const { type, target, count, pattern, variable } = args;
  checkSelector(verb, args);
  if (target !== undefined && hasSelector(args)) {
    throw rejected(
      verb,
      "target",
      "give either --target or flags such as --text and --id, not both",
    );
  }
  if (type === "text_changed" && args.ref) {
    throw rejected(verb, "ref", "a ref goes stale when its text changes, so use --id or --label");
  }
  const expected = expectedIn(args);
  const subject = hasSelector(args) || target?.trim();
  const lacking = lackingPart(type, { subject, expected, count, pattern, variable });
  const flag = lacking === "subject" ? "target" : lacking;
  if (flag) {
    const allowed = flag === "expected" ? choicesOf(args) : undefined;
    const values = allowed ? ` ${allowed.join("|")}` : "";
    throw rejected(verb, flag, `${type} needs --${flag}${values}`, allowed);
  }
  const choices = choicesOf(args);
  if (choices && expected !== undefined && !choices.includes(expected)) {
    throw rejected(verb, "expected", `--expected must be one of ${choices.join(", ")}`, choices);
  }
  if (type === "color_style" && !/^(#([0-9a-f]{3}){1,2}|dark|light)$/i.test(expected!)) {
    throw rejected(verb, "expected", "--expected must be a colour such as #1A73E8, dark or light");
  }
  if (args.env?.some((pair) => pair.indexOf("=") < 1)) {
    throw rejected(verb, "env", "-e takes KEY=VALUE");
  }
}

/** The flags that were given and that this type does not look at. */
export function ignoredFlags(args: AssertArgs): string[] {
  const takesExpected = TYPE_RULES[args.type].field || args.type === "screenshot_match";
  const expected = takesExpected || [undefined, "true"].includes(args.expected) ? [] : ["expected"];
  return [...expected, ...ignoredParts(args.type, args)].map((name) => `--${name}`);
}

/** The latest result that is not finalized, `among` those that were written last. */
export function runInProgress(workspace: Workspace, among = RECENT_RUNS): StoredRun | undefined {
  const folder = join(workspace.root, "results");
  const files = unlessAbsent(() => [...Deno.readDirSync(folder)]) ?? [];
  const latest = files.filter(({ name }) => /^[^.\s].*\.json$/.test(name))
    .map(({ name }) => ({
      name,
      at: Number(unlessAbsent(() => Deno.statSync(join(folder, name)))?.mtime),
    }))
    .sort((a, b) => b.at - a.at).slice(0, among);
  for (const { name } of latest) {
    try {
      const run = loadRun(workspace, stem(name));
      if (run?._in_progress) return run;
    } catch (error) {
      if (!hasCode(error, "INVALID_FILE")) throw error;
    }
  }
}

function variableOf(
  { variable = "", run_id, env = [] }: AssertArgs,
  { workspace }: Context,
): string {
  const run = run_id === undefined ? runInProgress(workspace) : loadRun(workspace, run_id);
  const captured = new Map(Object.entries(run?.captured_variables ?? {})).get(variable);
  const given = env.findLast((pair) => pair.startsWith(`${variable}=`))?.slice(variable.length + 1);
  // A run that was not named may be an old one that nobody finalized.
  const value = run_id === undefined ? given ?? captured : captured ?? given;
  if (value !== undefined && value !== null) return String(value);
  throw new Failure("ACTION_REJECTED", `Cannot assert: the variable ${variable} has no value`, {
    hint: `Name the run that captured it with --run-id, or give -e ${variable}=VALUE.`,
    details: { field: "variable" },
  });
}

function refSubject(device: Device, ref: string): Subject {
  const possibleMatches = (screen: Screen) => {
    const node = device.state.snapshots.nodeOf(screen, ref);
    if (node) return [node];
    // A ref goes stale when its element changes too, so this is no absence.
    throw new Failure("STALE_NODE_REF", `Cannot assert on ${ref}: its element has changed or gone`);
  };
  return {
    name: `ref ${ref}`,
    possibleMatches,
    find: (screen) => ({ rule: "ref", nodes: possibleMatches(screen) }),
  };
}

function subjectOf(device: Device, args: AssertArgs): Subject | undefined {
  if (!takesSubject(args.type)) return;
  if (args.ref) return refSubject(device, args.ref);
  if (hasSelector(args)) return querySubject(selectorOf(args));
  return args.target?.trim() ? targetSubject(args.target) : undefined;
}

export function claimFrom(args: AssertArgs, context: DeviceContext): Claim {
  const { type, count, pattern, tolerance, operator } = args;
  const expected = type === "value_matches_variable" ? variableOf(args, context) : expectedIn(args);
  const theme = type === "color_style" && !expected!.startsWith("#")
    ? expected!.toLowerCase()
    : undefined;
  const labels = type === "visual_state" &&
    configValue(readConfig(context.workspace), "run.loading_indicator_labels");
  return {
    type,
    count,
    pattern,
    tolerance,
    theme,
    subject: subjectOf(context.device, args),
    expected: theme ? undefined : expected,
    operator: operator === "=" ? "==" : operator,
    reference: type === "screenshot_match" && expected ? resolve(context.cwd, expected) : undefined,
    loadingLabels: Array.isArray(labels) ? labels.map(String) : [],
  };
}
