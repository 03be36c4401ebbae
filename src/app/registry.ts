/** Every verb, and the process that runs it. The thin client loads this, so it loads no verb. */
import type { VerbTable } from "../engine/verb.ts";
import { DEVICE_VERBS } from "../verbs/device/table.ts";
import {
  DIAGNOSE_ANYWHERE_VERBS,
  DIAGNOSE_FILE_VERBS,
  DIAGNOSE_VERBS,
} from "../verbs/diagnose/table.ts";
import { FLOW_FILE_VERBS, FLOW_VERBS } from "../verbs/flow/table.ts";
import { SAVED_TEST_FILE_VERBS, SAVED_TEST_VERBS } from "../verbs/plan/table.ts";
import { RECORD_VERBS } from "../verbs/record/table.ts";
import { REPORT_VERBS } from "../verbs/report/table.ts";
import { CHECK_VERBS, DEMO_VERBS, RUN_VERBS } from "../verbs/run/table.ts";
import { SCENARIO_VERBS } from "../verbs/scenario/table.ts";
import { ANYWHERE_VERBS, SESSION_VERBS } from "../verbs/session/table.ts";
import { WORKSPACE_VERBS } from "../verbs/workspace/table.ts";

/**
 * - `daemon`: in the daemon, which is started for it.
 * - `anywhere`: in the daemon if one runs, else in the client.
 * - `client`: in the client, which it needs the network or child processes for.
 * - `files`: in the client, with neither.
 */
export type Place = "daemon" | "anywhere" | "client" | "files";

const PLACES: Record<Place, VerbTable> = {
  daemon: {
    ...DEVICE_VERBS,
    ...RUN_VERBS,
    ...SCENARIO_VERBS,
    ...FLOW_VERBS,
    ...RECORD_VERBS,
    ...SAVED_TEST_VERBS,
    ...DIAGNOSE_VERBS,
  },
  anywhere: { ...ANYWHERE_VERBS, ...DIAGNOSE_ANYWHERE_VERBS },
  client: { ...SESSION_VERBS, ...DEMO_VERBS },
  files: {
    ...CHECK_VERBS,
    ...WORKSPACE_VERBS,
    ...FLOW_FILE_VERBS,
    ...SAVED_TEST_FILE_VERBS,
    ...REPORT_VERBS,
    ...DIAGNOSE_FILE_VERBS,
  },
};

export const VERBS: VerbTable = Object.assign({}, ...Object.values(PLACES));

export function placeOf(name: string): Place | undefined {
  return (Object.keys(PLACES) as Place[]).find((place) => Object.hasOwn(PLACES[place], name));
}

/** The verb that a command line starts with, and the rest of the line. */
export function splitVerb(
  argv: string[],
  table: VerbTable = VERBS,
): { name?: string; rest: string[] } {
  const words: number[] = [];
  for (let at = 0; at < argv.length && words.length < 2; at++) {
    if (argv[at] !== "--human") words.push(at);
  }
  for (const taken of [words, words.slice(0, 1)]) {
    const name = taken.map((at) => argv[at]).join(" ");
    if (Object.hasOwn(table, name)) {
      return {
        name,
        rest: argv.filter((_, at) => !taken.includes(at)),
      };
    }
  }
  return { rest: argv };
}
