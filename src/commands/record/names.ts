/** The arguments that say which test is meant. */
import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { isAbsolute, join } from "../../core/path.ts";
import type { Context } from "../../runner/context.ts";
import { coded } from "../../formats/argent/codes.ts";
import { FLOWS_FOLDER } from "../../formats/argent/files.ts";
import { NAME } from "../../formats/argent/flow.ts";
import type { Recording } from "../../recording/model.ts";
import { noRecording, readRecording } from "../../recording/store.ts";
import { isDirectory } from "../../workspace/files.ts";

const LONGEST_NAME = 100;

export const name = z.string().max(LONGEST_NAME)
  .regex(NAME, "may contain only letters, digits, _ and -").describe("The test's name");

export const sentence = z.string().regex(/\S/, "must not be blank");

export const FLOW = {
  name,
  project_root: z.string().optional()
    .describe("The absolute path of the folder that holds .argent (default: the project)"),
};

export type FlowArgs = z.output<z.ZodObject<typeof FLOW>>;

export function projectRootOf(root: string | undefined, { workspace }: Context): string {
  if (root === undefined) return workspace.project;
  if (isAbsolute(root) && isDirectory(root)) return root;
  const why = isAbsolute(root) ? "there is no such folder" : "it is not an absolute path";
  const failure = new Failure("ACTION_REJECTED", `Cannot use the project root ${root}: ${why}`, {
    hint: "Give the project's absolute path, or leave --project-root out.",
    details: { field: "project_root" },
  });
  throw coded("FLOW_PROJECT_ROOT_INVALID", failure);
}

export function flowPathOf({ name, project_root }: FlowArgs, context: Context): string {
  return join(projectRootOf(project_root, context), FLOWS_FOLDER, `${name}.yaml`);
}

/** The recording in progress, which must be of that flow. */
export function recordingOf(args: FlowArgs, context: Context): Recording {
  const path = flowPathOf(args, context);
  const recording = readRecording(context.workspace);
  if (recording?.path === path) return recording;
  const hint = recording ? "mauto record status" : `mauto flow-start-recording ${args.name}`;
  throw noRecording(`the flow ${args.name} is not being recorded`).with({ hint });
}
