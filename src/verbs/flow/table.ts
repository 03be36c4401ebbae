import type { VerbTable } from "../../engine/verb.ts";

export const FLOW_VERBS: VerbTable = {};

export const FLOW_FILE_VERBS: VerbTable = {};
