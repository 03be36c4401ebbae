import type { VerbTable } from "../../engine/verb.ts";

export const SAVED_TEST_VERBS: VerbTable = {
  "scenario run": async () => (await import("./run_saved.ts")).scenarioRun,
};

export const SAVED_TEST_FILE_VERBS: VerbTable = {
  "scenario list": async () => (await import("./manage.ts")).scenarioList,
  "scenario get": async () => (await import("./manage.ts")).scenarioGet,
  "scenario save": async () => (await import("./manage.ts")).scenarioSave,
  "scenario delete": async () => (await import("./manage.ts")).scenarioDelete,
};
