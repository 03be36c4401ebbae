/** What agents ask to have remembered: knowledge of the app, and the user's preferences. */
import { Failure } from "../../core/failure.ts";
import type { Workspace } from "../../workspace/locate.ts";
import {
  formatEntry,
  type MemoryEntry,
  oneLine,
  parseEntry,
  today,
  updateMemory,
} from "./memory_file.ts";

export const FACT_KINDS = ["app-knowledge", "preferences"] as const;
export type FactKind = typeof FACT_KINDS[number];

const LONGEST_FACT = 500;

export function parseFacts(lines: string[]): MemoryEntry[] {
  return lines.flatMap((line) => parseEntry(line) ?? []);
}

export async function addFact(
  workspace: Workspace,
  kind: FactKind,
  typed: string,
): Promise<{ added: boolean; setAsideAs?: string }> {
  const text = oneLine(typed);
  checkFact(text);
  let added = false;
  const setAsideAs = await updateMemory(workspace, kind, (lines) => {
    const facts = parseFacts(lines);
    added = !facts.some((fact) => fact.text.normalize() === text.normalize());
    if (added) return [...facts, { date: today(), source: "asserted", text }].map(formatEntry);
  });
  return { added, setAsideAs };
}

/** Removes each entry whose text holds `match`. */
export async function forgetFacts(
  workspace: Workspace,
  kind: FactKind,
  match: string,
): Promise<{ removed: number; setAsideAs?: string }> {
  let removed = 0;
  const setAsideAs = await updateMemory(workspace, kind, (lines) => {
    const facts = parseFacts(lines);
    const kept = facts.filter(({ text }) => !text.normalize().includes(match.normalize()));
    removed = facts.length - kept.length;
    if (removed > 0) return kept.map(formatEntry);
  });
  return { removed, setAsideAs };
}

function checkFact(text: string): void {
  const length = [...text].length;
  if (length === 0) throw refusal("the text is empty");
  if (length > LONGEST_FACT) throw refusal(`it has ${length} characters`);
  if (text.includes("{{")) {
    throw refusal("it contains {{, which looks like an unfilled placeholder");
  }
}

function refusal(reason: string): Failure {
  return new Failure("ACTION_REJECTED", `Cannot remember this: ${reason}`, {
    hint: `Give one fact of 1 to ${LONGEST_FACT} characters, without {{.`,
    details: { field: "text" },
  });
}
