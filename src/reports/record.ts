/** A report as JSON: versioned, and complete without the run's other files. */
import * as z from "zod";
import { CATALOG, type Code, EXIT_CODES, type Kind } from "../core/catalog.ts";
import { messageOf } from "../core/failure.ts";
import { VERSION } from "../core/self.ts";
import { invalidFile } from "../parsing/position.ts";
import type { Report, ReportTest } from "./report.ts";

const FORMAT = "mauto-report";
const FORMAT_VERSION = 1;

const text = z.string();
const lines = z.array(text);
const names = z.record(text, text);
const number = z.number();

const PROBLEM = z.object({
  code: z.enum(Object.keys(CATALOG) as Code[]),
  kind: z.enum(Object.keys(EXIT_CODES) as Kind[]),
  message: text,
  hint: text,
  recoverable: z.boolean(),
  recovery: lines,
  details: z.record(text, z.unknown()).optional(),
});

const EVIDENCE = z.object({
  before: text,
  after: text,
  outline: text,
  screenSize: z.object({ width: number, height: number }),
  target: z.object({
    element: text,
    bounds: z.object({ left: number, top: number, right: number, bottom: number }),
    at: z.object({ x: number, y: number }).optional(),
  }),
  page: text,
  nearest: lines,
  appErrors: lines,
  changed: z.object({ added: lines, removed: lines, changed: lines }),
}).partial();

const STEP = z.object({
  id: text,
  kind: text,
  title: text,
  message: text,
  source: text.optional(),
  at: z.object({ file: text, line: number, column: number }),
  status: z.enum(["passed", "failed", "skipped", "error", "needs_agent"]),
  depth: z.int().min(0).max(1000),
  role: text.optional(),
  device: text.optional(),
  started: z.boolean(),
  durationMs: number,
  videoMs: number.optional(),
  attempts: number,
  warnings: lines,
  log: lines,
  problem: PROBLEM.optional(),
  evidence: EVIDENCE,
  artifacts: names.optional(),
});

const STATUSES = ["passed", "failed", "error", "incomplete", "skipped"] as const;

const HOOK = z.object({
  file: text,
  name: text,
  tags: lines,
  startedAt: text,
  durationMs: number,
  format: text.optional(),
  device: text.optional(),
  platform: text.optional(),
  roles: names.optional(),
  status: z.enum(STATUSES),
  steps: z.array(STEP),
  warnings: lines,
  notices: lines.optional(),
  problem: PROBLEM.optional(),
  properties: names.optional(),
  pictures: names.optional(),
  detail: text.optional(),
});

const ATTEMPT = HOOK.extend({
  repeat: number.optional(),
  video: text.optional(),
  videoData: z.base64().optional(),
  hooks: z.array(HOOK).optional(),
});

const TEST: z.ZodType<ReportTest> = ATTEMPT.extend({ earlier: z.array(ATTEMPT).optional() }).refine(
  ({ status, problem }) =>
    status === "skipped" || (status === "passed") === (problem === undefined),
  "a test must have a problem if, and only if, it did not pass",
);

const REPORT: z.ZodType<Report> = z.object({
  name: text.optional(),
  shard: text.optional(),
  dealtFrom: text.optional(),
  notes: lines.optional(),
  status: z.enum(STATUSES),
  startedAt: z.iso.datetime(),
  durationMs: number,
  tests: z.array(TEST),
  pictures: z.record(
    text,
    z.object({ url: text.regex(/^data:image\/(png|jpeg);base64,/), width: number, height: number }),
  ),
});

export function recordOf(report: Report): string {
  const head = { format: FORMAT, version: FORMAT_VERSION, mauto: VERSION };
  return `${JSON.stringify({ ...head, ...report })}\n`;
}

export function isRecord(start: string): boolean {
  return new RegExp(`^\\s*\\{\\s*"format":\\s*"${FORMAT}"`).test(start);
}

export function parseRecord(json: string, file: string): Report {
  let value;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw invalidFile(
      { file },
      `it is cut off, or neither JSON nor XML (${messageOf(error)})`,
      "Name a report from mauto run --json or --junit.",
    );
  }
  if (value?.format !== FORMAT) {
    throw invalidFile(
      { file },
      "it is not a JSON report of mauto",
      "Write one with mauto run --json FILE.",
    );
  }
  if (value.version !== FORMAT_VERSION) {
    const reason = `its format is version ${value.version}, and this mauto reads ${FORMAT_VERSION}`;
    throw invalidFile({ file }, reason, "Merge with the mauto that ran the tests.");
  }
  const { data, error } = REPORT.safeParse(value);
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw invalidFile({ file }, `the report is damaged at /${path.join("/")}: ${message}`);
}
