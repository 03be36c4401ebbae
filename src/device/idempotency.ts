/** At most once: a change is journaled before it leaves, and its id never acts again. */
import { digestOf } from "../core/bytes.ts";
import type { Code } from "../core/catalog.ts";
import { type Envelope, exitCodeOf, failureEnvelope, type Outcome } from "../core/envelope.ts";
import { Failure, hasCode } from "../core/failure.ts";
import { Journal, type Operation } from "../workspace/journal.ts";
import type { Workspace } from "../workspace/locate.ts";
import type { Device } from "./device.ts";

interface Call {
  verb: string;
  args: Record<string, unknown>;
  /** Generated when the caller gives none. */
  id?: string;
}

export async function atMostOnce(
  { verb, args, id: given }: Call,
  context: { workspace: Workspace; device: Device },
  attempt: (device: Device) => Promise<Outcome>,
): Promise<Outcome> {
  const journal = new Journal(context.workspace);
  const id = given ?? Journal.newId();
  const device = context.device.info.id;
  const digest = await digestOf([id, verb, Object.entries(args).sort()]);
  const operation: Operation = { id, verb, device, digest, at: Date.now() };
  const first = given === undefined ? undefined : await journal.find(id);
  if (first) return replay(first, operation);

  let begun: Promise<void> | undefined;
  const sentBefore = context.device.sent;
  const beforeChange = () =>
    begun ??= journal.begin(operation).catch((error) => {
      // Nobody knows a generated id yet, so a read-only workspace need not stop the action.
      if (given !== undefined) throw error;
    });
  const outcome = await attempt(context.device.with({ beforeChange, journal: undefined }));
  if (!begun || !await begun.then(() => true, () => false)) return outcome;

  const sent = context.device.sent > sentBefore;
  const envelope = sent || outcome.envelope.ok ? stamp(outcome.envelope, id) : outcome.envelope;
  // If this fails the entry stays open, which reads as "unknown": safe, and true enough.
  await journal.finish(operation, sent ? context.device.secrets.mask(envelope) : undefined)
    .catch(() => {});
  return { ...outcome, envelope };
}

function stamp(envelope: Envelope, id: string, more = {}): Envelope {
  const unknown = envelope.error?.code === "RESULT_UNKNOWN" && { status: "RESULT_UNKNOWN" };
  const data = { ...envelope.data as object, ...unknown, operation_id: id, ...more };
  return { ...envelope, data };
}

/** Once something was sent, "the link broke, try again" would invite sending it twice. */
export function afterSending(error: unknown): unknown {
  if (!isLinkFailure(error)) return error;
  const message =
    `The action was sent, but the connection broke before its result was seen: ${error.message}`;
  return new Failure("RESULT_UNKNOWN", message, {
    kind: error.kind,
    details: { cause: error.code },
  });
}

const LINK_CODES: Code[] = [
  "TRANSPORT_DEGRADED",
  "DEVICE_TIMEOUT",
  "DEVICE_NOT_FOUND",
  "DEVICE_OFFLINE",
  "DEVICE_UNAUTHORIZED",
  "ADB_SERVER_UNRESPONSIVE",
];

export function isLinkCode(code: Code): boolean {
  return LINK_CODES.includes(code);
}

/** The link broke, before an action or with one under way. */
export function isOutOfReach(code: Code): boolean {
  return isLinkCode(code) || code === "RESULT_UNKNOWN";
}

function isLinkFailure(error: unknown): error is Failure {
  return hasCode(error, ...LINK_CODES);
}

export function unknownResult({ id, verb }: Operation): Failure {
  const message = `Operation ${id} (${verb}) was sent, but its result is unknown. ` +
    "It is not sent again.";
  return new Failure("RESULT_UNKNOWN", message);
}

function replay(first: Operation, again: Operation): Outcome {
  if (first.digest !== again.digest || first.device !== again.device) {
    const how = first.device === again.device ? "with other arguments" : `on ${first.device}`;
    throw new Failure(
      "IDEMPOTENCY_MISMATCH",
      `The operation id ${first.id} was already used for ${first.verb} ${how}`,
    );
  }
  const receipt = first.receipt ?? failureEnvelope(unknownResult(first));
  const envelope = stamp(receipt, first.id, { idempotent_replay: true });
  return { envelope, exit: exitCodeOf(envelope) };
}
