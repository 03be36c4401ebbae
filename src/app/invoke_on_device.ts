/** A device verb's call: choose the device, queue, journal, and name the device that answered. */
import { VERB_PROFILE } from "../actions/profiles.ts";
import { type DeviceSession, openSession } from "../actions/session.ts";
import { callOf, requestOf, withDriverFlag } from "../commands/arguments.ts";
import { changesDevice, type DeviceVerb, outcomeOf, type Reply } from "../commands/verb.ts";
import { type Envelope, type Outcome, outcomeOfFailure } from "../core/envelope.ts";
import { Failure } from "../core/failure.ts";
import { blameCrash } from "../device/crashes.ts";
import type { Device } from "../device/device.ts";
import { afterSending, atMostOnce } from "../device/idempotency.ts";
import { withDevice } from "../device/lease.ts";
import type { Trace } from "../device/trace.ts";
import type { Context, DeviceContext } from "../runner/context.ts";
import { isRecording } from "../workspace/locate.ts";

type Input = Record<string, unknown>;

interface CommonArgs {
  device?: string;
  driver?: string;
  timing?: boolean;
  operation_id?: string;
  viewport?: string;
  headed?: boolean;
}

export async function onDevice(verb: DeviceVerb, all: Input, caller: Context): Promise<Outcome> {
  if (verb.outlastsCall && caller.host.endsWithCall) {
    const message = `${verb.name} needs the daemon to stay in effect, and none can be started here`;
    throw new Failure("DAEMON_UNAVAILABLE", message, {
      hint: "Make it a step of a test, or run it in a folder that can be written.",
    });
  }
  const common: CommonArgs = all;
  const { device: _id, driver: _driver, timing, operation_id: _operation, ...args } = all;
  const context = withDriverFlag(caller, common.driver);
  const choice = await context.host.devices.choose(context, requestOf(common));
  const trace = context.host.traces.begin(verb.name);
  const access = changesDevice(verb, args) ? "change" : "read";
  const notices = choice.notice ? [choice.notice] : [];
  let outcome: Outcome;
  try {
    outcome = await withDevice(context, choice, { access, trace }, async (device) => {
      try {
        const session = openSession(context.workspace, {
          device,
          profile: VERB_PROFILE,
          report: { warnings: [] },
          inTest: false,
          strict: false,
        });
        return await invokeHeld(verb, args, { ...context, device, session }, common.operation_id);
      } finally {
        notices.push(...device.takeNotices());
      }
    });
  } catch (error) {
    outcome = outcomeOfFailure(error);
  }
  trace.end(outcome.envelope.error?.code ?? "ok");
  return { ...outcome, envelope: signed(outcome.envelope, trace, notices, timing === true) };
}

/** Runs a verb with checked arguments on a device that the caller holds. */
export function invokeHeld(
  verb: DeviceVerb,
  args: Input,
  context: DeviceContext,
  operationId?: string,
): Promise<Outcome> {
  const changes = changesDevice(verb, args);
  const attempt = async (device: Device): Promise<Outcome> => {
    const sentBefore = device.sent;
    const session = context.session.with({ device });
    const run = (session: DeviceSession) =>
      verb.run(args, { ...context, session, device: session.device });
    try {
      device.need(verb.needs ?? [], verb.name);
      if (session.options.inTest) return outcomeOf(await run(session));
      const reply = isRecording(context.workspace)
        ? await (await import("../recording/interceptor.ts")).recordCall(
          { ...context, device, session },
          callOf(verb, args),
          run,
        )
        : await run(session);
      return outcomeOf(withWarnings(reply, session.options.report.warnings));
    } catch (error) {
      const failure = await blameCrash(device, error);
      return outcomeOfFailure(device.sent > sentBefore ? afterSending(failure) : failure);
    }
  };
  return changes
    ? atMostOnce({ verb: verb.name, args, id: operationId }, context, attempt)
    : attempt(context.device);
}

function withWarnings(reply: Reply, warnings: string[]): Reply {
  return warnings.length > 0 ? { ...reply, data: { ...reply.data as object, warnings } } : reply;
}

/** Names the device that answered. */
function signed(envelope: Envelope, trace: Trace, notices: string[], timed: boolean): Envelope {
  const { data, hint, schema_version, ...rest } = envelope;
  const mark = { device: trace.device, trace_id: trace.id, ...(timed && { timing: trace.timing }) };
  const inData = envelope.ok && typeof data === "object" && data !== null && !Array.isArray(data);
  return {
    ...rest,
    ...(rest.error && notices.length > 0 &&
      { error: { ...rest.error, details: { ...rest.error.details, notices } } }),
    ...(inData ? { data: { ...data, ...mark } } : { data, ...mark }),
    // A failure's hint may be a command, to be run as it stands.
    hint: (envelope.ok ? [hint, ...notices] : [hint]).filter(Boolean).join(" ") || undefined,
    schema_version,
  };
}
