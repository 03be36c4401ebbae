import type { VerbTable } from "../../engine/verb.ts";

export const RECORD_VERBS: VerbTable = {};
