/** YAML as a tree that keeps its places. Each accessor refuses a node of another shape, at it. */
import type { Failure } from "../core/failure.ts";
import { nearest } from "../core/nearest.ts";
import { invalidFile, type Position, quoted } from "./position.ts";

export interface YamlMap {
  kind: "map";
  entries: Map<string, { key: Position; value: YamlNode }>;
  at: Position;
}

export interface YamlList {
  kind: "list";
  items: YamlNode[];
  at: Position;
}

export interface YamlScalar {
  kind: "scalar";
  /** The characters as written, less quotes and escapes: `00420`, `1.10` and `no` stay so. */
  text: string;
  /** What YAML 1.2 makes of them. Null with an empty `text` when nothing was written. */
  value: string | number | boolean | null;
  /** Written in quotes or as a block, and so meant as text. */
  quoted: boolean;
  /** A comment such as `#1001` follows it, which reads like more of the text. */
  isCutOff?: boolean;
  at: Position;
}

export type YamlNode = YamlMap | YamlList | YamlScalar;

export interface NumberRange {
  min?: number;
  max?: number;
  integer?: boolean;
}

/** `what` names the node in the message, such as `tapOn.text`. */
export function asText(node: YamlNode, what: string): string {
  if (node.kind === "scalar" && (node.value !== null || node.text !== "")) return node.text;
  throw mismatch(
    node,
    what,
    "text",
    "Put the text in quotes if it contains `: `, `#`, `[` or `{`.",
  );
}

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** Also takes a number in quotes. */
export function asNumber(node: YamlNode, what: string, range: NumberRange = {}): number {
  const { min = -Infinity, max = Infinity, integer = false } = range;
  const number = node.kind === "scalar" ? numberIn(node) : NaN;
  const whole = !integer || Number.isSafeInteger(number);
  if (Number.isFinite(number) && whole && number >= min && number <= max) return number;
  throw mismatch(node, what, describeRange(range));
}

/** Also takes YAML 1.1's yes, no, on and off, in any case. */
export function asBoolean(node: YamlNode, what: string): boolean {
  const word = node.kind === "scalar" ? node.text.toLowerCase() : "";
  if (["true", "yes", "on"].includes(word)) return true;
  if (["false", "no", "off"].includes(word)) return false;
  throw mismatch(node, what, "true or false");
}

/** Takes any case, and gives the choice as it is spelt in `choices`. */
export function asChoice<T extends string>(node: YamlNode, what: string, choices: readonly T[]): T {
  const word = node.kind === "scalar" ? node.text : "";
  const choice = choices.find((choice) => choice.toLowerCase() === word.toLowerCase());
  if (choice !== undefined) return choice;
  const near = nearest(word, choices);
  throw mismatch(node, what, `one of ${choices.join(", ")}`, near && `Did you mean ${near}?`);
}

export function asList(node: YamlNode, what: string): YamlNode[] {
  if (node.kind === "list") return node.items;
  throw mismatch(node, what, "a list");
}

/** The record has no prototype, so any key of the user's is safe to look up. */
export function asMap(
  node: YamlNode,
  what: string,
  allowedKeys?: readonly string[],
): Record<string, YamlNode | undefined> {
  if (node.kind !== "map") throw mismatch(node, what, "a map of `key: value` pairs");
  const record: Record<string, YamlNode | undefined> = Object.create(null);
  for (const [name, { key, value }] of node.entries) {
    if (allowedKeys && !allowedKeys.includes(name)) throw unknownKey(key, name, what, allowedKeys);
    record[name] = value;
  }
  return record;
}

/** With YAML's own values, so `00420` is 420 here: read text with `asText`. */
export function toPlain(node: YamlNode): unknown {
  if (node.kind === "scalar") return node.value;
  if (node.kind === "list") return node.items.map(toPlain);
  return Object.fromEntries([...node.entries].map(([name, { value }]) => [name, toPlain(value)]));
}

function numberIn({ text, value }: YamlScalar): number {
  if (typeof value === "number") return value;
  return DECIMAL.test(text.trim()) ? Number(text) : NaN;
}

function describeRange({ min, max, integer }: NumberRange): string {
  const noun = integer ? "a whole number" : "a number";
  if (min !== undefined && max !== undefined) return `${noun} from ${min} to ${max}`;
  if (min !== undefined) return `${noun} of at least ${min}`;
  return max === undefined ? noun : `${noun} of at most ${max}`;
}

function mismatch(node: YamlNode, what: string, wanted: string, hint?: string): Failure {
  let found = `a ${node.kind}`;
  if (node.kind === "scalar") found = node.text === "" ? "empty" : quoted(node.text);
  return invalidFile(node.at, `${what} must be ${wanted}, but is ${found}`, hint);
}

function unknownKey(at: Position, name: string, what: string, known: readonly string[]): Failure {
  const near = nearest(name, known);
  return invalidFile(
    at,
    `${what} has no key ${quoted(name)}${near ? `; did you mean "${near}"?` : ""}`,
    known.length > 0 ? `Its keys are ${known.join(", ")}.` : "It takes no keys.",
  );
}

export function refuseRepeatedKey(entries: YamlMap["entries"], name: string, at: Position): void {
  const first = entries.get(name)?.key;
  if (!first) return;
  throw invalidFile(
    at,
    `the key ${quoted(name)} is already set on line ${first.line}`,
    "Remove one of them, or start a new item.",
  );
}
