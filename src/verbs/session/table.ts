import type { VerbTable } from "../../engine/verb.ts";

export const ANYWHERE_VERBS: VerbTable = {
  "devices": async () => (await import("./devices.ts")).devices,
  "devices use": async () => (await import("./devices.ts")).devicesUse,
  "devices clear": async () => (await import("./devices.ts")).devicesClear,
};

export const SESSION_VERBS: VerbTable = {
  "session start": async () => (await import("./session.ts")).sessionStart,
  "session status": async () => (await import("./session.ts")).sessionStatus,
  "session end": async () => (await import("./session.ts")).sessionEnd,
  "session restart": async () => (await import("./session.ts")).sessionRestart,
};
