/** Every verb, its group in help and the process that runs it. The thin client loads this file. */
import type { Verb } from "./verb.ts";

/**
 * - `daemon`: in the daemon, which is started for it.
 * - `anywhere`: in the daemon if one runs, else in the client.
 * - `client`: in the client, because it needs the network or child processes.
 * - `files`: in the client, with neither.
 * - `shell`: only from a shell, because it takes over the standard streams.
 */
export type Place = "daemon" | "anywhere" | "client" | "files" | "shell";

/** A verb is loaded only when it is called. */
type Entry = [place: Place, load: () => Promise<Verb>];

/** Verbs by name, under the headings and in the order that help lists them. */
export type Groups = Record<string, Record<string, Entry>>;

/** The first screen of help. It loads these verbs, and must fit 45 lines. */
export const MAIN_GROUPS: Groups = {
  "Start": {
    "demo": ["client", async () => (await import("./run/demo.ts")).demo],
    "doctor": ["anywhere", async () => (await import("./diagnose/doctor.ts")).doctor],
    "devices": ["anywhere", async () => (await import("./session/devices.ts")).devices],
    "init": ["files", async () => (await import("./workspace/init.ts")).init],
  },
  "Drive": {
    "launch": ["daemon", async () => (await import("./device/launch.ts")).launch],
    "open-url": ["daemon", async () => (await import("./device/launch.ts")).openUrl],
    "observe": ["daemon", async () => (await import("./device/observe.ts")).observe],
    "tap": ["daemon", async () => (await import("./device/touch.ts")).tap],
    "type": ["daemon", async () => (await import("./device/type.ts")).type],
    "scroll": ["daemon", async () => (await import("./device/swipe.ts")).scroll],
    "press": ["daemon", async () => (await import("./device/press.ts")).press],
    "screenshot": ["daemon", async () => (await import("./device/screenshot.ts")).screenshot],
  },
  "Test": {
    "run": ["daemon", async () => (await import("./run/run.ts")).run],
    "record start": ["daemon", async () => (await import("./record/record.ts")).recordStart],
    "assert": ["daemon", async () => (await import("./device/assert.ts")).assert],
    "record finish": ["daemon", async () => (await import("./record/record.ts")).recordFinish],
    "validate": ["files", async () => (await import("./run/validate.ts")).validate],
  },
};

export const ALL_GROUPS: Groups = {
  ...MAIN_GROUPS,
  "Read the screen": {
    "find": ["daemon", async () => (await import("./device/find.ts")).find],
    "wait": ["daemon", async () => (await import("./device/find.ts")).wait],
    "diff": ["daemon", async () => (await import("./device/observe.ts")).diff],
    "burst": ["daemon", async () => (await import("./diagnose/burst.ts")).burst],
  },
  "Gestures and controls": {
    "double-tap": ["daemon", async () => (await import("./device/touch.ts")).doubleTap],
    "long-press": ["daemon", async () => (await import("./device/touch.ts")).longPress],
    "swipe": ["daemon", async () => (await import("./device/swipe.ts")).swipe],
    "drag": ["daemon", async () => (await import("./device/controls.ts")).drag],
    "pinch": ["daemon", async () => (await import("./device/controls.ts")).pinch],
    "hover": ["daemon", async () => (await import("./device/controls.ts")).hover],
    "set-value": ["daemon", async () => (await import("./device/controls.ts")).setValue],
    "upload": ["daemon", async () => (await import("./device/controls.ts")).upload],
  },
  "Apps and permissions": {
    "install": ["daemon", async () => (await import("./device/apps.ts")).install],
    "uninstall": ["daemon", async () => (await import("./device/apps.ts")).uninstall],
    "app list": ["daemon", async () => (await import("./device/apps.ts")).appList],
    "app current": ["daemon", async () => (await import("./device/apps.ts")).appCurrent],
    "app stop": ["daemon", async () => (await import("./device/apps.ts")).appStop],
    "app clear": ["daemon", async () => (await import("./device/apps.ts")).appClear],
    "permission grant": ["daemon", async () => (await import("./device/apps.ts")).permissionGrant],
    "permission revoke": [
      "daemon",
      async () => (await import("./device/apps.ts")).permissionRevoke,
    ],
    "permission respond": [
      "daemon",
      async () => (await import("./device/press.ts")).permissionRespond,
    ],
  },
  "Devices and their settings": {
    "devices use": ["anywhere", async () => (await import("./session/devices.ts")).devicesUse],
    "devices clear": ["anywhere", async () => (await import("./session/devices.ts")).devicesClear],
    "devices boot": ["anywhere", async () => (await import("./session/boot.ts")).devicesBoot],
    "devices shutdown": [
      "anywhere",
      async () => (await import("./session/boot.ts")).devicesShutdown,
    ],
    "emulate": ["daemon", async () => (await import("./device/emulate.ts")).emulate],
    "emulate reset": ["daemon", async () => (await import("./device/emulate.ts")).emulateReset],
    "orientation": ["daemon", async () => (await import("./device/settings.ts")).orientation],
    "network wifi": ["daemon", async () => (await import("./device/settings.ts")).networkWifi],
    "biometric": ["daemon", async () => (await import("./device/emulate.ts")).biometric],
    "push": ["daemon", async () => (await import("./device/emulate.ts")).push],
  },
  "Network": {
    "network stub": ["daemon", async () => (await import("./network/stub.ts")).networkStub],
    "network expect": ["daemon", async () => (await import("./network/requests.ts")).networkExpect],
    "network log": ["daemon", async () => (await import("./network/requests.ts")).networkLog],
    "network clear": ["daemon", async () => (await import("./network/requests.ts")).networkClear],
    "network record": ["daemon", async () => (await import("./network/har.ts")).networkRecord],
    "network replay": ["daemon", async () => (await import("./network/har.ts")).networkReplay],
    "network serve": ["daemon", async () => (await import("./network/serve.ts")).networkServe],
    "network ca": ["files", async () => (await import("./network/ca.ts")).networkCa],
    "request": ["anywhere", async () => (await import("./request.ts")).request],
  },
  "Keep tests": {
    "record status": ["daemon", async () => (await import("./record/record.ts")).recordStatus],
    "record discard": ["daemon", async () => (await import("./record/record.ts")).recordDiscard],
    "bind": ["daemon", async () => (await import("./bindings/bind.ts")).bind],
    "judge": ["daemon", async () => (await import("./bindings/judge.ts")).judge],
    "as": ["daemon", async () => (await import("./run/roles.ts")).as],
    "report merge": ["files", async () => (await import("./run/merge_reports.ts")).merge],
    "scenario list": ["files", async () => (await import("./saved_tests/manage.ts")).scenarioList],
    "scenario get": ["files", async () => (await import("./saved_tests/manage.ts")).scenarioGet],
    "scenario save": ["files", async () => (await import("./saved_tests/manage.ts")).scenarioSave],
    "scenario delete": [
      "files",
      async () => (await import("./saved_tests/manage.ts")).scenarioDelete,
    ],
  },
  "Troubleshoot": {
    "health": ["daemon", async () => (await import("./diagnose/health.ts")).health],
    "explain": ["files", async () => (await import("./diagnose/look_up.ts")).explain],
    "crash list": ["daemon", async () => (await import("./diagnose/diag.ts")).crashList],
    "diag": ["daemon", async () => (await import("./diagnose/diag.ts")).diag],
    "trace": ["anywhere", async () => (await import("./diagnose/look_up.ts")).trace],
    "operation status": [
      "files",
      async () => (await import("./diagnose/look_up.ts")).operationStatus,
    ],
  },
  "Project and shell": {
    "setup": ["files", async () => (await import("./workspace/setup.ts")).setup],
    "config get": ["files", async () => (await import("./workspace/config.ts")).configGet],
    "config set": ["files", async () => (await import("./workspace/config.ts")).configSet],
    "schema": ["files", async () => (await import("./workspace/schema.ts")).schema],
    "completions": ["shell", async () => (await import("./shell.ts")).completions],
  },
  "Coding agents": {
    "guide": ["files", async () => (await import("./workspace/guide.ts")).guide],
    "bootstrap": ["files", async () => (await import("./workspace/guide.ts")).bootstrap],
    "mcp": ["shell", async () => (await import("./shell.ts")).mcp],
    "memory show": ["files", async () => (await import("./workspace/memory.ts")).memoryShow],
    "memory add": ["files", async () => (await import("./workspace/memory.ts")).memoryAdd],
    "memory forget": ["files", async () => (await import("./workspace/memory.ts")).memoryForget],
  },
  "Background process (daemon)": {
    "session start": ["client", async () => (await import("./session/session.ts")).sessionStart],
    "session status": ["client", async () => (await import("./session/session.ts")).sessionStatus],
    "session end": ["client", async () => (await import("./session/session.ts")).sessionEnd],
    "session restart": [
      "client",
      async () => (await import("./session/session.ts")).sessionRestart,
    ],
    "session": ["shell", async () => (await import("./shell.ts")).jsonlSession],
  },
  "Argent's spellings (prefer run and record)": {
    "flow run": ["daemon", async () => (await import("./compat/flow_run.ts")).flowRun],
    "flow list": ["files", async () => (await import("./compat/flow_list.ts")).flowList],
    "flow-execute": ["daemon", async () => (await import("./compat/flow_execute.ts")).flowExecute],
    "flow-start-recording": [
      "daemon",
      async () => (await import("./compat/flow_recording.ts")).flowStartRecording,
    ],
    "flow-add-step": [
      "daemon",
      async () => (await import("./compat/flow_add_step.ts")).flowAddStep,
    ],
    "flow-add-echo": [
      "daemon",
      async () => (await import("./compat/flow_recording.ts")).flowAddEcho,
    ],
    "flow-finish-recording": [
      "daemon",
      async () => (await import("./compat/flow_recording.ts")).flowFinishRecording,
    ],
  },
  "mobile-automator's spellings (prefer observe and run)": {
    "elements": ["daemon", async () => (await import("./device/observe.ts")).elements],
    "result add-step": ["files", async () => (await import("./compat/result.ts")).resultAddStep],
    "result add-assertion": [
      "files",
      async () => (await import("./compat/result.ts")).resultAddAssertion,
    ],
    "result finalize": [
      "files",
      async () => (await import("./compat/result_finalize.ts")).resultFinalize,
    ],
    "result export": [
      "files",
      async () => (await import("./compat/result_export.ts")).resultExport,
    ],
  },
  "Overlaps (prefer run, observe and app stop)": {
    "scenario run": [
      "daemon",
      async () => (await import("./saved_tests/run_saved.ts")).scenarioRun,
    ],
    "watch": ["daemon", async () => (await import("./device/observe.ts")).watch],
    "terminate": ["daemon", async () => (await import("./device/apps.ts")).terminate],
  },
};

const ENTRIES = new Map(Object.values(ALL_GROUPS).flatMap((group) => Object.entries(group)));

export const VERBS: Record<string, () => Promise<Verb>> = Object.fromEntries(
  [...ENTRIES].map(([name, [, load]]) => [name, load]),
);

export function placeOf(name: string): Place | undefined {
  return ENTRIES.get(name)?.[0];
}

/** The verb that a command line starts with, and the rest of the line. */
export function splitVerb(argv: string[]): { name?: string; rest: string[] } {
  const words: number[] = [];
  for (let at = 0; at < argv.length && words.length < 2; at++) {
    if (argv[at] !== "--human") words.push(at);
  }
  for (const taken of [words, words.slice(0, 1)]) {
    const name = taken.map((at) => argv[at]).join(" ");
    if (placeOf(name)) return { name, rest: argv.filter((_, at) => !taken.includes(at)) };
  }
  return { rest: argv };
}
