/** `explain`, `trace` and `operation status`: what an id or a code in an earlier reply stands for. */
import * as z from "zod";
import { CATALOG, type Code, EXIT_CODES } from "../../core/catalog.ts";
import type { Envelope } from "../../core/envelope.ts";
import { Failure } from "../../core/failure.ts";
import { nearest } from "../../core/nearest.ts";
import { quoted } from "../../parsing/position.ts";
import { Journal } from "../../workspace/journal.ts";
import { definePlainVerb } from "../verb.ts";

const CODES = Object.keys(CATALOG) as Code[];

export const explain = definePlainVerb({
  name: "explain",
  summary: "Give an error code's cause and recovery, or list the codes",
  examples: ["mauto explain NODE_NOT_FOUND", "mauto explain"],
  args: z.strictObject({ code: z.string().optional().describe("An `error.code`, in any case") }),
  positionals: ["code"],
  effect: "none",
  run({ code: given }) {
    if (given === undefined) {
      return { data: { codes: Object.groupBy(CODES, (code) => CATALOG[code].kind) } };
    }
    const code = codeNamed(given);
    const { kind, cause, recovery, userAction, final } = CATALOG[code];
    const verdict = { kind, exit: EXIT_CODES[kind], recoverable: !final };
    return { data: { code, ...verdict, cause, recovery, user_action: userAction } };
  },
});

function codeNamed(given: string): Code {
  const wanted = given.trim().toUpperCase().replace(/[\s-]+/g, "_");
  const code = CODES.find((it) => it === wanted);
  if (code) return code;
  const suggestion = nearest(wanted, CODES);
  const guess = suggestion ? `. Did you mean ${suggestion}?` : "";
  const message = `Cannot explain ${quoted(given)}: there is no such code${guess}`;
  throw new Failure("ACTION_REJECTED", message, {
    hint: `mauto explain ${suggestion ?? ""}`.trim(),
    details: { field: "code", suggestion },
  });
}

export const trace = definePlainVerb({
  name: "trace",
  summary: "Show what a call did, and where its time went",
  examples: ["mauto trace t1a2b3c"],
  args: z.strictObject({ id: z.string().min(1).describe("A reply's trace_id") }),
  positionals: ["id"],
  effect: "none",
  run({ id }, { host }) {
    const found = host.traces.get(id);
    if (!found) {
      const message = `Cannot show trace ${quoted(id)}: the daemon has no recent call with that id`;
      throw new Failure("ACTION_REJECTED", message, {
        hint: "Traces are lost when the daemon stops. Add --timing to a call to get its timings.",
        details: { field: "id" },
      });
    }
    const { verb, device, outcome, reads, changes, retries, timing, log } = found;
    return { data: { trace_id: id, verb, device, outcome, reads, changes, retries, timing, log } };
  },
});

export const operationStatus = definePlainVerb({
  name: "operation status",
  summary: "Say whether an action was sent, and what came of it",
  examples: ["mauto operation status pay-1"],
  args: z.strictObject({ id: z.string().min(1).describe("An operation_id") }),
  positionals: ["id"],
  effect: "none",
  async run({ id }, { workspace }) {
    const operation = await new Journal(workspace).find(id);
    if (!operation) {
      return {
        data: { operation_id: id, found: false, status: "NOT_FOUND" },
        hint: "This workspace has sent no action with that id in the last 24 hours.",
      };
    }
    const { verb, device, at, receipt } = operation;
    const status = statusOf(receipt);
    const when = new Date(at).toISOString();
    return {
      data: { operation_id: id, found: true, status, verb, device, at: when, receipt },
      hint: status === "RESULT_UNKNOWN"
        ? "It may have happened, or still be under way. Look before you repeat it: mauto observe"
        : undefined,
    };
  },
});

/** Only a change that was sent has a receipt, even one that failed. */
function statusOf(receipt: Envelope | undefined): string {
  if (!receipt) return "RESULT_UNKNOWN";
  return (receipt.data as { status?: string } | undefined)?.status ?? "DISPATCHED";
}
