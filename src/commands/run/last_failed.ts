/** The tests that did not pass in the workspace's last run, for `--last-failed`. */
import { Failure } from "../../core/failure.ts";
import { join, relative, resolve } from "../../core/path.ts";
import { jsonObjectIn } from "../../parsing/json.ts";
import type { Context } from "../../runner/context.ts";
import type { SuiteResult } from "../../runner/result.ts";
import { exists, removeIfPresent, textIfPresent, writeJson } from "../../workspace/files.ts";
import { sessionFile } from "../../workspace/locate.ts";

const FILE = "last-run.json";

/** A test that was never started counts too: it has not been seen to pass. */
export function notPassedIn({ tests }: SuiteResult): string[] {
  return tests.filter(({ problem }) => problem).map(({ file }) => file);
}

/** An older list must not pass for that of a run that is refused, or that finds the disk full. */
export function forgetLastRun({ workspace }: Context): void {
  try {
    removeIfPresent(join(workspace.session, FILE));
  } catch { /* Tests still run in a workspace that is read-only. */ }
}

export async function keepNotPassed(
  context: Context,
  paths: string[],
  { onEach }: { onEach: boolean },
): Promise<void> {
  const { workspace, cwd } = context;
  const files = paths.map((path) => relative(workspace.project, resolve(cwd, path)));
  forgetLastRun(context);
  try {
    const record = { failed: [...new Set(files)], on_each: onEach || undefined };
    await writeJson(sessionFile(workspace, FILE), record, { durable: false });
  } catch { /* The run's verdict stands, and `--last-failed` will say that it has no record. */ }
}

/** What had not passed when a run paused, and is not among the tests that go on. Absolute paths. */
export function leftBehind(context: Context, resumed: string[]): string[] {
  return notPassedBefore(context)?.filter((path) => !resumed.includes(path) && exists(path)) ?? [];
}

export function noteOnLeftBehind(paths: string[], cwd: string): string[] {
  if (paths.length === 0) return [];
  const more = paths.length > 1 ? ` and ${paths.length - 1} more` : "";
  return [`Not resumed, and still to pass: ${relative(cwd, paths[0])}${more}. See --last-failed.`];
}

export function nothingToRepeat(reason: string): Failure {
  return new Failure("ACTION_REJECTED", `Cannot run --last-failed: ${reason}`, {
    hint: "Run the tests without --last-failed.",
    details: { field: "last_failed" },
  });
}

function lastRun({ workspace }: Context): Record<string, unknown> {
  return jsonObjectIn(textIfPresent(join(workspace.session, FILE))) ?? {};
}

function notPassedBefore(context: Context): string[] | undefined {
  const { failed } = lastRun(context);
  if (!Array.isArray(failed)) return;
  return failed.map((file) => resolve(context.workspace.project, String(file)));
}

/** Whether the last run put every test to each of its devices. */
export function ranOnEach(context: Context): boolean {
  return lastRun(context).on_each === true;
}

/** Absolute paths, and at least one: a run of no test must not look like a pass. */
export function lastFailed(context: Context): string[] {
  const failed = notPassedBefore(context);
  if (!failed) throw nothingToRepeat("this workspace has no record of a run");
  if (failed.length === 0) throw nothingToRepeat("no test failed in the last run");
  const paths = failed.filter(exists);
  if (paths.length === 0) throw nothingToRepeat("the files of the tests that failed are gone");
  return paths;
}
