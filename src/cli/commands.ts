/** All that a command line can name: the verbs, and the commands that only a shell has. */
import { VERBS } from "../app/registry.ts";
import type { VerbTable } from "../engine/verb.ts";

/** These take over the process's standard streams, or describe the command line itself. */
export const SHELL_COMMANDS: VerbTable = {};

export const COMMANDS: VerbTable = { ...VERBS, ...SHELL_COMMANDS };
