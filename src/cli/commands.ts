/** All that a command line can name: the verbs, and the commands that only a shell has. */
import { VERBS } from "../app/registry.ts";
import type { VerbTable } from "../engine/verb.ts";

/** These take over the process's standard streams, or describe the command line itself. */
export const SHELL_COMMANDS: VerbTable = {
  "session": async () => (await import("./jsonl.ts")).jsonlSession,
  "mcp": async () => (await import("../mcp/command.ts")).mcp,
  "completions": async () => (await import("./completions.ts")).completions,
};

export const COMMANDS: VerbTable = { ...VERBS, ...SHELL_COMMANDS };
