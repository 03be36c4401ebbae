import type { VerbTable } from "../../engine/verb.ts";

export const REPORT_VERBS: VerbTable = {
  "report merge": async () => (await import("./merge.ts")).merge,
};
