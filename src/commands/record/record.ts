/** `record start`, `status`, `finish` and `discard`. */
import * as z from "zod";
import { join, relative } from "../../core/path.ts";
import { commandLine } from "../../core/shell.ts";
import {
  discardRecording,
  finishRecording,
  recordingStatus,
  startRecording,
} from "../../recording/lifecycle.ts";
import { FORMATS } from "../../recording/model.ts";
import { APP } from "../device/apps.ts";
import { definePlainVerb } from "../verb.ts";
import { flowPathOf, name, sentence } from "./names.ts";

const KEEP_STORAGE = z.boolean().optional()
  .describe("On the web: a replay keeps cookies and storage, and does not start signed out");

export const recordStart = definePlainVerb({
  name: "record start",
  summary: "Start recording the verbs that follow as a test",
  examples: [
    "mauto record start login --format maestro",
    "mauto record start login",
    'mauto record start pay --format flow --prerequisite "The cart holds a mug"',
  ],
  args: z.strictObject({
    name,
    format: z.enum(FORMATS).optional().describe(
      "What to write: a Maestro flow, an Argent flow (flow), or JSON (scenario, the default)",
    ),
    app: APP.app.optional().describe("The app that a replay starts, if no launch is recorded"),
    prerequisite: sentence.optional().describe("The state that it starts from, with no restart"),
    keep_storage: KEEP_STORAGE,
    device: z.string().min(1).optional().describe(
      "Record only this device (default: the first used)",
    ),
    force: z.boolean().optional().describe("Drop a recording in progress, and replace the test"),
  }),
  positionals: ["name"],
  effect: "writes",
  step: false,
  destructive: true,

  async run({ format = "scenario", keep_storage: keepStorage, ...args }, context) {
    const { workspace, cwd } = context;
    const path = {
      scenario: join(workspace.root, "scenarios", `${args.name}.json`),
      flow: flowPathOf(args, context),
      maestro: join(workspace.project, ".maestro", `${args.name}.yaml`),
    }[format];
    const taken = await startRecording(context, { ...args, format, path, keepStorage });
    const clash = taken && !args.force
      ? ` ${relative(cwd, taken)} exists, so finishing will need --force or --name.`
      : "";
    return {
      data: { recording: args.name, format, path: relative(cwd, path) },
      hint:
        `Begin with launch --restart or open-url, run the steps, then \`mauto record finish\`.${clash}`,
    };
  },
});

export const recordStatus = definePlainVerb({
  name: "record status",
  summary: "List the steps that have been recorded so far",
  examples: ["mauto record status"],
  args: z.strictObject({}),
  effect: "none",
  step: false,
  async run(_, context) {
    const status = await recordingStatus(context);
    return { data: { recording: status !== undefined, ...status } };
  },
});

export const recordFinish = definePlainVerb({
  name: "record finish",
  summary: "Save the recording as a test",
  examples: ["mauto record finish", "mauto record finish --name login_2"],
  args: z.strictObject({
    name: name.optional().describe("Save it under another name"),
    force: z.boolean().optional().describe("Replace a test of that name"),
    keep_storage: KEEP_STORAGE,
  }),
  effect: "writes",
  step: false,
  destructive: true,
  async run({ keep_storage: keepStorage, ...args }, context) {
    const { text: _text, ...data } = await finishRecording(context, { ...args, keepStorage });
    const needs = data.secrets ? `, with ${data.secrets.join(" and ")} set` : "";
    const device = data.device ? ["--device", data.device] : [];
    return {
      data,
      hint: `Check that it replays${needs}: ${commandLine("run", data.path, ...device)}`,
    };
  },
});

export const recordDiscard = definePlainVerb({
  name: "record discard",
  summary: "End the recording and write nothing",
  examples: ["mauto record discard"],
  args: z.strictObject({}),
  effect: "writes",
  step: false,
  destructive: true,
  run: async (_, context) => ({ data: { discarded: await discardRecording(context) } }),
});
