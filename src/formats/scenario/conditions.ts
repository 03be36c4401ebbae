/** Whether a step is to run. What cannot be told is never taken for false. */
import { orientationOf } from "../../actions/change.ts";
import { readDescription } from "../../assertions/description.ts";
import { shows } from "../../assertions/element_checks.ts";
import { absent, compare, type Operator, type Verdict } from "../../assertions/verdict.ts";
import { Failure } from "../../core/failure.ts";
import type { Screen } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { normalize, quote, tidy } from "../../screen/text.ts";
import { check, conclude, type StepContext } from "./lookup.ts";
import type { Condition, ScenarioStep } from "./scenario.ts";

const NUMBER = /-?\d{1,3}(,\d{3})+(\.\d+)?|-?\d+(\.\d+)?/g;

/** The one number in a text such as "Counter: 7" or "$1,024.50". */
function numberIn(text: string): number | undefined {
  const found = text.match(NUMBER);
  return found?.length === 1 ? Number(found[0].replaceAll(",", "")) : undefined;
}

function compares(actual: string, operator: Operator, value: string | number | boolean): boolean {
  const wanted = tidy(String(value));
  const ordered = operator !== "==" && operator !== "!=";
  const isNumber = (text: string) => /^-?\d+(\.\d+)?$/.test(text);
  const numeric = ordered || typeof value === "number" || [tidy(actual), wanted].every(isNumber);
  const [a, b] = [actual, wanted].map(numberIn);
  if (numeric && a !== undefined && b !== undefined) return compare(a, operator, b);
  if (!ordered) return (tidy(actual) === wanted) === (operator === "==");
  const message = `Cannot tell whether ${
    quote(actual)
  } ${operator} ${wanted}: it takes two numbers`;
  throw new Failure("ACTION_REJECTED", message, { hint: "Capture a text with one number in it." });
}

async function propertyOf(device: Device, property: string | undefined): Promise<string> {
  if (property === "platform") return device.info.platform;
  if (property === "orientation") return await orientationOf(device);
  const { apiLevel, osVersion } = await device.ask("properties");
  return String(apiLevel ?? /\d+(\.\d+)?/.exec(osVersion)?.[0] ?? osVersion);
}

async function isVisible(context: StepContext, id: string, description: string | undefined) {
  const target = context.replay.targetOf(id, description, undefined, "condition");
  const goal = `tell whether ${target.subject.name} is visible`;
  const either = (screen: Screen): Verdict => {
    const verdict = shows(screen, target.subject);
    if (verdict.pass || verdict.wants === "choice" || verdict.seen?.partial) return verdict;
    const gone = absent(screen, target.subject, { inView: true });
    // It is in the tree, but under something.
    return gone.pass === false ? { pass: true, negative: true, message: verdict.message } : gone;
  };
  const decision = await check(context, either, { goal, ...context.replay.assertionTimeouts });
  // "Skip button" gives the caption, and a condition is there because it often does not show.
  const { style, kind } = readDescription(target.description ?? "");
  const captioned = style === "named" && kind === "button" && !context.replay.options.strict;
  if (decision.wants === "binding" && captioned) {
    context.run.result.warnings.push(`${target.subject.name} has matched nothing in this run`);
    return false;
  }
  if (!decision.pass || decision.seen?.drift) {
    const wants = decision.wants ?? (decision.pass ? undefined : "tree");
    const outcome = { target, goal, code: "VERIFY_TIMEOUT" } as const;
    await conclude({ ...context, optional: false }, { ...decision, wants }, outcome);
  }
  return !decision.negative;
}

/** Gives the reason to skip the step, if there is one. */
export async function whySkipped(context: StepContext, { id, condition }: ScenarioStep) {
  const { replay, run } = context;
  const { type, property, step_id, variable_name, element_description } = condition as Condition;
  const { operator = "==", value = true } = condition as Condition;
  const unless = (name: string, actual: string, wanted = value) =>
    compares(actual, operator, wanted)
      ? undefined
      : `its condition is false: ${name} is ${actual}, not ${operator} ${wanted}`;
  const asFlag = String(value).toLowerCase() !== "false";
  switch (type) {
    case "device_property": {
      const wanted = typeof value === "string" ? normalize(value) : value;
      return unless(property!, await propertyOf(run.device, property), wanted);
    }
    case "previous_step_skipped": {
      const step = run.results.findLast((it) => it.id === step_id && it.kind !== "assert");
      return unless(`${step_id} skipped`, String(step?.status === "skipped"), asFlag);
    }
    case "variable_value": {
      const actual = replay.variables.get(variable_name!);
      return actual === undefined
        ? `${variable_name} was not captured`
        : unless(variable_name!, actual);
    }
    case "element_visible": {
      const shown = await isVisible(context, id, element_description);
      return unless(`${quote(element_description!)} visible`, String(shown), asFlag);
    }
  }
}
