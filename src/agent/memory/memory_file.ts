/** What the three Markdown files in `memory/` share: their place, frame, entries and lock. */
import { hasCode } from "../../core/failure.ts";
import { join } from "../../core/path.ts";
import { invalidFile } from "../../parsing/position.ts";
import { setAside, withLock, writeAtomic } from "../../workspace/files.ts";
import { sessionFile, type Workspace } from "../../workspace/locate.ts";
import { readStored } from "../../workspace/stored.ts";

export const MEMORY_KINDS = ["run-history", "app-knowledge", "preferences"] as const;
export type MemoryKind = typeof MEMORY_KINDS[number];

export const TITLES: Record<MemoryKind, string> = {
  "run-history": "# Run History",
  "app-knowledge": "# App Knowledge",
  "preferences": "# Preferences",
};

const NOTICE =
  "<!-- Kept by mauto. You may edit or delete an entry; a line that is not one is dropped. -->";

export interface MemoryEntry {
  /** YYYY-MM-DD, in UTC. */
  date: string;
  /** `observed` in a run, or `asserted` by an agent and never checked. */
  source: string;
  text: string;
}

const BULLET = /^[-*] +(?:\[(\d{4}-\d\d-\d\d)\] ?\[(\w+)\] *)?(\S.*)$/s;

/** A bullet that a person added without the date counts as asserted today. */
export function parseEntry(line: string): MemoryEntry | undefined {
  const [, date = today(), source = "asserted", text] = BULLET.exec(line) ?? [];
  return text === undefined ? undefined : { date, source, text };
}

export function formatEntry({ date, source, text }: MemoryEntry): string {
  return `- [${date}][${source}] ${text}`;
}

export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

/** No text can then start an entry or a section of its own. */
export function oneLine(text: string): string {
  return text.toWellFormed().replace(/[\p{Cc}\s]+/gu, " ").trim();
}

/** The file's lines, trimmed. `INVALID_FILE` if it is not text, or nothing in it is ours. */
export function readMemory(workspace: Workspace, kind: MemoryKind): string[] {
  const file = memoryPath(workspace, kind);
  const lines = (readStored(file) ?? "").split("\n").map((line) => line.trim()).filter(Boolean);
  const isOurs = (line: string) => line === TITLES[kind] || /^(## |- \[)/.test(line);
  if (lines.length === 0 || lines.some(isOurs)) return lines;
  throw invalidFile({ file }, "this is not a memory file: it has no title and no entry");
}

/**
 * `change` gives the lines below the title, or undefined to leave the file alone. The result is
 * where a damaged file went, if it was one.
 */
export function updateMemory(
  workspace: Workspace,
  kind: MemoryKind,
  change: (lines: string[]) => string[] | undefined,
): Promise<string | undefined> {
  const file = memoryPath(workspace, kind);
  return withLock(sessionFile(workspace, "memory.lock"), async () => {
    let lines: string[] = [];
    let setAsideAs: string | undefined;
    try {
      lines = readMemory(workspace, kind);
    } catch (error) {
      if (!hasCode(error, "INVALID_FILE")) throw error;
      setAsideAs = setAside(file);
    }
    const body = change(lines);
    const text = body && [TITLES[kind], NOTICE, "", ...body, ""].join("\n");
    if (text) await writeAtomic(file, text, { alone: true });
    return setAsideAs;
  });
}

function memoryPath(workspace: Workspace, kind: MemoryKind): string {
  return join(workspace.root, "memory", `${kind}.md`);
}
