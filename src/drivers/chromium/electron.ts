/** Starts a desktop app that is built on Chromium, to be attached to. */
import type { Env } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { dirname, extname, join, stem } from "../../core/path.ts";
import { findProgram, isExecutable } from "../../core/programs.ts";
import { exists, isDirectory } from "../../workspace/files.ts";
import { attachedId } from "./discover.ts";
import { sandboxFlags } from "./launch.ts";
import { startDebuggee } from "./process.ts";

export interface ChromiumApp {
  /** A device id, `chromium-cdp-PORT`. */
  id: string;
  stop(): Promise<void>;
}

/** `path` is absolute: an executable, a macOS `.app`, or an Electron project or its main script. */
export async function startChromiumApp(
  { path, args = [], env }: { path: string; args?: string[]; env: Env },
  signal: AbortSignal,
): Promise<ChromiumApp> {
  const [program, ...leading] = commandFor(path, env);
  const { endpoint, stop } = await startDebuggee({
    path: program,
    args: [...leading, "--remote-debugging-port=0", ...sandboxFlags(), ...args],
    // Editors set this for their terminals, and it turns an Electron app into plain Node.
    env: { ...env, ELECTRON_RUN_AS_NODE: undefined },
  }, signal);
  return { id: attachedId(Number(new URL(endpoint).port)), stop };
}

function commandFor(path: string, env: Env): string[] {
  const refuse = (why: string, hint: string) =>
    new Failure("APP_NOT_INSTALLED", `Cannot start ${path}: ${why}`, { hint, unsent: true });
  const correct = "Name an executable, an .app bundle or an Electron project.";
  if (!exists(path)) throw refuse("there is no such file", correct);
  if (extname(path) === ".app" && isDirectory(path)) {
    const program = programInBundle(path);
    if (!program) throw refuse("Contents/MacOS holds no executable", correct);
    return [program];
  }
  if (!exists(join(path, "package.json")) && !/^\.[cm]?js$/.test(extname(path))) {
    if (!isExecutable(path)) throw refuse("it is not an executable", correct);
    return [path];
  }
  const electron = findProgram("electron", env, binFoldersAbove(path));
  if (!electron) throw refuse("Electron is not installed", "Run `npm install` in that project.");
  return [electron, path];
}

function programInBundle(bundle: string): string | undefined {
  const folder = join(bundle, "Contents/MacOS");
  const names = isDirectory(folder) ? [...Deno.readDirSync(folder)].map(({ name }) => name) : [];
  return [stem(bundle), ...names.sort()].map((name) => join(folder, name)).find(isExecutable);
}

function binFoldersAbove(path: string): string[] {
  const own = join(path, "node_modules/.bin");
  const parent = dirname(path);
  return parent === path || parent.endsWith("..") ? [own] : [own, ...binFoldersAbove(parent)];
}
