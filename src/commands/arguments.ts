/** Checking a verb's arguments, and the ones that every device verb has. */
import * as z from "zod";
import { Failure } from "../core/failure.ts";
import { VIEWPORT, viewportIn } from "../core/geometry.ts";
import { nearest } from "../core/nearest.ts";
import { flagOf } from "../core/shell.ts";
import type { DeviceRequest } from "../device/lease.ts";
import type { VerbCall } from "../recording/model.ts";
import type { Context } from "../runner/context.ts";
import { type Args, changesDevice, takesDevice, type Verb } from "./verb.ts";

// Most schemas are used once in a process, so compiling a parser for them only costs time.
z.config({ jitless: true });

export const DEVICE_ARGS = {
  device: z.string().min(1).optional().describe(
    "An id from `mauto devices`, or chromium or virtual",
  ),
  driver: z.enum(["native", "mobile-mcp"]).optional().describe(
    "Reach the device through mobile-mcp",
  ),
  timing: z.boolean().optional().describe("Add timings to the reply"),
};

export const CHANGE_ARGS = {
  operation_id: z.string().min(1).max(200).optional()
    .describe("Makes the call safe to repeat: the same id never acts twice"),
};

export const BROWSER_ARGS = {
  viewport: z.string().regex(VIEWPORT, "must be WIDTHxHEIGHT, such as 390x844")
    .optional().describe("With --device chromium: the screen's size, WxH"),
  headed: z.boolean().optional().describe("With --device chromium: show the window"),
};

/** The test has chosen the device and journals its own steps, and it has no standard input. */
export const NOT_IN_A_STEP = [
  "device",
  "driver",
  "timing",
  "operation_id",
  "viewport",
  "headed",
  "secret",
];

/** All that the verb takes, its own arguments first. */
export function argsOf(verb: Verb): Args {
  let all = extended.get(verb);
  if (!all) {
    const common = { ...DEVICE_ARGS, ...(verb.effect === "change" ? CHANGE_ARGS : {}) };
    all = takesDevice(verb) ? verb.args.safeExtend(common) as Args : verb.args;
    extended.set(verb, all);
  }
  return all;
}

const extended = new WeakMap<Verb, Args>();

/** The part of JSON Schema that flags, help and tools are made from. */
export interface ArgSchema {
  type?: string;
  description?: string;
  enum?: string[];
  default?: unknown;
  items?: ArgSchema;
}

export interface ArgsSchema {
  properties: Record<string, ArgSchema>;
  required?: string[];
}

const schemas = new WeakMap<Verb, ArgsSchema>();

export function schemaOf(verb: Verb): ArgsSchema {
  let schema = schemas.get(verb);
  if (!schema) {
    const options = { io: "input", unrepresentable: "any" } as const;
    schema = { properties: {}, ...z.toJSONSchema(argsOf(verb), options) } as ArgsSchema;
    schemas.set(verb, schema);
  }
  return schema;
}

export { flagOf };

/** `ACTION_REJECTED`, naming the field and showing a call that is right. */
export function rejected(
  verb: Pick<Verb, "name" | "examples">,
  field: string,
  reason: string,
  allowed?: readonly unknown[],
): Failure {
  const example = verb.examples.find((line) => line.split(" ").includes(flagOf(field))) ??
    verb.examples[0];
  return new Failure("ACTION_REJECTED", `mauto ${verb.name}: ${reason}`, {
    hint: `For example: ${example}`,
    details: { field, allowed, example },
  });
}

/** The values of the `open` keys are not known yet, so they are not checked. */
export function parseArgs(
  verb: Verb,
  given: Record<string, unknown>,
  open: string[] = [],
): Record<string, unknown> {
  const { properties } = schemaOf(verb);
  const known = Object.entries(given).filter(([, value]) => value !== undefined);
  const input = Object.fromEntries(
    known.map(([key, value]) => [key, inAnyCase(properties[key], value)]),
  );
  const parsed = argsOf(verb).safeParse(input);
  const issue = parsed.error?.issues.find(({ path }) => !open.includes(String(path[0])));
  if (!issue) {
    const args = parsed.data ?? input;
    try {
      if (takesDevice(verb)) verb.check?.(args);
    } catch (error) {
      if (!(error instanceof Failure && open.includes(String(error.details.field)))) throw error;
    }
    return args;
  }
  if (issue.code === "unrecognized_keys") {
    const [key] = issue.keys;
    throw rejected(verb, key, `unknown argument "${key}"`, Object.keys(properties));
  }
  const field = String(issue.path[0] ?? "");
  const name = verb.positionals?.includes(field) ? `<${field}>` : flagOf(field);
  const allowed = properties[field]?.enum;
  // The commonest choices come first.
  const word = String(input[field]);
  const guess = allowed?.find((it) => String(it).split("_").includes(word)) ??
    nearest(word, allowed?.map(String) ?? []);
  const problem = input[field] === undefined && issue.code !== "custom"
    ? "is required"
    : allowed
    ? `must be one of ${allowed.join(", ")}${guess ? `. Did you mean ${guess}?` : ""}`
    : requirementOf(issue);
  throw rejected(verb, field, field ? `${name} ${problem}` : issue.message, allowed);
}

const TYPE_NAMES: Record<string, string | undefined> = {
  number: "a number",
  int: "a whole number",
  string: "text",
  boolean: "true or false",
  array: "a list",
};

/** Completes "--flag ". A schema's own message is written to do that already. */
function requirementOf(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_type") {
    return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
  }
  if (issue.code === "too_small") {
    if (issue.origin !== "number" && issue.origin !== "int") return "must not be empty";
    return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}`;
  }
  if (issue.code === "too_big") {
    return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters" : ""}`;
  }
  return issue.message.replace(/^Invalid \w+: /, "is not valid: ");
}

function inAnyCase(schema: ArgSchema | undefined, value: unknown): unknown {
  if (typeof value !== "string" || !schema?.enum) return value;
  return schema.enum.find((choice) => String(choice).toLowerCase() === value.toLowerCase()) ??
    value;
}

/** A call as the recorder needs it, to write it as a step. */
export function callOf(verb: Verb, given: Record<string, unknown>): VerbCall {
  const { properties } = schemaOf(verb);
  const args = Object.entries(given).filter(([key, value]) =>
    value !== undefined && value !== properties[key]?.default && !NOT_IN_A_STEP.includes(key)
  );
  return {
    name: verb.name,
    args: Object.fromEntries(args),
    positionals: verb.positionals ?? [],
    changes: verb.effect === "writes" || changesDevice(verb, given),
    takes: (key) => key in properties,
  };
}

/** `--driver` reaches the choice of device, and the drivers, as part of the environment. */
export function withDriverFlag<C extends Context>(context: C, driver: string | undefined): C {
  return driver ? { ...context, env: { ...context.env, MAUTO_DRIVER: driver } } : context;
}

export function requestOf(
  { device, viewport, headed }: { device?: string; viewport?: string; headed?: boolean },
): DeviceRequest {
  return { id: device, viewport: viewportIn(viewport), headed };
}
