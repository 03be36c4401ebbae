/** From the paths on a command line to the tests that they hold. */
import { Failure, toFailure } from "../core/failure.ts";
import { basename, extname, join, relative, resolve } from "../core/path.ts";
import type { Context } from "../engine/context.ts";
import type { Entry } from "../runner/suite.ts";
import type { RunOptions, Source, Test } from "../runner/test.ts";
import { invalidFile } from "../source/position.ts";
import { isDirectory } from "../workspace/files.ts";
import { compile, formatOf, sourceAt } from "./compile.ts";

export interface Search {
  paths: string[];
  recursive?: boolean;
  includeTags: string[];
  excludeTags: string[];
  /** A Maestro workspace config, in place of a folder's own. */
  config?: string;
}

/** What a folder's own config says of its tests. */
export interface FolderRules {
  /** Absolute, in place of the files at the folder's top. */
  files?: string[];
  includeTags: string[];
  excludeTags: string[];
  /** The names of tests to run first, in this order. */
  order: string[];
  /** A failure among those drops the rest of them. */
  stopOrderOnFailure: boolean;
  /** Absolute. */
  outputDir?: string;
}

export interface Discovery {
  entries: Entry[];
  /** Some tests must run in the order given. */
  ordered: boolean;
  outputDir?: string;
}

const EXTENSIONS = [".json", ".jsonl", ".yaml", ".yml"];
/** Looked into when a folder has no test at its top. */
const USUAL_PLACES = [
  ...["scenarios", "mobile-automator/scenarios", ".mobile-automator/scenarios"],
  ...["flows", ".argent/flows", ".maestro"],
];

/** A fault in a file that was named is thrown; one in a folder's file is that test's result. */
export async function discover(
  search: Search,
  context: Context,
  options: RunOptions,
): Promise<Discovery> {
  const found: Discovery = { entries: [], ordered: false };
  const paths = [...new Set(search.paths.map((path) => resolve(context.cwd, path)))];
  for (const path of paths) {
    if (isDirectory(path)) {
      await addFolder(found, path, search, context, options);
      continue;
    }
    const test = await compile(sourceAt(path, context.cwd), context, options);
    if (paths.length === 1 || isWanted(test, search)) found.entries.push({ test });
  }
  const pathOf = (entry: Entry) => "test" in entry ? entry.test.path : entry.path;
  found.entries = [...new Map(found.entries.map((entry) => [pathOf(entry), entry])).values()];
  if (found.entries.length > 0) return found;
  const tagged = search.includeTags.length + search.excludeTags.length > 0;
  throw new Failure("INVALID_FILE", `There is no test to run in ${search.paths.join(", ")}`, {
    hint: tagged ? "Check the tags." : "Check the path and its config's tags, or add --recursive.",
  });
}

function isWanted(
  { tags }: Test,
  ...filters: Pick<Search, "includeTags" | "excludeTags">[]
): boolean {
  const included = filters.flatMap((filter) => filter.includeTags);
  const excluded = filters.flatMap((filter) => filter.excludeTags);
  return (included.length === 0 || included.some((tag) => tags.includes(tag))) &&
    !excluded.some((tag) => tags.includes(tag));
}

export function filesIn(folder: string, recursive = false): string[] {
  return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".")) return [];
    if (!isDirectory(path)) return EXTENSIONS.includes(extname(path)) ? [path] : [];
    return recursive && !entry.isSymlink && entry.name !== "node_modules"
      ? filesIn(path, true)
      : [];
  });
}

async function addFolder(
  found: Discovery,
  folder: string,
  search: Search,
  context: Context,
  options: RunOptions,
): Promise<void> {
  const top = filesIn(folder);
  const isConfig = (path: string) => /^config\.ya?ml$/i.test(basename(path));
  const config = search.config ? resolve(context.cwd, search.config) : top.find(isConfig);
  const rules = config === undefined
    ? undefined
    : (await import("./maestro/folder.ts")).folderRules(sourceAt(config, context.cwd), folder);

  const entries: Entry[] = [];
  for (const path of rules?.files ?? filesIn(folder, search.recursive)) {
    try {
      if (path === config || isConfig(path)) continue;
      const source = sourceAt(path, context.cwd);
      if (isTest(source)) entries.push({ test: await compile(source, context, options) });
    } catch (error) {
      entries.push({ path, refused: toFailure(error) });
    }
  }
  if (entries.length === 0 && !rules) {
    for (const place of USUAL_PLACES.map((name) => join(folder, name)).filter(isDirectory)) {
      await addFolder(found, place, search, context, options);
    }
  }
  const wanted = entries.filter((it) =>
    "refused" in it || isWanted(it.test, search, ...rules ? [rules] : [])
  );
  found.entries.push(
    ...rules ? inOrder(wanted, entries, rules, relative(context.cwd, config!)) : wanted,
  );
  found.ordered ||= (rules?.order.length ?? 0) > 0;
  found.outputDir ??= rules?.outputDir;
}

/** Other JSON and YAML may lie beside tests; a result has a `scenario_id` too. */
function isTest(source: Source): boolean {
  if (/\.bindings\.json$/i.test(source.path) || /"steps_executed"\s*:/.test(source.text)) {
    return false;
  }
  return !/^\{\s*"format":\s*"mauto-report"/.test(source.text) && formatOf(source) !== undefined;
}

function inOrder(wanted: Entry[], all: Entry[], rules: FolderRules, config: string): Entry[] {
  const named = (among: Entry[], name: string) =>
    among.filter((it) => "test" in it && it.test.name === name);
  const unknown = rules.order.find((name) => named(all, name).length === 0);
  if (unknown !== undefined && all.every((it) => "test" in it)) {
    throw invalidFile(
      { file: config },
      `flowsOrder names "${unknown}", and no flow is called that`,
    );
  }
  const first = rules.order.flatMap((name) => named(wanted, name));
  const chain = rules.stopOrderOnFailure ? config : undefined;
  return [...first.map((it) => ({ ...it, chain })), ...wanted.filter((it) => !first.includes(it))];
}
