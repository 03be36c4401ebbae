/** Words of a command line as the values that a verb's schema takes. */
import { type ArgSchema, rejected, schemaOf } from "../../commands/arguments.ts";
import type { Verb } from "../../commands/verb.ts";
import type { Failure } from "../../core/failure.ts";
import { quoted } from "../../parsing/position.ts";

/** What is no number stays text, for the verb's schema to refuse by name. */
export function convert(schema: ArgSchema | undefined, value: string): unknown {
  if (schema?.type === "boolean") return true;
  const numeric = schema?.type === "number" || schema?.type === "integer";
  return numeric && value.trim() !== "" && Number.isFinite(Number(value)) ? Number(value) : value;
}

/** The words for which the verb has no argument. They most likely lack quotes. */
export function surplusOf(verb: Verb, words: string[]): string[] {
  return words.slice(Object.values(positionalsOf(verb, words)).flat().length);
}

export function extraArgument(verb: Verb, word: string): Failure {
  return rejected(verb, "", `${quoted(word)} is an extra argument. Put text with spaces in quotes`);
}
export function positionalsOf(verb: Verb, [...words]: string[]): Record<string, unknown> {
  const args: Record<string, unknown> = {};
  for (const key of verb.positionals ?? []) {
    if (words.length === 0) break;
    const schema = schemaOf(verb).properties[key];
    args[key] = schema.type === "array" ? words.splice(0) : convert(schema, words.shift()!);
  }
  return args;
}
