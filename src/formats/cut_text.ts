/** Texts of a flow that YAML has ended at a `#`, so that a step types or checks less than it says. */
import { formatPosition } from "../parsing/position.ts";
import type { YamlNode } from "../parsing/yaml_node.ts";
import type { Warning } from "../runner/test.ts";

/** Their values are only shown, or are names and code, in which no `#` follows a space. */
const OTHER_KEYS = [
  ...["name", "label", "echo", "executionPrerequisite"],
  ...["id", "appId", "file", "run", "runFlow", "runScript", "pressKey", "assertTrue", "evalScript"],
];

export function cutTextsIn(node: YamlNode): Warning[] {
  if (node.kind === "list") {
    return node.items.filter(({ kind }) => kind !== "scalar").flatMap(cutTextsIn);
  }
  if (node.kind === "map") {
    return [...node.entries].flatMap(([key, { value }]) =>
      OTHER_KEYS.includes(key) && value.kind === "scalar" ? [] : cutTextsIn(value)
    );
  }
  if (!node.isCutOff) return [];
  const message =
    "YAML takes the rest of this text, from its #, for a comment. Put it all in quotes";
  return [{ code: "CUT_TEXT", path: formatPosition(node.at), message, strict: true }];
}
