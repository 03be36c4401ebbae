import { CATALOG, type Code, type Kind } from "./catalog.ts";

export interface FailureOptions {
  /** The one next step. Defaults to the catalogue's first. */
  hint?: string;
  details?: Record<string, unknown>;
  /** Becomes the envelope's `data`. */
  data?: unknown;
  /** What `--human` prints above the error. */
  human?: string;
  /** Set if `human` is a run's summary, which explains the failure. People get this as the message. */
  afterSummary?: string;
  /** Where the compatibility contract gives another kind than the catalogue. */
  kind?: Kind;
  /** A driver sets this when it knows that a broken change never left the host. */
  unsent?: boolean;
  cause?: unknown;
}

/** A failure the caller can act on. Anything else thrown is our bug. */
export class Failure extends Error {
  override name = "Failure";

  constructor(readonly code: Code, message: string, readonly options: FailureOptions = {}) {
    super(message, { cause: options.cause });
  }

  get kind(): Kind {
    return this.options.kind ?? CATALOG[this.code].kind;
  }

  get details(): Record<string, unknown> {
    return this.options.details ?? {};
  }

  get hint(): string {
    return this.options.hint ?? CATALOG[this.code].recovery[0];
  }

  /** The same failure with more said about it. */
  with(more: FailureOptions, message: string = this.message): Failure {
    const details = { ...this.details, ...more.details };
    return new Failure(this.code, message, { ...this.options, ...more, details });
  }
}

export function hasCode(error: unknown, ...codes: Code[]): error is Failure {
  return error instanceof Failure && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The errno name (`ENOENT`) of an operating-system error. */
export function errnoOf(error: unknown): string | undefined {
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  return typeof code === "string" && /^E[A-Z]+$/.test(code) ? code : undefined;
}

const FILE_FAULTS =
  /^E(ACCES|NOENT|ROFS|NOSPC|PERM|DQUOT|ISDIR|NOTDIR|EXIST|NAMETOOLONG|LOOP|FBIG|IO|MFILE)$/;
// Deno gives these no errno name: EFBIG, ENOSPC, EROFS, ENAMETOOLONG, EDQUOT.
const UNNAMED_FILE_FAULTS = /\(os error (27|28|30|36|122)\)/;

/** Deno writes `Permission denied (os error 13): open 'PATH'`, where the call and path may lack. */
const SYSTEM_MESSAGE = /^(.*?) \(os error \d+\)(?:: (\w+)(?: '(.*?)'(?: -> '.*')?$)?)?/s;

const FILE_ACTIONS: Record<string, string | undefined> = {
  readfile: "read",
  readdir: "list the folder",
  writefile: "write",
  mkdir: "create the folder",
  remove: "remove",
  rename: "move",
  tmpdir: "create a folder in",
  tmpfile: "create a file in",
};

const FILE_HINTS: [reason: RegExp, hint: string][] = [
  [/denied|not permitted/i, "Give this user access to that path and its folders, or use another."],
  [/space|quota/i, "Free some disk space, then repeat the call."],
  [/read-only/i, "Use a folder on a disk that can be written."],
  [/no such|directory|exists|too long|links/i, "Check the path."],
];

function fileFailure(error: unknown): Failure {
  const [, reason = messageOf(error), call = "", named] = SYSTEM_MESSAGE.exec(messageOf(error)) ??
    [];
  // The system does not say which temporary folder it tried.
  const isTemporary = call.startsWith("tmp");
  const file = isTemporary ? Deno.env.get("TMPDIR") ?? "the temporary folder" : named;
  const hint = isTemporary
    ? "Set TMPDIR to a folder that this user can write to."
    : FILE_HINTS.find(([pattern]) => pattern.test(reason))?.[1];
  const message = `Cannot ${FILE_ACTIONS[call] ?? "access"} ${file ?? "a file"}: ${reason}`;
  const details = { errno: errnoOf(error), file: named };
  return new Failure("FILE_SYSTEM", message, { hint, details, cause: error });
}

/** The system says "No space left on device" of no file, or names a temporary one. */
export function unwritable(path: string, error: unknown): Failure {
  const failure = toFailure(error);
  const reason = SYSTEM_MESSAGE.exec(messageOf(failure.cause))?.[1];
  if (failure.code !== "FILE_SYSTEM" || !reason) return failure;
  const isUnderFile = /^E(EXIST|NOTDIR)$/.test(errnoOf(failure.cause) ?? "");
  const why = isUnderFile ? "a folder in that path is a file" : reason;
  return failure.with({ details: { file: path } }, `Cannot write ${path}: ${why}`);
}

/** Gives anything thrown a code. */
export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const errno = errnoOf(error);
  const message = messageOf(error);
  if (FILE_FAULTS.test(errno ?? "") || UNNAMED_FILE_FAULTS.test(message)) return fileFailure(error);
  // Deno keeps a program out of /proc, /sys and /dev unless it has every permission.
  const [, special] = /^Requires all access to "(.*?)"/.exec(message) ?? [];
  if (special) {
    const options = { hint: "Use an ordinary file.", details: { file: special }, cause: error };
    return new Failure(
      "FILE_SYSTEM",
      `Cannot access ${special}: it belongs to the system`,
      options,
    );
  }
  if (error instanceof DOMException && error.name === "AbortError") {
    return new Failure("CANCELLED", "The call was cancelled", { cause: error });
  }
  return new Failure("INTERNAL", `Unexpected error: ${message}`, { cause: error });
}

/** `peer` follows "Cannot connect to". */
export function socketDenied(peer: string): Failure {
  const why = "permission denied, probably by an agent's sandbox";
  return new Failure("SOCKET_DENIED", `Cannot connect to ${peer}: ${why}`, { unsent: true });
}
