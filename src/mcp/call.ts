/** One tool call: to a verb, through the daemon that the shell uses, and back as content. */
import type { CallToolResult } from "@modelcontextprotocol/sdk/types";
import * as z from "zod";
import { VARIABLE_NAME } from "../agent/hosts/variables.ts";
import { parseCommandLine } from "../app/command_line/parse.ts";
import type { Dispatcher } from "../app/dispatch.ts";
import { loadVerb } from "../app/host.ts";
import { printoutOf } from "../app/render.ts";
import { schemaOf } from "../commands/arguments.ts";
import type { Call, Verb } from "../commands/verb.ts";
import { outcomeOfFailure } from "../core/envelope.ts";
import { Failure } from "../core/failure.ts";
import type { Caller } from "../runner/context.ts";
import { type Shown, showScreenshot, withImage } from "./images.ts";
import { CallOrder, type Turn } from "./order.ts";

type Input = Record<string, unknown>;

/** Standard input is the protocol's, so a verb that reads it gets the tool's `stdin`. */
export type ToolCaller = Omit<Caller, "readStdin">;

const COMMAND_LINE = z.strictObject({
  args: z.array(z.union([z.string(), z.number()]).transform(String)),
  stdin: z.string().optional(),
});

export class ToolCalls {
  readonly #order = new CallOrder();

  constructor(readonly dispatcher: Dispatcher) {}

  async verb(verb: string, input: Input, caller: ToolCaller): Promise<CallToolResult> {
    using turn = this.#order.join();
    const args = withLists(await loadVerb(verb), withoutNulls(input));
    return resultOf(await this.#run({ verb, args }, turn, caller));
  }

  async commandLine(input: Input, caller: ToolCaller): Promise<CallToolResult> {
    using turn = this.#order.join();
    const { data } = COMMAND_LINE.safeParse(withoutNulls(input));
    if (!data) {
      return resultOf(refused("args", "args must be a list of words", 'For example: ["help"]'));
    }
    const parsed = await parseCommandLine(
      data.args.slice(data.args[0] === "mauto" ? 1 : 0),
      caller.cwd,
    );
    const shown = "call" in parsed
      ? await this.#run(parsed.call, turn, caller, data.stdin)
      : parsed;
    return resultOf(shown, parsed.human);
  }

  async #run(call: Call, turn: Turn, caller: ToolCaller, stdin = ""): Promise<Shown> {
    if (call.args.secret === true) {
      const hint = "Put the value in the server's environment, and name it with secret_env.";
      return refused("secret", "--secret reads standard input, which MCP is using", hint);
    }
    const variable = call.args.secret_env;
    if (typeof variable === "string" && VARIABLE_NAME.test(variable) && !caller.env[variable]) {
      const hint = "Set it where the agent starts. If the agent drops it, run " +
        `\`mauto init --agent all --env ${variable}\`. Then restart the agent.`;
      return refused("secret", `the variable ${variable} is empty or not set`, hint);
    }
    const readStdin = () => Promise.resolve(stdin);
    const send = (args: Input) => this.dispatcher.call({ ...call, args }, { ...caller, readStdin });
    try {
      await turn.take(await loadVerb(call.verb), call.args);
      return call.verb === "screenshot"
        ? await showScreenshot(call.args, send)
        : await withImage(await send(call.args));
    } catch (error) {
      return { outcome: outcomeOfFailure(error) };
    }
  }
}

/** Some models write null for an argument that they leave out. */
function withoutNulls(input: Input): Input {
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}

/** `device` is one id for every tool but `run`, so a lone text stands for a list of one. */
function withLists(verb: Verb, input: Input): Input {
  const { properties } = schemaOf(verb);
  const isLone = (key: string) =>
    properties[key]?.type === "array" && typeof input[key] === "string";
  return Object.fromEntries(
    Object.entries(input).map(([key, value]) => [key, isLone(key) ? [value] : value]),
  );
}

function refused(field: string, reason: string, hint: string): Shown {
  const options = { hint, details: { field } };
  return {
    outcome: outcomeOfFailure(new Failure("ACTION_REJECTED", `Cannot run: ${reason}`, options)),
  };
}

function resultOf({ outcome, image }: Shown, human = false): CallToolResult {
  const text = printoutOf(outcome, human).stdout.trimEnd();
  const pictures = image
    ? [{ type: "image" as const, data: image.bytes.toBase64(), mimeType: image.mimeType }]
    : [];
  return {
    content: [{ type: "text", text }, ...pictures],
    structuredContent: outcome.raw === undefined ? { ...outcome.envelope } : undefined,
    isError: outcome.exit !== 0,
  };
}
