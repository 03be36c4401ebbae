import type { VerbTable } from "../../engine/verb.ts";

/** The verbs that touch only files. They need no device, daemon or network. */
export const WORKSPACE_VERBS: VerbTable = {
  "setup": async () => (await import("./setup.ts")).setup,
  "config get": async () => (await import("./config.ts")).configGet,
  "config set": async () => (await import("./config.ts")).configSet,
  "schema": async () => (await import("./schema.ts")).schema,
  "result add-step": async () => (await import("./result.ts")).resultAddStep,
  "result add-assertion": async () => (await import("./result.ts")).resultAddAssertion,
  "result finalize": async () => (await import("./result_finalize.ts")).resultFinalize,
  "result export": async () => (await import("./result_export.ts")).resultExport,
  "memory show": async () => (await import("./memory.ts")).memoryShow,
  "memory add": async () => (await import("./memory.ts")).memoryAdd,
  "memory forget": async () => (await import("./memory.ts")).memoryForget,
  "guide": async () => (await import("./guide.ts")).guide,
  "bootstrap": async () => (await import("./guide.ts")).bootstrap,
  "init": async () => (await import("./init.ts")).init,
};
