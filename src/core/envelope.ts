/** The one line of JSON that every call answers with. */
import { CATALOG, type Code, EXIT_CODES, type Kind } from "./catalog.ts";
import { Failure, toFailure } from "./failure.ts";

const SCHEMA_VERSION = "2.1";

export interface ErrorBody {
  kind: Kind;
  message: string;
  code: Code;
  recoverable: boolean;
  recovery: string[];
  user_action?: string;
  details?: Record<string, unknown>;
}

export interface Envelope {
  ok: boolean;
  data?: unknown;
  error?: ErrorBody;
  hint?: string;
  /** These two stand in `data` when that is an object, and here otherwise. */
  device?: string;
  trace_id?: string;
  schema_version: string;
}

export function successEnvelope(data: unknown, hint?: string): Envelope {
  return { ok: true, data, ...(hint ? { hint } : {}), schema_version: SCHEMA_VERSION };
}

export function failureEnvelope(failure: Failure): Envelope {
  const { code, kind, message, details, hint, options: { data } } = failure;
  const { recovery, userAction, final } = CATALOG[code];
  const error: ErrorBody = { kind, message, code, recoverable: !final, recovery };
  if (userAction) error.user_action = userAction;
  if (Object.values(details).some((value) => value !== undefined)) error.details = details;
  const extra = data === undefined ? {} : { data };
  return { ok: false, error, hint, ...extra, schema_version: SCHEMA_VERSION };
}

export function exitCodeOf(envelope: Envelope): number {
  return envelope.error ? EXIT_CODES[envelope.error.kind] : 0;
}

/** A finished call, ready for any transport. It holds no secret. */
export interface Outcome {
  envelope: Envelope;
  exit: number;
  /** Printed as it is, in place of the envelope. */
  raw?: string;
  /** What `--human` prints, where the general rendering of `data` would not do. */
  human?: string;
  /** As in `FailureOptions`. */
  afterSummary?: string;
  /** An image file that the reply is about. An MCP client is shown it. */
  image?: string;
  /** For standard error, when the failure is a bug of ours. */
  stack?: string;
}

export function textOutcome(raw: string): Outcome {
  return { envelope: successEnvelope(undefined), exit: 0, raw };
}

export function outcomeOfFailure(error: unknown): Outcome {
  const failure = toFailure(error);
  const envelope = failureEnvelope(failure);
  const thrown = failure.cause instanceof Error ? failure.cause : failure;
  const stack = failure.code === "INTERNAL" ? thrown.stack : undefined;
  const { human, afterSummary } = failure.options;
  return { envelope, exit: exitCodeOf(envelope), stack, human, afterSummary };
}

/** The `data` of an envelope, or its error thrown again. */
export function unwrap({ data, error, hint }: Envelope): unknown {
  if (!error) return data;
  const { code, message, kind, details } = error;
  throw new Failure(code, message, { kind, details, data, hint });
}
