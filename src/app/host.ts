/** Wiring: what every call in this process shares. */
import { placeOf, VERBS } from "../commands/registry.ts";
import type { Call, Verb } from "../commands/verb.ts";
import { type Outcome, outcomeOfFailure } from "../core/envelope.ts";
import { Failure } from "../core/failure.ts";
import { Secrets } from "../device/secrets.ts";
import { Traces } from "../device/trace.ts";
import type { Caller, Daemon, Devices, Host } from "../runner/context.ts";
import { isRecording, locateWorkspace } from "../workspace/locate.ts";
import { invoke } from "./invoke.ts";

export function loadVerb(name: string): Promise<Verb> {
  if (placeOf(name)) return VERBS[name]();
  return Promise.reject(new Failure("METHOD_NOT_FOUND", `Unknown verb "${name}"`));
}

export class App<D extends Devices = Devices> implements Host {
  readonly secrets = new Secrets();
  readonly traces = new Traces();
  readonly invoke = invoke;
  readonly stepVerb = async (words: string[]) =>
    await (await import("./step_verb.ts")).stepVerb(words);

  constructor(readonly devices: D, readonly daemon: Daemon, readonly endsWithCall = false) {}

  async call({ verb, args, ignoredWords }: Call, caller: Caller): Promise<Outcome> {
    try {
      const outcome = await this.run(await loadVerb(verb), args, caller);
      return ignoredWords ? tellingOfIgnored(outcome, ignoredWords) : outcome;
    } catch (error) {
      return outcomeOfFailure(error);
    }
  }

  async run(verb: Verb, args: Call["args"], caller: Caller): Promise<Outcome> {
    const workspace = locateWorkspace(caller.cwd);
    const secrets = this.secrets.withPathsFrom([caller.cwd, workspace.project]);
    const context = { ...caller, workspace, host: { ...this, secrets } };
    const outcome = await invoke(verb, args, context);
    const runsNothing = args.list === true || args.status === true;
    const isRun = ["run", "flow run"].includes(verb.name) && !runsNothing;
    // A device verb is recorded while it holds its device. One for the workspace's files is no step.
    const isStep = verb.effect === "writes" && verb.step !== false &&
      placeOf(verb.name) !== "files";
    if (!(isRun || isStep) || !isRecording(context.workspace)) return outcome;
    const { recordPlainCall, recordTestRun } = await import("../recording/runs.ts");
    if (isRun) return await recordTestRun({ args, context }, outcome);
    const { callOf } = await import("../commands/arguments.ts");
    return await recordPlainCall(callOf(verb, args), context, outcome);
  }
}

/** The words are not repeated, since they may be the rest of a password. */
function tellingOfIgnored({ envelope, ...outcome }: Outcome, count: number): Outcome {
  const notice = `${count === 1 ? "1 extra word was" : `${count} extra words were`} ignored. ` +
    "Put text with spaces in quotes, and name an element with a flag such as --text.";
  const hint = [notice, envelope.hint].filter(Boolean).join(" ");
  return { ...outcome, envelope: { ...envelope, hint } };
}
