import type { VerbTable } from "../../engine/verb.ts";

export const SCENARIO_VERBS: VerbTable = {};
