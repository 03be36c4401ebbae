/** Text stays text in the device's shell, which parses every command line again. */
import { Failure } from "../../core/failure.ts";

export function quote(word: string | number): string {
  const text = String(word);
  if (text.includes("\0")) {
    throw new Failure("ACTION_REJECTED", "Cannot send a NUL character to the device's shell", {
      unsent: true,
    });
  }
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** A command line in which each value, or each item of a list, is one word: sh`pm clear ${app}`. */
export function sh(
  parts: TemplateStringsArray,
  ...values: (string | number | readonly (string | number)[])[]
): string {
  const words = values.map((value) => [value].flat().map(quote).join(" "));
  return parts.map((part, index) => part + (words[index] ?? "")).join("").trimEnd();
}
