import * as z from "zod";
import { resolve } from "../../core/path.ts";
import { invalidFile } from "../../parsing/position.ts";
import { decodeText } from "../../parsing/text.ts";
import { mergeReports, type Part } from "../../reports/merge.ts";
import { parseRecord } from "../../reports/record.ts";
import { unlessAbsent } from "../../workspace/files.ts";
import { definePlainVerb } from "../verb.ts";
import { clearTheWay, discardReports, OUTPUT_ARGS, outputsOf } from "./outputs.ts";
import { publish } from "./publish.ts";
import { suiteReply } from "./reply.ts";

/** A record holds its pictures, so it may be far larger than a test file. */
const MOST_BYTES = 256 * 1024 * 1024;

export const merge = definePlainVerb({
  name: "report merge",
  summary: "Join the shards of a run into one report, and exit as that run would",
  examples: ["mauto report merge shard-1.json shard-2.json --junit report.xml --html report.html"],
  args: z.strictObject({
    files: z.array(z.string().min(1)).min(1).describe("Reports from run --json, or JUnit files"),
    ...OUTPUT_ARGS,
  }),
  positionals: ["files"],
  effect: "writes",
  step: false,
  discardStale: ({ junit, html, json, files }, cwd) =>
    discardReports([junit, html, json], cwd, [files].flat()),
  async run(args, context) {
    const outputs = outputsOf(args);
    await clearTheWay(outputs, context.cwd, args.files);
    const parts: Part[] = [];
    for (const file of args.files) parts.push(await readPart(file, context.cwd));
    const report = mergeReports(parts);
    return suiteReply(report, context.cwd, await publish(report, outputs, context));
  },
});

async function readPart(file: string, cwd: string): Promise<Part> {
  const path = resolve(cwd, file);
  const info = unlessAbsent(() => Deno.statSync(path));
  if (!info?.isFile) {
    const reason = info ? "it is not a file" : "there is no such file";
    throw invalidFile({ file }, reason, "Name each shard's JSON or JUnit report.");
  }
  if (info.size > MOST_BYTES) throw invalidFile({ file }, `it is larger than ${MOST_BYTES} bytes`);
  const text = decodeText(await Deno.readFile(path), file);
  const parse = /^\s*</.test(text)
    ? (await import("../../reports/junit_import.ts")).parseJunit
    : parseRecord;
  return { file, report: parse(text, file) };
}
