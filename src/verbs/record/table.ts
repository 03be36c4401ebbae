import type { VerbTable } from "../../engine/verb.ts";

export const RECORD_VERBS: VerbTable = {
  "record start": async () => (await import("./record.ts")).recordStart,
  "record status": async () => (await import("./record.ts")).recordStatus,
  "record finish": async () => (await import("./record.ts")).recordFinish,
  "record discard": async () => (await import("./record.ts")).recordDiscard,
  "flow-start-recording": async () => (await import("./argent.ts")).flowStartRecording,
  "flow-add-step": async () => (await import("./add_step.ts")).flowAddStep,
  "flow-add-echo": async () => (await import("./argent.ts")).flowAddEcho,
  "flow-finish-recording": async () => (await import("./argent.ts")).flowFinishRecording,
  "flow-execute": async () => (await import("./execute.ts")).flowExecute,
};
