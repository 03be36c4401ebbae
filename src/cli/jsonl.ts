/** `session --jsonl`: many verbs from one process, a line in and a line out. */

import { parseCommandLine } from "../app/command_line/parse.ts";
import { Dispatcher } from "../app/dispatch.ts";
import { JSONL_EXAMPLE } from "../commands/shell.ts";
import { type Outcome, outcomeOfFailure } from "../core/envelope.ts";
import { Failure } from "../core/failure.ts";
import { limitExceeded, LIMITS } from "../core/limits.ts";
import { type Line, LineReader } from "../core/lines.ts";
import type { Caller } from "../runner/context.ts";
import { isJsonObject } from "../parsing/json.ts";
import { write } from "./terminal.ts";

export async function serveJsonl(caller: Caller): Promise<void> {
  const dispatcher = new Dispatcher();
  const input = new LineReader(Deno.stdin);
  try {
    let isRead = true;
    for (let line; (line = await nextLine(input));) {
      // Nobody would learn what the actions that are still queued had done.
      if (!isRead) {
        throw new Failure("CANCELLED", "The output was closed, so no more lines are run");
      }
      const answer = await answerTo(line, dispatcher, caller);
      if (answer) isRead = print(answer);
    }
  } finally {
    await dispatcher.close();
  }
}

/** A line that is too long comes as the failure to answer it with. */
async function nextLine(input: LineReader): Promise<Line | Failure | undefined> {
  try {
    return await input.read(LIMITS.requestBytes.max);
  } catch (error) {
    if (error instanceof RangeError) return limitExceeded("requestBytes", "The line");
    throw error;
  }
}

interface Answer {
  id: unknown;
  outcome: Outcome;
}

/** Never throws. A blank line gets no answer. */
async function answerTo(
  line: Line | Failure,
  dispatcher: Dispatcher,
  caller: Caller,
): Promise<Answer | undefined> {
  let id: unknown = null;
  try {
    if (line instanceof Failure) throw line;
    const request = parseLine(line.bytes);
    if (request === undefined) return;
    if (!isJsonObject(request)) throw refusal("argv", "it must be a JSON object");
    if (typeof request.id === "string" || typeof request.id === "number") id = request.id;
    const { argv, stdin } = checked(request);
    const parsed = await parseCommandLine(argv, caller.cwd);
    if ("outcome" in parsed) return { id, outcome: parsed.outcome };
    const { call } = parsed;

    const readStdin = () => Promise.resolve(stdin);
    return { id, outcome: await dispatcher.call(call, { ...caller, readStdin }) };
  } catch (error) {
    return { id, outcome: outcomeOfFailure(error) };
  }
}

function parseLine(bytes: Uint8Array): unknown {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes).trim();
    return text === "" ? undefined : JSON.parse(text);
  } catch {
    // The parser's own message quotes the line, which may hold a secret.
    throw new Failure("INVALID_JSON", "Cannot read the line: it is not JSON in UTF-8", {
      hint: `For example: ${JSONL_EXAMPLE}`,
    });
  }
}

function checked({ id, argv, stdin = "", ...rest }: Record<string, unknown>) {
  const [extra] = Object.keys(rest);
  if (extra !== undefined) throw refusal(extra, "its keys are id, argv and stdin");
  if (typeof id === "object" && id !== null) throw refusal("id", "id must be a string or a number");
  if (!Array.isArray(argv) || argv.length === 0 || argv.some((it) => typeof it !== "string")) {
    throw refusal("argv", "argv must be a list of strings, the verb first");
  }
  if (typeof stdin !== "string") throw refusal("stdin", "stdin must be a string");
  return { argv: argv as string[], stdin };
}

function refusal(field: string, reason: string): Failure {
  return new Failure("ACTION_REJECTED", `Cannot run the line: ${reason}`, {
    hint: `For example: ${JSONL_EXAMPLE}`,
    details: { field, example: JSONL_EXAMPLE },
  });
}

function print({ id, outcome: { envelope, raw, exit, stack } }: Answer): boolean {
  if (stack) write(Deno.stderr, `${stack}\n`);
  const output = raw === undefined
    ? envelope
    : { ...envelope, ok: exit === 0, data: { text: raw } };
  return write(Deno.stdout, `${JSON.stringify({ id, exit, output })}\n`);
}
