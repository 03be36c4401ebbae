/** A value that `request --capture` gave differs at each replay, so later steps name its variable. */
import { createHash } from "node:crypto";
import type { StepArgs } from "../runner/context.ts";
import type { Recording } from "./model.ts";
import { warn } from "./store.ts";

type Captured = NonNullable<Recording["captured"]>[number];

/** The arguments that hold a user's text, and no keyword, number or path. */
const TEXT_KEYS = ("text label id within onto target value expected expect_text expect_gone " +
  "url body header body_contains env").split(" ");

/** So a 1 is not found in `17`, `v1`, `1.50`, `12:01` or `127.0.0.1`. */
const JOINS_BEFORE = /([\p{L}\p{N}]|\d[.,:-])$/u;
const JOINS_AFTER = /^([\p{L}\p{N}]|[.,:-]\d)/u;

function hashOf(value: string): string {
  return createHash("sha256").update(value).digest("hex");
}

export function noteCaptured(recording: Recording, values: Record<string, string>): void {
  const names = Object.keys(values);
  if (names.length === 0) return;
  if (recording.format === "flow") {
    const why = "A flow has no variables, so later steps contain the value";
    return warn(recording, `${why} that ${names.join(" and ")} had during the recording.`);
  }
  const added = Object.entries(values).filter(([, value]) => value !== "")
    .map(([name, value]) => ({ name, length: value.length, hash: hashOf(value) }));
  const older = recording.captured?.filter(({ name }) => !names.includes(name)) ?? [];
  recording.captured = [...added, ...older].sort((a, b) => b.length - a.length);
}

function capturedAt(text: string, at: number, all: Captured[]): Captured | undefined {
  if (JOINS_BEFORE.test(text.slice(Math.max(0, at - 2), at))) return;
  return all.find(({ length, hash }) =>
    at + length <= text.length && !JOINS_AFTER.test(text.slice(at + length, at + length + 2)) &&
    hashOf(text.slice(at, at + length)) === hash
  );
}

function withNames(text: string, { captured = [] }: Recording): string {
  let written = "";
  for (let at = 0; at < text.length;) {
    const found = capturedAt(text, at, captured);
    written += found ? `\${${found.name}}` : text[at];
    at += found?.length ?? 1;
  }
  return written;
}

export function holdsCaptured(text: string, recording: Recording): boolean {
  return withNames(text, recording) !== text;
}

/** With `${NAME}` for each captured value, or undefined if they hold none. */
export function withVariables(args: StepArgs, recording: Recording): StepArgs | undefined {
  const textsOf = (key: string) => [args[key]].flat().filter((it) => typeof it === "string");
  const keys = TEXT_KEYS.filter((key) => textsOf(key).some((it) => holdsCaptured(it, recording)));
  if (keys.length === 0) return;
  // In a step that has variables nothing is escaped, so these would not stay text.
  const clash = Object.keys(args).flatMap(textsOf)
    .some((text) => text.includes("${") || withNames(text, recording).includes("\\${"));
  if (clash) {
    warn(recording, "A captured value is kept as text, since its step also contains `${` or `\\`.");
    return;
  }
  const named = keys.map((key) => {
    const texts = textsOf(key).map((text) => withNames(text, recording));
    return [key, Array.isArray(args[key]) ? texts : texts[0]];
  });
  return { ...args, ...Object.fromEntries(named) };
}
