/** What a file in a folder of tests is. A test too broken to be recognised must not pass for data. */
import { nearest } from "../core/nearest.ts";
import { basename, extname } from "../core/path.ts";
import { isJsonObject, parseJson } from "../parsing/json.ts";
import type { Source } from "../runner/test.ts";
import { formatOf } from "./compile.ts";

/** `companion`: ours, and no test. `doubtful`: its compiler will say what is wrong with it. */
export type FileClass = "test" | "doubtful" | "companion" | "other";

const TEST_KEYS = ["steps", "appid", "scenario_id", "assertions"];

/** These are JSON with comments, and lie in many a project's folder. */
const NEVER_TESTS = /^[tj]sconfig\b/i;

/** A flow may be called `config` too. */
export function isFolderConfig({ path, text }: Source): boolean {
  const hasSteps = /^["']?steps["']? *:/m.test(text) || /^---.*\n(\s*#.*\n)*\s*- /m.test(text);
  return hasConfigName(path) && !hasSteps;
}

export function hasConfigName(path: string): boolean {
  return /^config\.ya?ml$/i.test(basename(path));
}

export async function classify(source: Source): Promise<FileClass> {
  if (isCompanion(source)) return "companion";
  if (formatOf(source)) return "test";
  if (NEVER_TESTS.test(basename(source.path))) return "other";
  return await resemblesTest(source).catch(() => true) ? "doubtful" : "other";
}

/** What a scenario or a plan has and an app's data has not, unlike `steps` or `.jsonl`. */
const MARKS_OF_TEST = [
  /"(\$schema_version|scenario_id|app_package|mauto)"\s*:/,
  /"(tap|wait)"\s*:\s*\{/,
  /"(scroll|find)"\s*:\s*\{[^{}]*"(query|text|direction)"/,
  /"type"\s*:\s*\{[^{}]*"field"/,
  /"open"\s*:\s*"[a-z]+(\.\w+){2,}"/,
];

export function hasMarkOfTest({ text }: Source): boolean {
  return MARKS_OF_TEST.some((mark) => mark.test(text));
}

/** A result has a `scenario_id`, and a report quotes its tests. */
function isCompanion(source: Source): boolean {
  const { path, text } = source;
  if (extname(path) !== ".json") return isFolderConfig(source);
  if (/\.bindings\.json$/i.test(path) || /^\{\s*"format":\s*"mauto-report"/.test(text)) return true;
  return /"steps_executed"\s*:/.test(text) && /"run_id"\s*:/.test(text);
}

/** Throws for a file that does not parse. */
async function resemblesTest({ path, shownAs, text }: Source): Promise<boolean> {
  if (extname(path) === ".json") {
    const value = parseJson(text, shownAs);
    return isJsonObject(value) && Object.keys(value).some(isNearTestKey);
  }
  const documents = (await import("../parsing/yaml.ts")).parseYaml(text, shownAs);
  return documents.every(({ kind }) => kind === "scalar") ||
    documents.some((node) =>
      node.kind === "map" ? [...node.entries.keys()].some(isNearTestKey) : node.kind === "list"
    );
}

function isNearTestKey(key: string): boolean {
  const near = nearest(key.toLowerCase(), TEST_KEYS);
  return near !== undefined && Math.abs(near.length - key.length) <= 1;
}
