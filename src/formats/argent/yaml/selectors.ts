/** Reading selectors, points and conditions. */
import type { Point } from "../../../core/geometry.ts";
import { invalidFile } from "../../../parsing/position.ts";
import {
  checked,
  exactlyOne,
  fraction,
  hasKey,
  onlyTrue,
  pattern,
  type Reader,
  record,
  words,
} from "../../../parsing/readers.ts";
import { asText, type YamlNode } from "../../../parsing/yaml_node.ts";
import { type Condition, type FlowSelector, type Place, SCOPES, TEXT_TESTS } from "../flow.ts";

const MOST_SCOPES = 6;

const regex = record({ matches: pattern }, "matches");

const fields = record({
  id: words,
  identifier: words,
  text: (node, what) => node.kind === "map" ? regex(node, what) : words(node, what),
  role: words,
  any: onlyTrue,
  within: selector,
  after: selector,
  next: selector,
});

function scopesIn(selector: FlowSelector): number {
  if (typeof selector === "string") return 0;
  const scopes = SCOPES.flatMap((scope) => selector[scope] ?? []);
  return scopes.reduce((count, scope) => count + 1 + scopesIn(scope), 0);
}

export function selector(node: YamlNode, what: string): FlowSelector {
  if (node.kind !== "map") return words(node, what);
  const refuse = (reason: string) => invalidFile(node.at, `${what} ${reason}`);
  const { identifier, ...read } = fields(node, what);
  if (identifier && read.id) throw refuse("has both id and identifier, which mean the same");
  if (identifier) read.id = identifier;
  const scopes = scopesIn(read);
  if (!(read.id || read.text || read.role || read.any)) {
    throw refuse(`needs an id, a text or a role${scopes > 0 ? ", or `any: true`" : ""}`);
  }
  if (read.any && scopes === 0) throw refuse("has `any`, which needs within, after or next");
  if (scopes > MOST_SCOPES) throw refuse(`has ${scopes} scopes, and the limit is ${MOST_SCOPES}`);
  return read;
}

const point: Reader<Point> = record({ x: fraction, y: fraction }, "x", "y");

export function place(node: YamlNode, what: string): Place {
  return hasKey(node, "x", "y") ? point(node, what) : selector(node, what);
}

const textCondition = checked(
  record({ in: selector, contains: words, equals: asText, matches: pattern }, "in"),
  (read) => exactlyOne(read, TEXT_TESTS),
);

function state(is: "exists" | "visible" | "hidden"): Reader<Condition> {
  return (node, what) => ({ is, selector: selector(node, what) });
}

/** The keys that state a condition, for a map that may have others too. */
export const CONDITIONS = {
  exists: state("exists"),
  visible: state("visible"),
  hidden: state("hidden"),
  text(node: YamlNode, what: string): Condition {
    const read = textCondition(node, what);
    const is = TEXT_TESTS.find((test) => test in read)!;
    return { is, selector: read.in, text: read[is]! };
  },
};

export const CONDITION_KEYS = Object.keys(CONDITIONS);

export function conditionIn(read: { [K in keyof typeof CONDITIONS]?: Condition }): Condition {
  return (read.exists ?? read.visible ?? read.hidden ?? read.text)!;
}
