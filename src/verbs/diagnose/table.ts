import type { VerbTable } from "../../engine/verb.ts";

export const DIAGNOSE_VERBS: VerbTable = {
  "health": async () => (await import("./health.ts")).health,
  "burst": async () => (await import("./burst.ts")).burst,
  "diag": async () => (await import("./diag.ts")).diag,
  "crash list": async () => (await import("./diag.ts")).crashList,
};

export const DIAGNOSE_ANYWHERE_VERBS: VerbTable = {
  "doctor": async () => (await import("./doctor.ts")).doctor,
  "trace": async () => (await import("./look_up.ts")).trace,
};

export const DIAGNOSE_FILE_VERBS: VerbTable = {
  "explain": async () => (await import("./look_up.ts")).explain,
  "operation status": async () => (await import("./look_up.ts")).operationStatus,
};
