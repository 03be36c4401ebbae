/** The whole client, for when no running daemon has answered. */
import { placeOf } from "../app/registry.ts";
import { assumeRole } from "../core/roles.ts";
import { Dispatcher, lostChange } from "../daemon/dispatch.ts";
import type { Caller } from "../engine/context.ts";
import { type Outcome, outcomeOfFailure } from "../engine/invoke.ts";
import { COMMANDS } from "./commands.ts";
import { parseCommandLine } from "./parse.ts";
import { colorIsOn, printoutOf } from "./render.ts";
import { onInterrupt, printAndExit, printProgress, readStdin } from "./terminal.ts";

/** `lost` names a change that a daemon took and died in, which must not be run again. */
export async function runClient(argv: string[], lost?: string): Promise<never> {
  const parsed = await parseCommandLine(argv);
  let { human } = parsed;
  const finish = (outcome: Outcome) => printAndExit(printoutOf(outcome, human));
  if (lost) return finish(lostChange(lost));
  if ("outcome" in parsed) return finish(parsed.outcome);

  try {
    const { call } = parsed;
    const place = placeOf(call.verb);
    if (place === "files") assumeRole("files");
    const verb = await COMMANDS[call.verb]();
    const narrates = "narrates" in verb && verb.narrates === true;
    human ||= narrates && Deno.stdout.isTerminal();
    const cancelled = new AbortController();
    if (verb.long) onInterrupt(() => cancelled.abort());
    const dispatcher = new Dispatcher();
    const caller = { ...callerOf(cancelled.signal, human || narrates), human };
    const outcome =
      await (place ? dispatcher.call(call, caller) : dispatcher.own(verb, call, caller));
    await dispatcher.close();
    return finish(outcome);
  } catch (error) {
    return finish(outcomeOfFailure(error));
  }
}

function callerOf(signal: AbortSignal, wantsProgress: boolean): Caller {
  const env = Deno.env.toObject();
  const isTerminal = Deno.stderr.isTerminal();
  const watching = isTerminal || wantsProgress;
  const progress = watching ? printProgress : () => {};
  const color = colorIsOn(env, isTerminal);
  return { cwd: Deno.cwd(), env, signal, watching, color, progress, readStdin };
}
