/** Texts of a flow that YAML has ended at a `#`, so that a step types or checks less than it says. */
import { formatPosition } from "../parsing/position.ts";
import type { YamlNode } from "../parsing/yaml_node.ts";
import type { Warning } from "../runner/test.ts";

/** Their texts are only shown. */
const CAPTIONS = ["name", "label", "tags", "properties", "echo", "executionPrerequisite"];

export function cutTextsIn(node: YamlNode): Warning[] {
  if (node.kind === "list") return node.items.flatMap(cutTextsIn);
  if (node.kind === "map") {
    return [...node.entries].flatMap(([key, { value }]) =>
      CAPTIONS.includes(key) ? [] : cutTextsIn(value)
    );
  }
  if (!node.isCutOff) return [];
  const message =
    "YAML takes the rest of this text, from its #, for a comment. Put it all in quotes";
  return [{ code: "CUT_TEXT", path: formatPosition(node.at), message, strict: true }];
}
