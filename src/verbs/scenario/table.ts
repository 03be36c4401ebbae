import type { VerbTable } from "../../engine/verb.ts";

export const SCENARIO_VERBS: VerbTable = {
  "assert": async () => (await import("./assert.ts")).assert,
  "bind": async () => (await import("./bind.ts")).bind,
  "judge": async () => (await import("./judge.ts")).judge,
};
