import type { VerbTable } from "../../engine/verb.ts";

export const SAVED_TEST_VERBS: VerbTable = {};

export const SAVED_TEST_FILE_VERBS: VerbTable = {};
