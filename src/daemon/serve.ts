/** Answering one request for work: parse it, say that it is taken, run it, reply. */
import { type App, type Call, loadVerb } from "../app/host.ts";
import { colorIsOn, printoutOf } from "../cli/render.ts";
import { limitExceeded, LIMITS } from "../core/limits.ts";
import { untilAborted } from "../core/time.ts";
import type { Caller } from "../engine/context.ts";
import { type Outcome, outcomeOfFailure } from "../engine/invoke.ts";
import { changesDevice } from "../engine/verb.ts";
import type { Log } from "./log.ts";
import type { FollowUp, Frame, LineSocket, Work } from "./protocol.ts";

export interface Server {
  app: App;
  log: Log;
}

export async function serveWork(server: Server, socket: LineSocket, work: Work): Promise<Frame> {
  if ("call" in work) return { outcome: await serveCall(server, socket, work.call, work) };
  const { parseCommandLine } = await import("../cli/parse.ts");
  const { human, ...parsed } = await parseCommandLine(work.argv);
  const outcome = "call" in parsed
    ? await serveCall(server, socket, parsed.call, work, human)
    : parsed.outcome;
  return { printout: printoutOf(outcome, human) };
}

async function serveCall(
  { app, log }: Server,
  socket: LineSocket,
  call: Call,
  work: Work,
  human = work.human ?? false,
): Promise<Outcome> {
  const began = performance.now();
  let outcome: Outcome;
  try {
    const verb = await loadVerb(call.verb);
    const { effect, long = false } = verb;
    const changes = effect === "writes" || changesDevice(verb, call.args);
    // A client that hears nothing sends the request again, so nothing may start unheard.
    if (!await socket.send({ accepted: { changes, long } })) {
      throw new DOMException("", "AbortError");
    }
    outcome = await app.call(call, callerOf(app, socket, work, human));
  } catch (error) {
    outcome = outcomeOfFailure(error);
  }
  const result = outcome.envelope.error?.code ?? "ok";
  log(`${call.verb} ${result} ${Math.round(performance.now() - began)} ms`);
  if (outcome.stack) log(outcome.stack);
  return outcome;
}

function callerOf(app: App, socket: LineSocket, work: Work, human: boolean): Caller {
  const cancelled = new AbortController();
  const stdin = Promise.withResolvers<string>();
  (async () => {
    for (let line; (line = await socket.readLine(LIMITS.requestBytes.max)) !== undefined;) {
      const followUp: FollowUp = JSON.parse(line);
      if ("stdin" in followUp) stdin.resolve(String(followUp.stdin));
      else return;
    }
  })().then(() => cancelled.abort(), (error) => {
    const tooLong = error instanceof RangeError;
    cancelled.abort(tooLong ? limitExceeded("requestBytes", "Standard input") : undefined);
  });

  const watching = work.watching || human;
  return {
    cwd: work.cwd,
    env: work.env,
    signal: cancelled.signal,
    watching,
    human,
    color: work.color ?? colorIsOn(work.env, work.watching),
    progress(line) {
      if (watching) socket.send({ progress: app.secrets.maskText(line) });
    },
    readStdin() {
      socket.send({ wantsStdin: true });
      return untilAborted(stdin.promise, cancelled.signal);
    },
  };
}
