/** A plan's queries and texts as a verb's arguments, with `$id` left open until the run. */
import { ROLES } from "../../core/screen.ts";
import { invalidFile, quoted } from "../../parsing/position.ts";
import {
  checked,
  exactlyOne,
  number,
  pattern,
  type Reader,
  record,
  words,
} from "../../parsing/readers.ts";
import { asChoice, asText, type YamlNode } from "../../parsing/yaml_node.ts";
import type { StepArgs } from "../../runner/context.ts";
import type { MatchMode } from "../../screen/text.ts";

/** `$id`: the element that an earlier step found. */
export class ElementOf {
  constructor(readonly id: string) {}
}

/** A text with `$id.text` in it. Its odd parts are step ids. */
export class Template {
  constructor(readonly parts: string[], readonly inPattern: boolean) {}
}

/** Nothing else is a reference, so `$4.50` is a price. */
const TEXT_REFERENCE = /\$([\p{L}\p{N}_-]+)\.text\b/u;

/** A number would lose its zeros, as in `007`. */
export const quotedText: Reader<string> = (node, what) => {
  if (node.kind === "scalar" && node.quoted) return node.text;
  throw invalidFile(node.at, `${what} must be a string in double quotes`);
};

/** What `table` has for the choice among its keys. Letter case and underscores do not count. */
export function lookUp<T>(table: Record<string, T>): Reader<T> {
  const plain = (word: string) => word.toLowerCase().replaceAll("_", "");
  const keys = Object.keys(table);
  return (node, what) =>
    table[
      keys.find((key) => plain(key) === plain(asText(node, what))) ?? asChoice(node, what, keys)
    ];
}

export function oneOf<T extends string>(choices: readonly T[]): Reader<T> {
  return lookUp(Object.fromEntries(choices.map((it) => [it, it])));
}

const match = lookUp<MatchMode>({
  EXACT: "exact",
  NORMALIZED_EXACT: "normalized",
  CONTAINS: "contains",
  REGEX: "regex",
});
const asNode: Reader<YamlNode> = (node) => node;

/** Reads the values that may refer to an earlier step. */
export class Scope {
  /** The earlier steps that find an element. */
  readonly finders = new Set<string>();
  /** Those of them that a later step refers to. */
  readonly used = new Set<string>();

  #refer({ at }: YamlNode, id: string): string {
    if (!this.finders.has(id)) {
      throw invalidFile(at, `no earlier step with the id ${quoted(id)} finds an element`);
    }
    this.used.add(id);
    return id;
  }

  text = (node: YamlNode, what: string, inPattern = false): string | Template => {
    const text = quotedText(node, what);
    if (text.startsWith("$") && this.finders.has(text.slice(1))) {
      throw invalidFile(node.at, `${text} is an element; its text is ${text}.text`);
    }
    const template = templateIn(text, inPattern);
    if (template instanceof Template) {
      template.parts.forEach((id, at) => at % 2 && this.#refer(node, id));
    }
    return template;
  };

  /** A text, or `{value, match}`. */
  #name = (node: YamlNode, what: string) => {
    const read = node.kind === "map"
      ? record({ value: asNode, match }, "value")(node, what)
      : { value: node, match: undefined };
    const inPattern = read.match === "regex";
    (inPattern ? pattern : words)(read.value, what);
    return { value: this.text(read.value, what, inPattern), match: read.match ?? "normalized" };
  };

  /** An id or a text, bare or as a query of that one key. */
  #within: Reader<string | Template> = (node, what) => {
    const shape = { resourceId: asNode, text: asNode, label: asNode };
    const single = checked(record(shape), (read) => exactlyOne(read, Object.keys(shape)));
    const [named] = node.kind === "map" ? Object.values(single(node, what)) : [node];
    words(named, what);
    return this.text(named, what);
  };

  query: Reader<StepArgs> = (node, what) => {
    if (node.kind === "scalar" && node.text.startsWith("$")) {
      return { ref: new ElementOf(this.#refer(node, node.text.slice(1))) };
    }
    if (node.kind !== "map") {
      throw invalidFile(
        node.at,
        `${what} must be a query, such as {"text":"Pay"}, or "$id" of a find step`,
      );
    }
    const { text, label, resourceId: id, ...rest } = record({
      text: this.#name,
      label: this.#name,
      resourceId: words,
      role: oneOf(ROLES),
      nth: number({ min: 0, max: 100_000, integer: true }),
      within: this.#within,
    })(node, what);
    if (!text && !label && !id && !rest.role) {
      throw invalidFile(node.at, "a query needs text, label, resourceId or role");
    }
    if (text && label && text.match !== label.match) {
      throw invalidFile(node.at, "text and label must have the same match");
    }
    return { text: text?.value, label: label?.value, match: (text ?? label)?.match, id, ...rest };
  };

  /** What `type` names its field by: a resource id, `$id` or a query. */
  field: Reader<StepArgs> = (node, what) =>
    node.kind === "scalar" && !node.text.startsWith("$")
      ? { id: words(node, what) }
      : this.query(node, what);
}

export function templateIn(text: string, inPattern = false): string | Template {
  const parts = text.split(TEXT_REFERENCE);
  return parts.length === 1 ? text : new Template(parts, inPattern);
}

/** As the plan has them, for a title or a check made without a device. */
export function asWritten(args: StepArgs): StepArgs {
  const written = (value: unknown) => {
    if (value instanceof ElementOf) return `$${value.id}`;
    if (!(value instanceof Template)) return value;
    return value.parts.map((part, at) => at % 2 ? `$${part}.text` : part).join("");
  };
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, written(value)]));
}
