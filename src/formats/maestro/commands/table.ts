/** Every command, and turning one item of a flow into one. */
import { checkLimit } from "../../../core/limits.ts";
import { nearest } from "../../../core/nearest.ts";
import { invalidFile, type Position, quoted } from "../../../parsing/position.ts";
import { asChoice, asMap, asText, type YamlNode } from "../../../parsing/yaml_node.ts";
import type { Command, CommandSpec, FlowFile } from "../command.ts";
import { Options } from "../options.ts";
import { summaryOf, summaryOfKeys } from "../summary.ts";
import { APPS } from "./apps.ts";
import { ASSERTIONS } from "./assertions.ts";
import { BLOCKS } from "./blocks.ts";
import { CAPTURES } from "./captures.ts";
import { SCROLL_UNTIL_VISIBLE } from "./scroll_until.ts";
import { SETTINGS } from "./settings.ts";
import { SWIPES } from "./swipes.ts";
import { TAPS } from "./taps.ts";
import { TEXT } from "./text.ts";
import { VERB } from "./verb.ts";

export const COMMANDS: ReadonlyMap<string, CommandSpec> = new Map(
  Object.entries({
    ...TAPS,
    ...ASSERTIONS,
    ...TEXT,
    ...SWIPES,
    scrollUntilVisible: SCROLL_UNTIL_VISIBLE,
    ...APPS,
    ...SETTINGS,
    ...CAPTURES,
    ...BLOCKS,
    mauto: VERB,
  }),
);

const NEED_A_MODEL = ["assertWithAI", "assertNoDefectsWithAI", "extractTextWithAI"];
const OLD_ACTIONS = ["back", "hideKeyboard", "scroll", "clearKeychain", "pasteText"];

interface Item {
  name: string;
  at: Position;
  value?: YamlNode;
}

function itemOf(node: YamlNode): Item {
  if (node.kind === "scalar" && node.text !== "") {
    return { name: node.text === "hide keyboard" ? "hideKeyboard" : node.text, at: node.at };
  }
  const [first, second] = node.kind === "map" ? node.entries : [];
  if (!first) throw invalidFile(node.at, "a command must be a name, or a map with one key");
  const [name, { key: at, value }] = first;
  if (second) {
    const reason = `${quoted(second[0])} is indented like ${name}, but a command has only one key`;
    throw invalidFile(
      second[1].key,
      reason,
      `Indent an option below ${name}, or start a new command with \`- \`.`,
    );
  }
  return name === "action" ? { name: asChoice(value, name, OLD_ACTIONS), at } : { name, at, value };
}

function specOf({ name, at }: Item): CommandSpec {
  const spec = COMMANDS.get(name);
  if (spec) return spec;
  if (NEED_A_MODEL.includes(name)) {
    const instead = "use assertVisible, assertScreenshot or copyTextFrom";
    throw invalidFile(at, `${name} needs Maestro's cloud AI, which mauto does not use: ${instead}`);
  }
  const [word] = name.split(" ");
  if (COMMANDS.has(word)) {
    throw invalidFile(at, `a colon is missing after ${word}`, `Write \`- ${word}: VALUE\`.`);
  }
  const near = nearest(name, COMMANDS.keys());
  throw invalidFile(
    at,
    `there is no command ${quoted(name)}${near ? `; did you mean "${near}"?` : ""}`,
    near ? "Correct the command's name." : `The commands are ${[...COMMANDS.keys()].join(", ")}.`,
  );
}

function optionsOf({ name, at, value }: Item, { keys = [], bare, short }: CommandSpec): Options {
  if (!value && !bare) {
    throw invalidFile(at, `${name} needs a value`, `Its keys are ${keys.join(", ")}.`);
  }
  if (!value) return new Options(name, at, {});
  if (value.kind === "scalar" && value.value === null && value.text === "") {
    const hint = bare
      ? `Write \`- ${name}\`, with no colon.`
      : "Indent its options, and quote a text that starts with #.";
    throw invalidFile(at, `${name} has an empty value`, hint);
  }
  if (short && value.kind !== "map") return new Options(name, at, { [keys[0]]: value });
  const timeout = value.kind === "map" && !keys.includes("timeout") && value.entries.get("timeout");
  if (timeout) {
    const hint = "To wait longer, put an extendedWaitUntil with `visible` and `timeout` before it.";
    throw invalidFile(timeout.key, `${name} has no key "timeout"`, hint);
  }
  return new Options(name, at, asMap(value, name, [...keys, "label", "optional"]));
}

function titleOf({ name, value }: Item, { nodes }: Options): string {
  if (nodes.label) return asText(nodes.label, `${name}.label`);
  return `${name} ${value && value.kind !== "map" ? summaryOf(value) : summaryOfKeys(nodes)}`
    .trim();
}

export function sizeOf(commands: Command[]): number {
  return commands.reduce((sum, { size }) => sum + size, 0);
}

/** Includes are shared, so only their measure shows how far they multiply. */
export function measured(command: Omit<Command, "size" | "height">): Command {
  const { children = [], at } = command;
  const size = 1 + sizeOf(children);
  const height = 1 + children.reduce((most, child) => Math.max(most, child.height), 0);
  checkLimit("steps", size, at.file);
  checkLimit("nesting", height, at.file);
  return { ...command, size, height };
}

export function commandOf(node: YamlNode, file: FlowFile): Command {
  const item = itemOf(node);
  const spec = specOf(item);
  const options = optionsOf(item, spec);
  const { needs = [], ...behaviour } = spec.build(options, file);
  return measured({
    ...behaviour,
    kind: item.name,
    title: titleOf(item, options),
    at: item.at,
    optional: options.optional,
    needs: options.selectors.some((it) => it.usesCss) ? [...needs, "cssMatches"] : needs,
  });
}
