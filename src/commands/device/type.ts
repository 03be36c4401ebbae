import * as z from "zod";
import type { TypeResult } from "../../actions/typing.ts";
import type { Context } from "../../runner/context.ts";
import { isField } from "../../screen/tree.ts";
import { rejected } from "../arguments.ts";
import { defineVerb, type Verb } from "../verb.ts";
import { act, VERIFY } from "./act.ts";
import { SCROLL_ARGS, targetInView } from "./scroll_search.ts";
import { checkSelector, describeTarget, SELECTOR_ALIASES, SELECTOR_ARGS } from "./selector.ts";

const TYPE = z.strictObject({
  value: z.string().optional().describe("The text to type"),
  ...SELECTOR_ARGS,
  ...SCROLL_ARGS,
  clear: z.boolean().optional().describe("Empty the field first"),
  submit: z.boolean().optional().describe("Press enter afterwards"),
  secret: z.boolean().optional().describe("Read the text from standard input, and never show it"),
  secret_env: z.string().min(1).optional().describe(
    "Read the text from this environment variable, and never show it",
  ),
  ...VERIFY,
});

type TypeArgs = z.output<typeof TYPE>;

const secretsRead = new WeakMap<Context["readStdin"], Promise<string>>();

/** Standard input is read once, before the device is taken, so that a slow pipe blocks nobody. */
async function textOf({ value, secret, secret_env }: TypeArgs, context: Context): Promise<string> {
  if (secret_env !== undefined) return context.env[secret_env] ?? "";
  if (!secret || value !== undefined) return value ?? "";
  const { readStdin } = context;
  if (!secretsRead.has(readStdin)) secretsRead.set(readStdin, readStdin());
  return (await secretsRead.get(readStdin)!).replace(/\r?\n$/, "");
}

export const type: Verb = defineVerb({
  name: "type",
  summary: "Type into a field, or the focused one, and check its value",
  examples: [
    "mauto type --id email --clear demo@example.com",
    "mauto type --id password --secret-env SHOP_PASSWORD --submit",
    'mauto type "Blue mug"',
  ],
  args: TYPE,
  positionals: ["value"],
  aliases: SELECTOR_ALIASES,
  effect: "change",
  needs: ["typeText"],

  check: (args) => checkSelector(type, args, { required: args.scroll }),

  async prepare(args, context) {
    const { value, secret, secret_env, clear } = args;
    if (secret_env !== undefined && value !== undefined) {
      throw rejected(type, "value", "give the text or --secret-env, not both");
    }
    if (secret || secret_env !== undefined) {
      const text = await textOf(args, context);
      const source = secret_env ? `the variable ${secret_env}` : "standard input";
      if (text === "") {
        const hint = secret_env
          ? `Export ${secret_env} in this shell.`
          : "Pipe the text into mauto.";
        throw rejected(type, "secret", `${source} is empty or not set`).with({
          hint,
          details: { example: undefined },
        });
      }
      context.host.secrets.add(text);
    } else if (value === undefined && !clear) throw rejected(type, "value", "<value> is required");
  },

  async run(args, context) {
    const { session } = context;
    const { clear, submit, secret_env: variable } = args;
    const text = await textOf(args, context);
    const secret = !!args.secret || variable !== undefined;
    const { on: into, findMs } = await targetInView(session, args, isField);
    return await act(session, args, {
      checked: true,
      perform: (options) =>
        session.perform({
          kind: "type",
          into,
          findMs,
          text,
          secret,
          variable,
          clear,
          submit,
          ...options,
        }),
      reply: (result) => ({
        data: { typed: text.length, target: describeTarget(result), held: result.held },
        hint: hintFor(result),
      }),
    });
  },
});

function hintFor({ status, reason, field, target, submitted }: TypeResult): string | undefined {
  if (status === "VERIFIED") {
    if (submitted?.status !== "NO_EFFECT") return;
    return "The text was typed. Enter was sent once, but changed nothing.";
  }
  if (!reason) return;
  return field || target
    ? "The text was sent, but the field's value could not be read back."
    : "No field seems to have the focus.";
}
