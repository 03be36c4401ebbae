/** Wiring: what every call in this process shares. */
import { Failure } from "../core/failure.ts";
import { join } from "../core/path.ts";
import type { Caller, Devices, Host, Session } from "../engine/context.ts";
import { invoke, type Outcome, outcomeOfFailure } from "../engine/invoke.ts";
import { Secrets } from "../engine/secrets.ts";
import { Traces } from "../engine/trace.ts";
import type { Verb } from "../engine/verb.ts";
import { exists } from "../workspace/files.ts";
import { locateWorkspace, type Workspace } from "../workspace/locate.ts";
import { placeOf, VERBS } from "./registry.ts";

/** A verb by name with its arguments by key, however it came in. */
export interface Call {
  verb: string;
  args: Record<string, unknown>;
}

export function loadVerb(name: string): Promise<Verb> {
  if (placeOf(name)) return VERBS[name]();
  return Promise.reject(new Failure("METHOD_NOT_FOUND", `There is no verb "${name}"`));
}

export class App<D extends Devices = Devices> implements Host {
  readonly secrets = new Secrets();
  readonly traces = new Traces();
  readonly verb = loadVerb;
  readonly witness: Host["witness"] = async (call, run) => {
    if (!isRecording(call.context.workspace)) return await run();
    return await (await import("../recording/witness.ts")).witness(call, run);
  };

  constructor(readonly devices: D, readonly session: Session) {}

  async call({ verb, args }: Call, caller: Caller): Promise<Outcome> {
    try {
      return await this.run(await loadVerb(verb), args, caller);
    } catch (error) {
      return outcomeOfFailure(error);
    }
  }

  async run(verb: Verb, args: Call["args"], caller: Caller): Promise<Outcome> {
    const context = { ...caller, workspace: locateWorkspace(caller.cwd), host: this };
    const outcome = await invoke(verb, args, context);
    if (!["run", "flow run"].includes(verb.name) || !isRecording(context.workspace)) return outcome;
    return await (await import("../recording/runs.ts")).witnessRun(
      { verb, args, context },
      outcome,
    );
  }
}

function isRecording({ session }: Workspace): boolean {
  return exists(join(session, "recording.json"));
}
