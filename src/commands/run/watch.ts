/** `--watch`: every test once, and then each test again when a file of it changes. */
import { sleep } from "../../core/clock.ts";
import { toFailure } from "../../core/failure.ts";
import { basename, dirname, extname, join, resolve } from "../../core/path.ts";
import { hasConfigName } from "../../formats/classify.ts";
import { filesBelow } from "../../formats/folder.ts";
import type { Context } from "../../runner/context.ts";
import type { SuiteResult } from "../../runner/result.ts";
import { isDirectory } from "../../workspace/files.ts";
import type { Reply } from "../verb.ts";
import type { SelectionArgs } from "./selection.ts";

/** Polling also works on the shared folders of containers, where change events do not arrive. */
const POLL_MS = 300;
const SCRIPT = /^\.[cm]?js$/;

export interface Round {
  /** Which tests to run, by absolute path. Without it, all. */
  only?(path: string): boolean;
  finished(suite: SuiteResult): void;
}

/** Ends only by throwing: at Ctrl-C, or if the first run is refused. */
export async function watchTests(
  args: SelectionArgs,
  context: Context,
  run: (round: Round) => Promise<Reply>,
): Promise<never> {
  const files = new WatchedFiles(args, context.cwd);
  let only: Round["only"];
  for (let isFirst = true;; isFirst = false) {
    let hasRun = false;
    const finished = (suite: SuiteResult) => {
      hasRun = true;
      files.learnFrom(suite);
    };
    const summary = await run({ only, finished }).then(({ human }) => human, (error) => {
      const failure = toFailure(error);
      if (context.signal.aborted || (isFirst && !hasRun)) throw failure;
      return failure.options.human ?? `error: ${failure.message}`;
    });
    if (summary !== undefined) {
      // Without `--human` the summary has been shown as progress already.
      const lines = context.human || !hasRun ? summary.split("\n") : [];
      for (const line of [...lines, "Waiting for a test's file to change. Press Ctrl-C to stop."]) {
        context.progress(line.replace(/\p{Cc}/gu, "\ufffd"));
      }
    }
    only = files.affectedBy(await files.nextChanges(context.signal));
  }
}

class WatchedFiles {
  readonly #roots: string[];
  /** By test, the files that its steps came from. */
  readonly #sources = new Map<string, Set<string>>();
  /** A test that could not be compiled has not said what it includes. */
  readonly #broken = new Set<string>();
  #stamps: Map<string, string>;

  constructor({ paths = [], config }: SelectionArgs, readonly cwd: string) {
    this.#roots = [...paths, ...config ? [config] : []].map((path) => resolve(cwd, path));
    this.#stamps = this.#read();
  }

  learnFrom({ tests }: SuiteResult): void {
    const before = this.#read();
    for (const { file, steps } of tests) {
      const path = resolve(this.cwd, file);
      if (steps.length === 0) this.#broken.add(path);
      else {
        this.#broken.delete(path);
        this.#sources.set(path, new Set(steps.map(({ at }) => resolve(this.cwd, at.file))));
      }
    }
    // A file that is only now known to matter has not changed. One saved during the run has.
    for (const [path, stamp] of this.#read()) if (!before.has(path)) this.#stamps.set(path, stamp);
  }

  async nextChanges(signal: AbortSignal): Promise<string[]> {
    const changed = new Set<string>();
    for (;;) {
      await sleep(POLL_MS, signal);
      const [before, now] = [this.#stamps, this.#stamps = this.#read()];
      const differing = [...before.keys(), ...now.keys()]
        .filter((path) => before.get(path) !== now.get(path));
      // An editor may save in several writes, so a quiet moment is awaited.
      if (differing.length === 0 && changed.size > 0) return [...changed];
      for (const path of differing) changed.add(path);
    }
  }

  affectedBy(changed: string[]): Round["only"] {
    // No step says which script or config it rests on.
    if (changed.some((path) => SCRIPT.test(extname(path)) || hasConfigName(path))) return;
    const edited = changed.map((path) => path.replace(/\.bindings\.json$/i, ".json"));
    // Runs write JSON themselves, which must not start a broken test over and over.
    const mayMend = changed.some((path) => extname(path) !== ".json");
    return (test) =>
      (mayMend && this.#broken.has(test)) ||
      edited.some((path) => path === test || this.#sources.get(test)?.has(path));
  }

  #read(): Map<string, string> {
    const known = [...this.#sources.values()].flatMap((sources) => [...sources]);
    const tests = this.#roots.flatMap((root) => isDirectory(root) ? filesBelow(root) : [root]);
    const companions = [...new Set(known.map(dirname))].flatMap(companionsIn);
    return new Map(
      [...new Set([...tests, ...known, ...companions])].map((it) => [it, stampOf(it)]),
    );
  }
}

/** The scripts and bindings beside a test. */
function companionsIn(folder: string): string[] {
  if (!isDirectory(folder)) return [];
  return [...Deno.readDirSync(folder)].map(({ name }) => join(folder, name))
    .filter((path) => SCRIPT.test(extname(path)) || /\.bindings\.json$/i.test(basename(path)));
}

function stampOf(path: string): string {
  try {
    const { mtime, size, ino } = Deno.statSync(path);
    return `${mtime?.getTime()} ${size} ${ino}`;
  } catch {
    return "gone";
  }
}
