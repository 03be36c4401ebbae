import type { VerbTable } from "../../engine/verb.ts";

export const DIAGNOSE_VERBS: VerbTable = {};

export const DIAGNOSE_ANYWHERE_VERBS: VerbTable = {};

export const DIAGNOSE_FILE_VERBS: VerbTable = {};
