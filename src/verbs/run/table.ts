import type { VerbTable } from "../../engine/verb.ts";

export const RUN_VERBS: VerbTable = {
  "run": async () => (await import("./run.ts")).run,
};

export const CHECK_VERBS: VerbTable = {
  "validate": async () => (await import("./validate.ts")).validate,
};

export const DEMO_VERBS: VerbTable = {
  "demo": async () => (await import("./demo.ts")).demo,
};
