/** Help, made from the verbs' definitions. */
import { type ArgSchema, flagOf, schemaOf } from "../../commands/arguments.ts";
import type { Verb } from "../../commands/verb.ts";
import { VERSION } from "../../core/self.ts";
import { inGroups } from "./flag_groups.ts";

export interface Flag {
  key: string;
  /** The main one first. */
  spellings: string[];
  schema: ArgSchema;
  required: boolean;
}

export function flagsOf(verb: Verb): Flag[] {
  const { properties, required = [] } = schemaOf(verb);
  return Object.entries(properties).filter(([key]) => !verb.positionals?.includes(key))
    .map(([key, schema]) => ({
      key,
      spellings: [flagOf(key), ...(verb.aliases?.[key] ? [verb.aliases[key]] : [])],
      schema,
      required: required.includes(key),
    }));
}

export function valueOf({ type, enum: choices, items }: ArgSchema): string {
  if (type === "boolean") return "";
  if (type === "array") return valueOf(items ?? {});
  if (choices && choices.length <= 6) return ` ${choices.join("|")}`;
  return type === "number" || type === "integer" ? " N" : " VALUE";
}

export function usageOf(verb: Verb): string {
  const { properties, required = [] } = schemaOf(verb);
  const bare = (verb.positionals ?? []).map((key) => {
    const name = key + (properties[key].type === "array" ? "..." : "");
    return required.includes(key) ? `<${name}>` : `[${name}]`;
  });
  const flags = flagsOf(verb);
  const needed = flags.filter((it) => it.required).map((it) =>
    it.spellings[0] + valueOf(it.schema)
  );
  const rest = flags.length > needed.length ? ["[flags]"] : [];
  return ["mauto", verb.name, ...bare, ...needed, ...rest].join(" ");
}

export function meaningOf({ description = "", enum: choices, default: usual }: ArgSchema): string {
  const listed = choices && choices.length > 6 ? `: ${choices.join(", ")}` : "";
  const hasDefault = usual !== undefined && usual !== false && String(usual) !== "";
  return description + listed + (hasDefault ? ` (default: ${usual})` : "");
}

type Row = [name: string, meaning: string];

function positionalRows(verb: Verb): Row[] {
  const { properties } = schemaOf(verb);
  return (verb.positionals ?? []).map((key) => [`<${key}>`, meaningOf(properties[key])]);
}

function flagRow({ spellings, schema }: Flag): Row {
  const repeats = schema.type === "array" ? " (repeatable)" : "";
  return [spellings.join(", ") + valueOf(schema), meaningOf(schema) + repeats];
}

/** Each argument as it is written, with what it means. */
export function argumentRows(verb: Verb): Row[] {
  return [...positionalRows(verb), ...flagsOf(verb).map(flagRow)];
}

/** A longer name pushes its own meaning to the right, and not the whole column. */
const WIDEST_NAME = 24;

/** Sections that share their columns. An empty one is left out. */
function tables(sections: [title: string, rows: Row[]][]): string[] {
  const lengths = sections.flatMap(([, rows]) => rows.map(([name]) => name.length));
  const width = Math.max(0, ...lengths.filter((length) => length <= WIDEST_NAME));
  const line = ([name, meaning]: Row) => `  ${name.padEnd(width)}  ${meaning}`.trimEnd();
  return sections.filter(([, rows]) => rows.length > 0)
    .map(([title, rows]) => [`${title}:`, ...rows.map(line)].join("\n"));
}

export function verbHelp(verb: Verb): string {
  const groups = inGroups(flagsOf(verb));
  return [
    `Usage: ${usageOf(verb)}`,
    `${verb.summary}. Add --human for text in place of JSON.`,
    ...tables([
      ["Arguments", positionalRows(verb)],
      ...groups.map(([title, flags]): [string, Row[]] => [title, flags.map(flagRow)]),
    ]),
    `Examples:\n${verb.examples.map((line) => `  ${line}`).join("\n")}`,
  ].join("\n\n");
}

export type VerbGroup = [title: string, verbs: Verb[]];

export function verbList(groups: VerbGroup[]): string {
  const rowOf = ({ name, summary }: Verb): Row => [name, summary];
  return tables(groups.map(([title, verbs]) => [title, verbs.map(rowOf)])).join("\n\n");
}

/** `unlisted` counts the verbs that are in none of the groups. */
export function overview(groups: VerbGroup[], unlisted: number): string {
  const more: Row[] = [
    ["mauto help <verb>", "A verb's flags and examples"],
    ...unlisted > 0 ? [["mauto help --all", `${unlisted} more verbs`] satisfies Row] : [],
    ["mauto guide loop", "How a coding agent should drive an app"],
  ];
  return [
    `mauto ${VERSION}: drive a mobile or web app, record tests and replay them.`,
    "Usage: mauto <verb> [flags]\nA verb prints one line of JSON. Add --human for plain text.",
    verbList(groups),
    ...tables([["More", more]]),
  ].join("\n\n");
}
