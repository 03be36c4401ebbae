import type { VerbTable } from "../../engine/verb.ts";

export const REPORT_VERBS: VerbTable = {};
