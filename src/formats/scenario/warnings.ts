/** What the schema lets through: faults that would break a run, and advice. */
import { looksUnbound, mayBeParaphrase, readDescription } from "../../assertions/description.ts";
import { ignoredParts, lackingPart, TYPE_RULES } from "../../assertions/types.ts";
import { KEYS } from "../../core/driver.ts";
import { messageOf } from "../../core/failure.ts";
import { editDistance } from "../../core/nearest.ts";
import { quoted } from "../../parsing/position.ts";
import type { Warning } from "../../runner/test.ts";
import { readSchema } from "../../workspace/schemas.ts";
import { type Bindings, boundKey, proofOf } from "./bindings.ts";
import {
  expectedOf,
  NEEDS_TARGET,
  type ScenarioAssertion,
  type ScenarioFile,
  type ScenarioStep,
  usesOf,
} from "./scenario.ts";
import { namesIn } from "./variables.ts";

export interface Finding extends Warning {
  /** A run is refused before its first step. */
  fatal?: boolean;
}

export const SEMANTIC_BUTTONS = [
  "press_back",
  "dismiss_keyboard",
  "grant_permission",
  "deny_permission",
];
export const DEVICE_PROPERTIES = ["api_level", "platform", "orientation"];

/** By action, the `wait_config.type` that says the reverse of it. */
const OPPOSITE_WAITS: Record<string, string> = {
  wait_for_element: "element_gone",
  wait_for_element_gone: "element_visible",
};

const advice = (code: string, path: string, message: string): Finding => ({ code, path, message });
const flaw = (...parts: Parameters<typeof advice>) => ({ ...advice(...parts), strict: true });
const fatal = (...parts: Parameters<typeof advice>) => ({ ...flaw(...parts), fatal: true });

export function findingsIn(file: ScenarioFile, bindings: Bindings): Finding[] {
  const counts = new Map<string, number>();
  const findings: Finding[] = [];
  for (const { step, pointer } of file.steps) {
    findings.push(...inStep(file, step, pointer), ...inCondition(step, pointer, counts));
    if (counts.has(step.id)) {
      findings.push(
        flaw("duplicate_step_id", `${pointer}/id`, `another step has the id ${step.id}`),
      );
    }
    counts.set(step.id, (counts.get(step.id) ?? 0) + 1);
  }
  const ids = new Set<string>();
  file.scenario.assertions.forEach((assertion, index) => {
    const pointer = `/assertions/${index}`;
    findings.push(...inAssertion(assertion, pointer, counts, bindings));
    if (ids.has(assertion.id)) {
      const message = `another assertion has the id ${assertion.id}`;
      findings.push(flaw("duplicate_assertion_id", `${pointer}/id`, message));
    }
    ids.add(assertion.id);
  });
  return [...findings, ...inPreconditions(file), ...unbound(file, bindings), ...unknownKeys(file)];
}

function* badRegex(source: string | undefined, pointer: string): Generator<Finding> {
  try {
    new RegExp(source ?? "");
  } catch (error) {
    yield fatal("bad_regex", pointer, messageOf(error));
  }
}

function* inStep({ scenario }: ScenarioFile, step: ScenarioStep, at: string): Generator<Finding> {
  const { action, target, target_pattern, capture_to, wait_config } = step;
  if (NEEDS_TARGET.includes(action) && !target?.trim() && !target_pattern) {
    yield fatal("missing_target", at, `${action} needs a target`);
  }
  yield* badRegex(target_pattern, `${at}/target_pattern`);
  yield* inValue(step, at);
  for (const key of Object.keys(step).filter((key) => /^(assert|expected_(?!state))/.test(key))) {
    yield flaw(
      "ignored_field",
      `${at}/${key}`,
      `${key} is ignored in a step: put a check into the scenario's own assertions`,
    );
  }
  if (action === "capture_value" && capture_to === undefined) {
    yield fatal("missing_capture_to", at, "capture_value needs capture_to");
  }
  if (capture_to !== undefined && !Object.hasOwn(scenario.variables ?? {}, capture_to)) {
    yield flaw(
      "undeclared_capture_variable",
      `${at}/capture_to`,
      `${capture_to} is not in variables`,
    );
  }
  if (action.startsWith("wait_for") && !wait_config) {
    yield advice(
      "missing_wait_config",
      at,
      "it has no wait_config, so the default time-out applies",
    );
  }
  const opposite = OPPOSITE_WAITS[action];
  if (opposite && wait_config?.type === opposite) {
    yield flaw("ignored_field", `${at}/wait_config/type`, `${opposite} is ignored by ${action}`);
  }
  // A number there is most often a time-out.
  if (opposite && target && step.value && !/^\d+$/.test(step.value)) {
    yield flaw("ignored_field", `${at}/value`, `value is ignored by ${action}`);
  }
  for (const key of ["clear", "cold"] as const) {
    if (step[key] === undefined || typeof step[key] === "boolean") continue;
    yield flaw("ignored_field", `${at}/${key}`, `${key} is ignored unless it is true or false`);
  }
  if (action === "launch_app" && step.cold === undefined) {
    yield advice("launch_cold_implicit", at, 'it restarts the app; "cold": false would not');
  }
  if (step.retry_policy && step.on_failure !== "retry") {
    yield advice("unused_retry_policy", `${at}/retry_policy`, 'it needs "on_failure": "retry"');
  }
}

/** Some files give a direction, a button or an address as the `target`. */
export function valueOf({ action, value, target }: ScenarioStep): string | undefined {
  return value ?? (action === "press_button" || action === "open_url" ? target : undefined);
}

function* inValue(step: ScenarioStep, at: string): Generator<Finding> {
  const { action } = step;
  const value = valueOf(step);
  if (value === undefined) {
    const needed = ["type", "swipe", "press_button", "open_url"].includes(action);
    if (needed) yield fatal("missing_value", at, `${action} needs a value`);
    return;
  }
  if (namesIn(value).length > 0) return;
  const word = value.trim().toLowerCase();
  const directed = action === "swipe" || action === "scroll_to_element";
  if (directed && !/^(up|down|left|right)$/.test(word)) {
    yield fatal("bad_value", `${at}/value`, `${quoted(value)} is not up, down, left or right`);
  }
  if (action === "open_url" && !/^[a-z][a-z0-9+.-]*:./.test(word)) {
    yield fatal("bad_value", `${at}/value`, `${quoted(value)} has no scheme, such as https:`);
  }
  const isKey = KEYS.some((key) => key.toLowerCase() === word) || SEMANTIC_BUTTONS.includes(word);
  if (action === "press_button" && !isKey) {
    yield fatal("unsupported_action", `${at}/value`, `no device has a button ${quoted(value)}`);
  }
}

function* inCondition(
  { condition }: ScenarioStep,
  pointer: string,
  earlier: Map<string, number>,
): Generator<Finding> {
  if (!condition) return;
  const at = `${pointer}/condition`;
  const { type, step_id, property, value } = condition;
  const needed = {
    device_property: ["property", "value"],
    previous_step_skipped: ["step_id"],
    variable_value: ["variable_name", "value"],
    element_visible: ["element_description"],
  } as const;
  const lacking = needed[type].find((key) => condition[key] === undefined);
  if (lacking) yield fatal("incomplete_condition", at, `${type} needs ${lacking}`);
  else if (type === "previous_step_skipped" && !earlier.has(step_id!)) {
    yield fatal(
      "dangling_condition_step",
      `${at}/step_id`,
      `no earlier step has the id ${step_id}`,
    );
  } else if (type === "device_property" && !DEVICE_PROPERTIES.includes(property!)) {
    const message = `${quoted(`${property}`)} is not one of ${DEVICE_PROPERTIES.join(", ")}`;
    yield fatal(
      "bad_value",
      `${at}/property`,
      `${message}, so it cannot be compared with ${value}`,
    );
  }
}

function* inAssertion(
  assertion: ScenarioAssertion,
  at: string,
  steps: Map<string, number>,
  bindings: Bindings,
): Generator<Finding> {
  const { type, after_step, pattern, expected_visual_state } = assertion;
  const count = steps.get(after_step) ?? 0;
  if (count !== 1) {
    const [code, how] = count
      ? ["ambiguous_after_step", "several steps have"]
      : ["dangling_after_step", "no step has"];
    yield fatal(code, `${at}/after_step`, `${how} the id ${quoted(after_step)}`);
  }
  yield* badRegex(pattern, `${at}/pattern`);
  const lacking = lackingPart(type, {
    subject: assertion.element_description?.trim(),
    expected: expectedOf(assertion) ??
      (type === "color_style" ? assertion.expected_theme : undefined),
    count: assertion.expected_count,
    variable: assertion.variable_name,
    pattern,
  });
  if (lacking) {
    const field = {
      subject: "element_description",
      expected: TYPE_RULES[type].field,
      pattern: "pattern",
      count: "expected_count",
      variable: "variable_name",
    }[lacking];
    yield fatal(
      lacking === "subject" ? "missing_target" : "missing_expected",
      at,
      `${type} needs ${field}`,
    );
  }
  for (const key of ignoredFields(assertion)) {
    yield flaw("ignored_field", `${at}/${key}`, `${key} is ignored by ${type}`);
  }
  if (
    type === "visual_state" && expected_visual_state !== "loading" && !proofOf(bindings, assertion)
  ) {
    yield advice(
      "needs_judgement",
      at,
      `${assertion.id} will pause the run for a verdict, until mauto bind gives it a check`,
    );
  }
}

function ignoredFields(assertion: ScenarioAssertion): string[] {
  const { type, pattern, operator, expected_count: count } = assertion;
  const { field, reversible } = TYPE_RULES[type];
  const takesText = /^(expected_(value|substring|text)|label_value)$/.test(field ?? "");
  const texts = (["expected_value", "expected_text", "expected_substring"] as const).filter((key) =>
    assertion[key] !== undefined && !(takesText && String(assertion[key]) === expectedOf(assertion))
  );
  const ignoresState = assertion.state_property !== undefined && field !== "state_property";
  const ignoresReversal = assertion.expected_visible === false && field !== "expected_visible" &&
    !reversible && type !== "element_not_exists";
  return [
    ...texts,
    ...ignoresState ? ["state_property"] : [],
    ...ignoredParts(type, { count, operator, pattern })
      .map((part) => part === "count" ? "expected_count" : part),
    ...ignoresReversal ? ["expected_visible"] : [],
  ];
}

function* inPreconditions({ scenario }: ScenarioFile): Generator<Finding> {
  for (
    const [index, { action, value }] of scenario.preconditions?.device_actions?.entries() ?? []
  ) {
    const at = `/preconditions/device_actions/${index}`;
    if (action === "install_app" && !value) {
      yield fatal("missing_value", at, "install_app needs the app's file as its value");
    }
    if (action === "set_orientation" && !/^(portrait|landscape)$/i.test(value ?? "")) {
      yield fatal("bad_value", at, "set_orientation needs the value portrait or landscape");
    }
  }
}

function* unbound(file: ScenarioFile, bindings: Bindings): Generator<Finding> {
  const told = new Set<string>();
  const uses = usesOf(file);
  const present = new Set(uses.filter(({ loose }) => !loose).map((use) => use.description));
  const patterned = new Set(
    file.steps.filter(({ step }) => step.target_pattern).map(({ pointer }) => `${pointer}/target`),
  );
  for (const { description, id, pointer, place, read } of uses) {
    if (told.has(description) || boundKey(bindings, description, id) || patterned.has(pointer)) {
      continue;
    }
    const reading = { ...readDescription(description), read };
    const unprovable = place === "assertion" && !present.has(description) &&
      mayBeParaphrase(reading, true);
    if (!looksUnbound(reading) && !unprovable) continue;
    told.add(description);
    yield advice(
      "needs_binding",
      pointer,
      `${quoted(description)} does not look like a text or id, so the run may pause for mauto bind`,
    );
  }
}

interface SchemaNode {
  $ref?: string;
  properties?: Record<string, SchemaNode>;
  items?: SchemaNode;
  definitions?: Record<string, SchemaNode>;
}

const EXTRA_KEYS = ["mode", "cold", "clear", "$schema"];
/** Keys that people add for a reader, or for another tool. */
const REMARK =
  /^([^a-z]|x[-_])|^(name|title|label|message|why|reason|tags?|severity|priority)$|comment|note|todo/i;

/** Whether an author may think that the key, at this place, changes what is checked. */
function mayBeCheck(key: string, value: unknown, at: string): boolean {
  if (at === "") return /^(assert|expect|check|verif)/i.test(key) && value instanceof Object;
  return /^\/assertions\/\d+$|\/(condition|wait_config)$/.test(at) && !REMARK.test(key);
}

/** Unknown keys are allowed. One is reported if it is a slip, or may be meant as a check. */
function unknownKeys({ scenario }: ScenarioFile): Iterable<Finding> {
  const root: SchemaNode = JSON.parse(readSchema("scenario"));
  const plain = (key: string) => key.toLowerCase().replace(/[_-]/g, "");
  function* walk(value: unknown, given: SchemaNode, at: string): Generator<Finding> {
    const schema = given.$ref ? root.definitions?.[given.$ref.split("/").pop()!] ?? {} : given;
    const { items, properties } = schema;
    if (Array.isArray(value) && items) {
      for (const [index, item] of value.entries()) yield* walk(item, items, `${at}/${index}`);
    }
    if (!properties) return;
    for (const [key, inner] of Object.entries(value as object)) {
      if (Object.hasOwn(properties, key)) yield* walk(inner, properties[key], `${at}/${key}`);
      else if (!EXTRA_KEYS.includes(key) && key.length < 40) {
        const slips = key.length > 6 ? 2 : 1;
        const meant = Object.keys(properties).find((it) =>
          editDistance(plain(key), plain(it)) <= slips
        );
        if (!meant && !mayBeCheck(key, inner, at)) continue;
        const next = meant ? `did you mean ${meant}?` : "see mauto schema scenario for the keys";
        yield flaw("unknown_key", at || "(root)", `${quoted(key)} is ignored; ${next}`);
      }
    }
  }
  return walk(scenario, root, "");
}
