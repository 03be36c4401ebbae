/** An outcome as the text that a shell gets. */
import type { Env } from "../core/driver.ts";
import type { Envelope, Outcome } from "../core/envelope.ts";
import { printable } from "../core/printable.ts";
import type { Printout } from "./ipc/protocol.ts";

export function colorIsOn(env: Env, isTerminal: boolean): boolean {
  return isTerminal && !env.NO_COLOR && env.TERM !== "dumb";
}

/** Only the client knows where its streams lead, so it gets both texts. */
export interface ShellPrintout extends Printout {
  /** Replaces `stdout` on a terminal that has already shown the failure, in a run's summary. */
  onTerminal?: string;
}

export function printoutOf(outcome: Outcome, human: boolean): ShellPrintout {
  const { envelope, raw, exit, stack, afterSummary } = outcome;
  const text = raw ?? (human ? forPeople(outcome) : JSON.stringify(envelope));
  const stdout = text === "" || text.endsWith("\n") ? text : `${text}\n`;
  // A paused run waits for an agent, which needs the JSON, and some agents use a terminal.
  const isTold = afterSummary && !human && !raw && envelope.error?.kind !== "incomplete";
  const onTerminal = isTold ? `hint: ${printable(envelope.hint ?? "")}\n` : undefined;
  return { stdout, stderr: stack ? `${stack}\n` : "", exit, onTerminal };
}

function forPeople({ envelope, human, afterSummary }: Outcome): string {
  const { data, error, hint } = envelope;
  const lines = error
    ? [
      human,
      `error [${error.kind}]: ${afterSummary ?? error.message}`,
      human || afterSummary ? undefined : newDetails(envelope),
    ]
    : [`ok:${human === undefined ? show(data, "  ") : ` ${human}`}`];
  const isNew = hint && !error?.message.endsWith(hint);
  return printable([...lines, isNew && `hint: ${hint}`].filter(Boolean).join("\n"));
}

/** These repeat the message in a form that a program can test. */
const FOR_PROGRAMS =
  /^(field|allowed|line|column|errno|capability|flow_code|target_diagnosis|reason|exists)$/;

/** A shorter text may stand in a message by chance. */
const SHORTEST_ECHO = 3;

/** The details of a failure that its message and hint have not given. */
function newDetails({ data, error, hint = "" }: Envelope): string | undefined {
  const said = `${error?.message}\n${hint}`;
  const facts = { code: error?.code, ...(typeof data === "object" ? data : {}), ...error?.details };
  const all = Object.entries(facts);
  const fresh = all.filter(([key, value]) =>
    value !== undefined && !FOR_PROGRAMS.test(key) &&
    !(typeof value === "string" && value.length >= SHORTEST_ECHO && said.includes(value))
  );
  return fresh.length > 0 ? show(Object.fromEntries(fresh), "  ").slice(1) : undefined;
}

/** What follows a colon: a short value on the same line, anything else indented below it. */
function show(value: unknown, indent: string): string {
  const below = (lines: string[]) => lines.map((line) => `\n${indent}${line}`).join("");
  if (typeof value === "string") {
    return value.includes("\n") ? below(value.split("\n")) : ` ${value}`;
  }
  if (value === null || typeof value !== "object") return ` ${value ?? "none"}`;
  if (Array.isArray(value)) {
    if (value.length === 0) return " none";
    if (value.every((item) => typeof item === "number")) return ` ${value.join(", ")}`;
    return below(value.map((item) => `-${show(item, `${indent}  `).replace(/^\n +/, " ")}`));
  }
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return below(entries.map(([key, item]) => `${key}:${show(item, `${indent}  `)}`)) || " none";
}
