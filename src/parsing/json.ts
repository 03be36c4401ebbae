/** JSON with errors that say where and why. `JSON.parse` makes the values, and a library the places. */
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { checkLimit, limitExceeded } from "../core/limits.ts";
import { keysIn } from "./pointer.ts";
import { invalidFile, type Position, positionsIn } from "./position.ts";
import { refuseRepeatedKey, type YamlMap, type YamlNode } from "./yaml_node.ts";

/** `firstLine` is for one line of a JSONL file. */
export function parseJson(text: string, file: string, firstLine = 1): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    treeOf(text, file, firstLine);
    throw invalidFile({ file }, "this is not valid JSON");
  }
  checkNesting(value, 1, file);
  return value;
}

/**
 * For a test's file: the same tree as YAML gives. A member is placed at its key, and one that holds
 * null is left out. A repeated key is refused, since one of its values would be lost.
 */
export function parseJsonTree(text: string, file: string, firstLine = 1): YamlNode {
  parseJson(text, file, firstLine);
  const positionAt = positionsIn(text, file, firstLine);

  function convert(
    { type, value, children = [], offset }: Node,
    at = positionAt(offset),
  ): YamlNode {
    if (type === "array") return { kind: "list", items: children.map((it) => convert(it)), at };
    if (type !== "object") {
      return { kind: "scalar", text: String(value), value, quoted: type === "string", at };
    }
    const entries: YamlMap["entries"] = new Map();
    for (const [name, member] of children.map((it) => it.children!)) {
      const key = positionAt(name.offset);
      refuseRepeatedKey(entries, name.value, key);
      if (member.type !== "null") entries.set(name.value, { key, value: convert(member, key) });
    }
    return { kind: "map", entries, at };
  }

  return convert(treeOf(text, file, firstLine));
}

/** Where a JSON pointer leads. What is absent is placed at the nearest thing that would hold it. */
export function positionOf(node: YamlNode, pointer: string): Position {
  for (const key of keysIn(pointer)) {
    const inner = node.kind === "map"
      ? node.entries.get(key)?.value
      : node.kind === "list" && node.items[Number(key)];
    if (!inner) break;
    node = inner;
  }
  return node.at;
}

export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function checkNesting(value: unknown, depth: number, file: string): void {
  if (typeof value !== "object" || value === null) return;
  checkLimit("nesting", depth, file);
  for (const inner of Object.values(value)) checkNesting(inner, depth + 1, file);
}

function treeOf(text: string, file: string, firstLine: number): Node {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(text, errors, { disallowComments: true });
  } catch (error) {
    throw error instanceof RangeError ? limitExceeded("nesting", file) : error;
  }
  if (errors.length === 0) return root!;
  const [offset, reason] = explain(errors[0], text);
  throw invalidFile(positionsIn(text, file, firstLine)(offset), reason);
}

/** What people write that JSON does not have, by how it starts. */
const SLIPS: [RegExp, string][] = [
  [/^(\/[/*]|#)/, "JSON has no comments; remove this one"],
  [/^[“”„‘’«»]/, 'this is a smart quote; JSON needs the plain " instead'],
  [/^'/, 'JSON needs double quotes ("), not single ones'],
  [/^```/, "this is a Markdown code fence; keep only the JSON inside it"],
  [/^(<{7}|={7}|>{7})/, "this is a merge conflict marker; resolve the conflict"],
  [/^[\s\u200b-\u200f]/, "this is a no-break or invisible space; replace it with a plain one"],
];

const REASONS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: "expected a key in double quotes",
  ColonExpected: "expected a colon after the key",
  CommaExpected: "expected a comma",
  EndOfFileExpected: "expected nothing more after the JSON value",
  UnexpectedEndOfString: "this string has no closing quote on its line",
  InvalidEscapeCharacter: "this string has an invalid escape; write a backslash as \\\\",
  InvalidUnicode: "this string has an invalid escape; write a backslash as \\\\",
  InvalidCharacter: "a tab or control character in a string must be escaped, as in \\t",
};

/** None of the text is quoted, since it may be a password. */
function explain({ error, offset }: ParseError, text: string): [offset: number, reason: string] {
  const [before, rest] = [text.slice(0, offset).trimEnd(), text.slice(offset, offset + 8)];
  if (rest === "") return [offset, before ? "the JSON ends too early" : "the JSON is empty"];
  if (before.endsWith(",") && /^[\]}]/.test(rest)) {
    return [before.length - 1, "JSON allows no trailing comma; remove it"];
  }
  const reason = SLIPS.find(([start]) => start.test(rest))?.[1] ??
    REASONS[printParseErrorCode(error)];
  return [
    offset,
    reason ?? "expected a key or a string in double quotes, a number, true, false or null",
  ];
}

/** The JSON object in a text, for a caller to whom anything else is as good as none. */
export function jsonObjectIn(text: string | undefined): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text ?? "");
    return value?.constructor === Object ? value : undefined;
  } catch { /* It is no JSON. */ }
}
