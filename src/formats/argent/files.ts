/** Where flows are kept, and which of them a command line means. */
import { Failure } from "../../core/failure.ts";
import { nearest } from "../../core/nearest.ts";
import { extname, join, relative, resolve, stem } from "../../core/path.ts";
import { exists, isDirectory } from "../../workspace/files.ts";
import { filesBelow, filesIn, leftOutNote } from "../folder.ts";
import { coded } from "./codes.ts";
import { NAME } from "./flow.ts";

export const FLOWS_FOLDER = ".argent/flows";

/** Absolute, in name order. */
export function flowsIn(folder: string, recursive: boolean): string[] {
  if (!isDirectory(folder)) return [];
  return filesIn(folder, recursive).filter(isFlowFile).sort();
}

function isFlowFile(path: string): boolean {
  return extname(path) === ".yaml" && NAME.test(stem(path));
}

export interface Selection {
  files: string[];
  /** Set when a folder was named. */
  folder?: string;
  /** Its YAML files that Argent would pass over for their name, relative to it. */
  ignored?: string[];
  /** Says so if there are flows in folders below, which were not asked for. */
  notes?: string[];
}

export function selectFlows(wanted: string, cwd: string, recursive = false): Selection {
  const usage = (why: string, hint: string) =>
    new Failure("ACTION_REJECTED", `Cannot run ${wanted}: ${why}`, { hint });
  const saved = join(cwd, FLOWS_FOLDER, `${wanted}.yaml`);
  const named = resolve(cwd, wanted);
  const isName = NAME.test(wanted) && (exists(saved) || !isDirectory(named));
  const path = isName ? saved : named;

  if (isDirectory(path)) {
    const files = flowsIn(path, recursive);
    const ignored = filesIn(path, recursive)
      .filter((file) => /^\.ya?ml$/.test(extname(file)) && !isFlowFile(file))
      .map((file) => relative(path, file));
    const below = recursive
      ? []
      : filesBelow(path).filter((it) => isFlowFile(it) && !files.includes(it));
    const notes = leftOutNote(below.map((file) => relative(cwd, file)));
    if (files.length > 0) return { files, folder: path, ignored, notes };
    throw usage(
      "it contains no flow",
      recursive ? "Check the path." : "Add -r to include subfolders.",
    );
  }
  if (recursive) throw usage("--recursive needs a folder", "Leave the flag out.");
  if (!isFlowFile(path)) {
    const why = "a flow is NAME.yaml, with only letters, digits, _ and - in its name";
    throw coded("FLOW_NAME_INVALID", usage(why, "mauto flow list"));
  }
  if (exists(path)) return { files: [path] };
  const near = isName && nearest(wanted, flowsIn(join(cwd, FLOWS_FOLDER), false).map(stem));
  const hint = near ? `Did you mean ${near}?` : "mauto flow list";
  throw usage(`there is no file ${relative(cwd, path)}`, hint);
}
