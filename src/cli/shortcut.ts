/**
 * `guide TOPIC` and `validate SCENARIO` with no flag, which agents run all the time. They have no
 * argument to check, and loading what checks arguments would double their time.
 */
import { successEnvelope } from "../core/envelope.ts";
import { resolve } from "../core/path.ts";
import { assumeRole } from "../core/roles.ts";
import type { Context } from "../engine/context.ts";
import { locateWorkspace } from "../workspace/locate.ts";
import { printAndExit } from "./terminal.ts";

async function guide(word: string, cwd: string): Promise<string | undefined> {
  const [{ renderGuide }, { GUIDE_TOPICS }] = await Promise.all([
    import("../guides/render.ts"),
    import("../guides/topics.ts"),
  ]);
  const topic = GUIDE_TOPICS.find((it) => it === word);
  return topic && renderGuide(topic, locateWorkspace(cwd));
}

async function validate(file: string, cwd: string): Promise<string | undefined> {
  if (!/\.json$/i.test(file)) return;
  const [{ formatOf, sourceAt }, { validityOf }] = await Promise.all([
    import("../formats/compile.ts"),
    import("../formats/validation.ts"),
  ]);
  const source = sourceAt(resolve(cwd, file), cwd);
  if (formatOf(source) !== "scenario") return;
  // A scenario is compiled without a host; only running it needs one.
  const context = { cwd, workspace: locateWorkspace(cwd) } as Context;
  return `${JSON.stringify(successEnvelope(await validityOf(source, context)))}\n`;
}

/** Returns for all but a plain success, and the whole client then gives the answer. */
export async function tryShortcut(verb: "guide" | "validate", word: string): Promise<void> {
  assumeRole("files");
  const stdout = await Promise.try(() => ({ guide, validate })[verb](word, Deno.cwd())).catch(
    () => {},
  );
  if (stdout) printAndExit({ stdout, stderr: "", exit: 0 });
}
