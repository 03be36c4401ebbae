/** The report files that a call asks for: checked before the work, and written after it. */
import * as z from "zod";
import { Failure, unwritable } from "../../core/failure.ts";
import { extname, resolve } from "../../core/path.ts";
import { decodeText } from "../../parsing/text.ts";
import type { Report } from "../../reports/report.ts";
import { unlessAbsent, writeAtomic } from "../../workspace/files.ts";

const SHARD_MARK = /"shard": ?"\d+\/\d+"|<property name="shard"/;

const REPORT_MARK =
  /^\s*(\{\s*"format":\s*"mauto-report"|(<\?xml[^>]*>\s*)?<testsuites?[\s>]|<!doctype html>[^]*<footer>mauto )/;

const file = (meaning: string) => z.string().min(1).optional().describe(meaning);

export const OUTPUT_ARGS = {
  junit: file("Write a JUnit report to this file"),
  html: file("Write an HTML report, with each step's screens, to this file"),
  json: file("Write a JSON report, for `report merge`, to this file"),
};

const junit = () => import("../../reports/junit_report.ts");

const WRITERS = {
  junit: async (report: Report) => (await junit()).junitReport(report, "plain"),
  maestro: async (report: Report) => (await junit()).junitReport(report, "maestro"),
  html: async (report: Report) => (await import("../../reports/html/page.ts")).htmlReport(report),
  json: async (report: Report) => (await import("../../reports/record.ts")).recordOf(report),
};

export interface Output {
  format: keyof typeof WRITERS;
  /** As the caller gave it. */
  path: string;
}

export function outputsOf(args: Partial<Record<keyof typeof OUTPUT_ARGS, string>>): Output[] {
  return (["junit", "html", "json"] as const)
    .flatMap((format) => args[format] ? [{ format, path: args[format] }] : []);
}

/**
 * Removes the earlier reports at the paths of a call that has not been checked yet. If the call is
 * then refused, CI would publish them as its own. It touches no other file, and never throws.
 */
export async function discardReports(
  paths: unknown[],
  cwd: string,
  inputs?: unknown[],
): Promise<void> {
  const resolved = (all: unknown[]) =>
    all.flatMap((it) => typeof it === "string" && it ? resolve(cwd, it) : []);
  const kept = resolved(inputs ?? []);
  for (const path of resolved(paths).filter((it) => !kept.includes(it))) {
    try {
      if (!Deno.statSync(path).isFile) continue;
      const text = await Deno.readTextFile(path);
      if (REPORT_MARK.test(text) && !(inputs && SHARD_MARK.test(text))) await empty(path);
    } catch { /* There is none, or `clearTheWay` will say what is wrong with the path. */ }
  }
}

/** Shows too that the path can be written. A link stays, and its file is emptied. */
async function empty(path: string): Promise<void> {
  await writeAtomic(path, "", { durable: false });
  if (Deno.lstatSync(path).isFile) Deno.removeSync(path);
}

/** Also removes an older report, which CI would publish if this call ended without one. */
export async function clearTheWay(
  outputs: Output[],
  cwd: string,
  inputs: string[] = [],
): Promise<void> {
  const taken = new Set(inputs.map((path) => resolve(cwd, path)));
  for (const { path } of outputs) {
    const target = resolve(cwd, path);
    const reason = taken.has(target)
      ? "the command line names it twice"
      : await objectionTo(target, { merging: inputs.length > 0 });
    if (reason) {
      throw new Failure("ACTION_REJECTED", `Cannot write a report to ${path}: ${reason}`, {
        hint: "--junit, --html and --json each need a file path of their own.",
      });
    }
    taken.add(target);
  }
  for (const { path } of outputs) {
    await empty(resolve(cwd, path)).catch((error) => {
      throw unwritable(path, error);
    });
  }
}

/** In `run --json a.json b.json` the first test would be lost, and in a merge the first shard. */
async function objectionTo(path: string, { merging = false }): Promise<string | undefined> {
  const info = unlessAbsent(() => Deno.statSync(path));
  if (!info) return;
  if (!info.isFile) return info.isDirectory ? "it is a folder" : "it is not a regular file";
  const text = await Deno.readFile(path).then((bytes) => decodeText(bytes, path)).catch(() => "");
  if (merging && SHARD_MARK.test(text)) return "it is a shard's report";
  if (!/^\.(jsonl?|ya?ml)$/.test(extname(path))) return;
  const { isRecord } = await import("../../reports/record.ts");
  const { formatOf } = await import("../../formats/compile.ts");
  if (!isRecord(text) && formatOf({ path, shownAs: path, text })) return "it is a test";
}

/** One that cannot be written does not keep the others back. */
export async function writeOutputs(
  outputs: Output[],
  report: Report,
  cwd: string,
): Promise<{ written: string[]; failures: Failure[] }> {
  const [written, failures]: [string[], Failure[]] = [[], []];
  for (const { format, path } of outputs) {
    try {
      await writeAtomic(resolve(cwd, path), await WRITERS[format](report));
      written.push(path);
    } catch (error) {
      failures.push(unwritable(path, error));
    }
  }
  return { written, failures };
}
