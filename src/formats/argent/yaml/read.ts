/** From YAML to a flow. A fault names its file, line and column. */
import { PLATFORMS } from "../../../core/screen.ts";
import { invalidFile } from "../../../parsing/position.ts";
import { checked, choice, exactlyOne, record } from "../../../parsing/readers.ts";
import { parseYaml } from "../../../parsing/yaml.ts";
import { asList, asMap, asText, type YamlNode } from "../../../parsing/yaml_node.ts";
import { cutTextsIn } from "../../cut_text.ts";
import { withCode } from "../codes.ts";
import type { Directive, Flow, FlowStep } from "../flow.ts";
import { toolCall } from "../tools.ts";
import { DIRECTIVES } from "./directives.ts";
import { CONDITION_KEYS, conditionIn, CONDITIONS } from "./selectors.ts";

const KINDS = [...Object.keys(DIRECTIVES), "when", "tool"];

const guard = checked(
  record({ ...CONDITIONS, platform: choice(PLATFORMS) }),
  (read) => exactlyOne(read, [...CONDITION_KEYS, "platform"]),
);

/** `file` is the name that messages use. */
export function parseFlow(text: string, file: string): Flow {
  return withCode("FLOW_FILE_INVALID", () => {
    const [root, second] = parseYaml(text, file)
      .filter((node) => node.kind !== "scalar" || node.text !== "");
    if (!root) throw invalidFile({ file }, "the file is empty", "A flow has a list of `steps`.");
    if (second) throw invalidFile(second.at, "a flow is one YAML document, and this is a second");
    const keys = ["executionPrerequisite", "steps"];
    const { executionPrerequisite: needs, steps } = asMap(root, "a flow", keys);
    if (!steps) throw invalidFile(root.at, 'a flow needs "steps"');
    const blank = !needs || needs.kind === "scalar" && needs.text === "";
    const warnings = cutTextsIn(root);
    return {
      ...warnings.length > 0 && { warnings },
      ...(blank ? {} : { executionPrerequisite: asText(needs, "executionPrerequisite") }),
      steps: stepsIn(steps),
    };
  });
}

function stepsIn(node: YamlNode): FlowStep[] {
  return asList(node, "steps").map((step) => ({
    ...withCode("FLOW_ENTRY_UNRECOGNIZED", () => directiveOf(step)),
    at: step.at,
  }));
}

function directiveOf(node: YamlNode): Directive {
  const keys = Object.keys(asMap(node, "a step"));
  const [kind, another] = keys.filter((key) => KINDS.includes(key));
  if (another) {
    const reason = `a step has one directive, and this has both ${kind} and ${another}`;
    throw invalidFile(node.at, reason, "Start each step with `- `.");
  }
  if (!kind) {
    asMap(node, "a step", [...KINDS, "steps", "args", "delayMs"]);
    throw invalidFile(node.at, "this step has no directive", `Use one of ${KINDS.join(", ")}.`);
  }
  if (kind === "tool") return { kind, ...toolCall(node, "a tool step") };
  if (kind === "when") return blockOf(node);
  return DIRECTIVES[kind](onlyValue(node, kind), kind);
}

function onlyValue(node: YamlNode, kind: string): YamlNode {
  const stray = node.kind === "map" && [...node.entries].find(([key]) => key !== kind);
  if (!stray) return asMap(node, "a step")[kind]!;
  const [name, { key }] = stray;
  const hint = `If it is an option of ${kind}, indent it further, inside that directive.`;
  throw invalidFile(key, `a ${kind} step has no key ${JSON.stringify(name)}`, hint);
}

function blockOf(node: YamlNode): Directive {
  const { when, steps } = asMap(node, "a when step", ["when", "steps"]);
  const read = guard(when!, "when");
  if (!steps || asList(steps, "steps").length === 0) {
    throw invalidFile(node.at, 'when needs "steps" beside it, with at least one step');
  }
  return { kind: "when", guard: read.platform ?? conditionIn(read), steps: stepsIn(steps) };
}
