/** From the paths on a command line to the tests that they hold. */
import { sleep } from "../core/clock.ts";
import { Failure, hasCode, toFailure } from "../core/failure.ts";
import { dirname, join, relative, resolve } from "../core/path.ts";
import { invalidFile } from "../parsing/position.ts";
import { nothingWaits } from "../runner/checkpoints.ts";
import type { Context } from "../runner/context.ts";
import { pathOf, type SuiteEntry } from "../runner/suite.ts";
import type { RunOptions, Source, Test } from "../runner/test.ts";
import { isDirectory } from "../workspace/files.ts";
import { classify, hasConfigName, hasMarkOfTest, isFolderConfig } from "./classify.ts";
import { compile, sourceAt } from "./compile.ts";
import { filesBelow, filesIn, type FolderRules, leftOutNote } from "./folder.ts";

export interface Search {
  paths: string[];
  recursive?: boolean;
  includeTags: string[];
  excludeTags: string[];
  /** A Maestro workspace config, in place of a folder's own. */
  config?: string;
}

export interface Discovery {
  entries: SuiteEntry[];
  /** Some tests must run in the order given. */
  ordered: boolean;
  /** JSON and YAML in the folders that is well formed and no test, as the caller would name it. */
  ignored: string[];
  /** Tell of tests that were left out, where the caller may not have meant that. */
  notes: string[];
  outputDir?: string;
}

interface Progress extends Discovery {
  /** Folders of which only the top was searched. */
  shallow: string[];
  /** Files that were looked at, or that a folder's config leaves out on purpose. */
  seen: Set<string>;
  /** All that were looked at, whatever their tags. */
  tests: Test[];
}

/** Looked into when a folder has no test at its top. */
const USUAL_PLACES = [
  ...["scenarios", "mobile-automator/scenarios", ".mobile-automator/scenarios"],
  ...["flows", ".argent/flows", ".maestro"],
];
/** A search of the folders below passes these by. */
const DOT_PLACES = USUAL_PLACES.filter((name) => name.startsWith("."));

function foldersIn(folder: string, names: string[]): string[] {
  return names.map((name) => join(folder, name)).filter(isDirectory);
}

/** A fault in a file that was named is thrown; one in a folder's file is that test's result. */
export async function discover(
  search: Search,
  context: Context,
  options: RunOptions,
): Promise<Discovery> {
  const found: Progress = {
    entries: [],
    ordered: false,
    ignored: [],
    notes: [],
    shallow: [],
    seen: new Set(),
    tests: [],
  };
  const paths = [...new Set(search.paths.map((path) => resolve(context.cwd, path)))];
  for (const path of paths) {
    if (isDirectory(path)) {
      if (await addFolder(found, path, search, context, options) > 0) continue;
      if (options.resume) throw nothingWaits(relative(context.cwd, path), "resume");
      throw noTestIn([relative(context.cwd, path)], "Check the path, or add --recursive.");
    }
    found.seen.add(path);
    const test = await runnable(sourceAt(path, context.cwd), context, options);
    const rules = await rulesIn(search.config, dirname(path), context);
    test.withoutAnimations = rules?.withoutAnimations;
    found.tests.push(test);
    if (paths.length === 1 || isWanted(test, search)) found.entries.push({ test });
  }
  found.entries = [...new Map(found.entries.map((entry) => [pathOf(entry), entry])).values()];
  if (found.entries.length === 0) {
    throw noTestIn(search.paths, "Check the tags, on the command line and in the folder's config.");
  }
  found.notes.push(...tagNotes(found, search), ...leftOutNote(await testsBelow(found, context)));
  return found;
}

/** A typo in a tag or in the key `tags` leaves a test out, and nobody then sees its warnings. */
function tagNotes({ tests, entries }: Progress, { includeTags }: Search): string[] {
  const taken = new Set(entries.map(pathOf));
  const typos = tests.filter(({ path, tags }) => tags.length === 0 && !taken.has(path))
    .flatMap(({ warnings }) => warnings.find(({ code }) => code === "UNKNOWN_KEY") ?? []);
  const unknown = includeTags.filter((tag) => !tests.some(({ tags }) => tags.includes(tag)));
  return [
    ...typos.map(({ path, message }) => `A test without tags was left out. ${path}: ${message}`),
    ...unknown.map((tag) => `No test has the tag "${tag}".`),
  ];
}

async function rulesIn(config: string | undefined, folder: string, { cwd }: Context) {
  if (config === undefined) return;
  const { folderRules } = await import("./maestro/folder.ts");
  return folderRules(sourceAt(resolve(cwd, config), cwd), folder);
}

async function testsBelow(
  { shallow, seen }: Progress,
  { cwd, signal }: Context,
): Promise<string[]> {
  const tests = [];
  const dotPlaces = shallow.flatMap((folder) => foldersIn(folder, DOT_PLACES));
  const files = [...shallow.flatMap(filesBelow), ...dotPlaces.flatMap((it) => filesIn(it))];
  for (const path of new Set(files).difference(seen)) {
    // What cannot be read would be an error of a recursive run, so it counts.
    const kind = await Promise.try(() => classify(sourceAt(path, cwd))).catch(() => "doubtful");
    if (kind === "test" || kind === "doubtful") tests.push(relative(cwd, path));
    await sleep(0, signal);
  }
  return tests;
}

export async function runnable(
  source: Source,
  context: Context,
  options: RunOptions,
): Promise<Test> {
  const test = await compile(source, context, options);
  if (test.size > 0) return test;
  throw invalidFile({ file: source.shownAs }, "it has no step, so a pass would prove nothing");
}

function noTestIn(paths: string[], hint: string): Failure {
  return new Failure("INVALID_FILE", `There is no test to run in ${paths.join(", ")}`, { hint });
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

/** Gives how many tests the folder holds, whatever their tags. */
async function addFolder(
  found: Progress,
  folder: string,
  search: Search,
  context: Context,
  options: RunOptions,
): Promise<number> {
  const isConfig = (path: string) =>
    hasConfigName(path) && isFolderConfig(sourceAt(path, context.cwd));
  const config = search.config
    ? resolve(context.cwd, search.config)
    : filesIn(folder).find(isConfig);
  const rules = await rulesIn(config, folder, context);

  const entered = new Set<string>();
  const files = (rules?.files ?? filesIn(folder, search.recursive, entered)).filter((it) =>
    it !== config
  );
  for (const file of rules?.files ? filesBelow(folder) : files) found.seen.add(file);
  const { entries: all, recognised, ignored, marked } = await entriesOf(files, context, options);
  // Maestro's globs take only YAML, so a workspace's data need not parse.
  const mayBeData = (it: SuiteEntry) =>
    !!rules?.files && "refused" in it && !/\.ya?ml$/i.test(it.path) && !marked.has(it.path);
  const entries = all.filter((it) => !mayBeData(it));
  for (const it of all.filter(mayBeData)) {
    found.notes.push(`${relative(context.cwd, pathOf(it))} was left out, as it is no valid test.`);
  }
  // Below a project's own folder lie its sources and builds, which are too many to read.
  const isProject = recognised === 0 && folder === context.workspace.project;
  if (!search.recursive && !rules?.files && !isProject) found.shallow.push(folder);
  for (const it of entries) if ("test" in it) it.test.withoutAnimations = rules?.withoutAnimations;
  let count = entries.length;
  const passedBy = search.recursive && !rules?.files
    ? foldersIn(folder, DOT_PLACES).filter((it) => !entered.has(Deno.realPathSync(it)))
    : [];
  const places = recognised === 0 && !rules ? foldersIn(folder, USUAL_PLACES) : passedBy;
  for (const place of places) count += await addFolder(found, place, search, context, options);
  // Nobody looks for tests among the files of a folder that only holds the usual places.
  if (recognised > 0 || count === entries.length) found.ignored.push(...ignored);
  const wanted = entries.filter((it) =>
    "refused" in it || isWanted(it.test, search, ...rules ? [rules] : [])
  );
  found.tests.push(...entries.flatMap((it) => "test" in it ? it.test : []));
  for (const glob of rules?.unmatchedGlobs ?? []) {
    found.notes.push(`${relative(context.cwd, config!)}: "${glob}" in flows matches no file.`);
  }
  if (search.recursive && rules?.files) {
    found.notes.push(
      `${relative(context.cwd, config!)} lists its flows, so --recursive adds none.`,
    );
  }
  found.entries.push(
    ...rules ? inOrder(wanted, entries, rules, relative(context.cwd, config!)) : wanted,
  );
  found.ordered ||= (rules?.order.length ?? 0) > 0;
  found.outputDir ??= rules?.outputDir;
  return count;
}

async function entriesOf(files: string[], context: Context, options: RunOptions) {
  const sorted = {
    entries: [] as SuiteEntry[],
    ignored: [] as string[],
    recognised: 0,
    marked: new Set<string>(),
  };
  for (const path of files) {
    let source: Source | undefined;
    try {
      source = sourceAt(path, context.cwd);
      const kind = await classify(source);
      if (kind === "test") sorted.recognised++;
      if (kind === "other") sorted.ignored.push(source.shownAs);
      else if (kind !== "companion") {
        sorted.entries.push({ test: await runnable(source, context, options) });
      }
    } catch (error) {
      // Of a folder, only what is paused is resumed.
      if (!hasCode(error, "WORKFLOW_NOT_FOUND")) {
        sorted.entries.push({ path, refused: toFailure(error) });
        if (source && hasMarkOfTest(source)) sorted.marked.add(path);
      }
    }
    // The daemon must be heard from, and hear a cancel, while it reads a large folder.
    await sleep(0, context.signal);
  }
  return sorted;
}

function inOrder(
  wanted: SuiteEntry[],
  all: SuiteEntry[],
  rules: FolderRules,
  config: string,
): SuiteEntry[] {
  const named = (among: SuiteEntry[], name: string) =>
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
