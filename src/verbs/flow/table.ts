import type { VerbTable } from "../../engine/verb.ts";

export const FLOW_VERBS: VerbTable = {
  "flow run": async () => (await import("./run.ts")).flowRun,
};

export const FLOW_FILE_VERBS: VerbTable = {
  "flow list": async () => (await import("./list.ts")).flowList,
};
