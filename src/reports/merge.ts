/** Many reports as one. A part that is missing must never look like a pass. */
import { Failure } from "../core/failure.ts";
import { statusOfSuite } from "../runner/result.ts";
import { ImageStore } from "./image_store.ts";
import type { Report } from "./report.ts";
import { embedVideos } from "./videos.ts";

export interface Part {
  file: string;
  report: Report;
}

const MOST_NAMED = 10;
const SAME_FILES = "Run every shard on the same files, with the same tags.";

function refusal(
  reason: string,
  hint = "Give the report of each shard of one run, once.",
): Failure {
  return new Failure("INVALID_FILE", `Cannot merge: ${reason}`, { hint });
}

export function mergeReports(parts: Part[]): Report {
  const sharded = parts.some(({ report }) => report.shard !== undefined);
  const reports = (sharded ? inShardOrder(parts) : distinct(parts)).map(({ report }) => report);
  const tests = reports.flatMap((report) => report.tests);
  if (tests.length === 0) throw refusal("the reports contain no test");
  const notes = [...new Set(reports.flatMap((report) => report.notes ?? []))];
  const images = new ImageStore();
  for (const { tests, pictures } of reports) tests.forEach((test) => images.adopt(test, pictures));
  embedVideos(tests);
  return {
    name: reports[0].name,
    status: statusOfSuite(tests),
    startedAt: reports.map(({ startedAt }) => startedAt).sort()[0],
    // Shards run side by side.
    durationMs: Math.max(...reports.map(({ durationMs }) => durationMs)),
    tests,
    notes: notes.length > 0 ? notes : undefined,
    pictures: images.pictures,
  };
}

function inShardOrder(parts: Part[]): Part[] {
  const shards = new Map<number, Part>();
  const total = shardOf(parts.find(({ report }) => report.shard !== undefined)!).total;
  for (const part of parts) {
    const { index, total: own } = shardOf(part);
    if (own !== total) {
      throw refusal(`${part.file} is shard ${index}/${own}, but the others are of ${total} shards`);
    }
    const twin = shards.get(index);
    if (twin) throw refusal(`${twin.file} and ${part.file} are both shard ${index}/${total}`);
    shards.set(index, part);
  }
  const missing = [];
  for (let index = 1; index <= total && missing.length < MOST_NAMED; index++) {
    if (!shards.has(index)) missing.push(`${index}/${total}`);
  }
  if (missing.length > 0) {
    throw refusal(`shard ${missing.join(", ")} is missing`, "See why its job wrote no report.");
  }
  const ordered = [...shards].sort(([a], [b]) => a - b).map(([, part]) => part);
  checkDealtOnce(ordered);
  checkSameList(ordered);
  return ordered;
}

function shardOf({ file, report: { shard = "" } }: Part): { index: number; total: number } {
  const [index, total] = /^[1-9]\d*\/[1-9]\d*$/.test(shard) ? shard.split("/").map(Number) : [];
  if (index <= total) return { index, total };
  throw refusal(`${file} is not a shard's report, and others are`);
}

/** Shards that were split from different lists overlap, and have then left other tests out. */
function checkDealtOnce(parts: Part[]): void {
  const owners = new Map<string, Part>();
  for (const part of parts) {
    for (const { file } of part.report.tests) {
      const owner = owners.get(file) ?? part;
      if (owner !== part) {
        throw refusal(`${file} is in both ${owner.file} and ${part.file}`, SAME_FILES);
      }
      owners.set(file, part);
    }
  }
}

/** Shards from different lists need not overlap. An older report does not name its list. */
function checkSameList(parts: Part[]): void {
  const [first, ...rest] = parts.filter(({ report }) => report.dealtFrom !== undefined);
  if (!first) return;
  const sizeOf = ({ report }: Part) => parseInt(report.dealtFrom!);
  const other = rest.find(({ report }) => report.dealtFrom !== first.report.dealtFrom);
  if (other) {
    const reason = `${first.file} and ${other.file} were split from different lists of tests, ` +
      `of ${sizeOf(first)} and ${sizeOf(other)} files`;
    throw refusal(reason, SAME_FILES);
  }
  const { size } = new Set(parts.flatMap(({ report }) => report.tests.map(({ file }) => file)));
  if (size !== sizeOf(first)) {
    throw refusal(
      `the shards contain ${size} test files, but the run had ${sizeOf(first)}`,
      SAME_FILES,
    );
  }
}

/** Whole runs may be merged too, such as one for each platform. */
function distinct(parts: Part[]): Part[] {
  const runs = Map.groupBy(
    parts,
    ({ report: { startedAt, tests } }) =>
      JSON.stringify([
        startedAt.slice(0, 19),
        tests.map((it) => [it.file, it.device, it.durationMs]),
      ]),
  );
  const twins = runs.values().find((group) => group.length > 1);
  if (twins) throw refusal(`${twins[0].file} and ${twins[1].file} are the same run`);
  return parts;
}
