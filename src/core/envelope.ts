/** The one line of JSON that every call answers with. */
import { CATALOG, type Code, EXIT_CODES, type Kind } from "./catalog.ts";
import type { Failure } from "./failure.ts";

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
