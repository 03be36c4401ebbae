/** Sub-flows, loops, retries and scripts. */
import type { Reader } from "../../../parsing/readers.ts";
import type { Behaviour, CommandSpecs, FlowFile } from "../command.ts";
import { conditionOf } from "../condition.ts";
import type { Options } from "../options.ts";
import { onlyExpression } from "../template.ts";
import { numberIn } from "../value.ts";

const TIMES = numberIn({ min: 0, integer: true });
/** Maestro drops a fraction, and makes no round for a negative count. */
const ROUNDS: Reader<number> = (node, what) => Math.trunc(numberIn({})(node, what));
const MOST_RETRIES = 3;
const COMPARISON = /^[\w.]+ *([=!]==?|[<>]=?) *('[^']*'|"[^"]*"|[\w.]+)$/;

function bodyOf(options: Options, file: FlowFile): Pick<Behaviour, "children" | "scopes"> {
  const env = file.env(options.nodes.env, options.name("env"));
  const key = options.either("file", "commands");
  if (key === "commands") {
    return { children: file.commands(options.node(key), options.name(key)), scopes: [env] };
  }
  const flow = file.include(options.node(key), options.name(key));
  return { children: flow.commands, scopes: [env, flow.env] };
}

export const BLOCKS: CommandSpecs = {
  runFlow: {
    keys: ["file", "commands", "env", "when"],
    short: true,
    build: (options, file) => ({ ...conditionOf(options, "when", file), ...bodyOf(options, file) }),
  },

  repeat: {
    keys: ["commands", "times", "while"],
    build(options, file) {
      const times = options.value("times", ROUNDS, Infinity);
      const { when: whyNot, ...rest } = conditionOf(options, "while", file);
      if (!options.has("times") && !whyNot) {
        file.warn(
          options.at,
          "ENDLESS_LOOP",
          "repeat has neither `times` nor `while`, so only a failure ends it",
        );
      }
      const limits = new WeakMap<object, number>();
      return {
        ...rest,
        children: file.commands(options.node("commands"), options.name("commands")),
        async repeat(run, round) {
          if (round === 0) limits.set(run, await times.get(run));
          return round < limits.get(run)! && await whyNot?.(run) === undefined;
        },
      };
    },
  },

  retry: {
    keys: ["file", "commands", "env", "maxRetries"],
    build(options, file) {
      const maxRetries = options.value(
        "maxRetries",
        (node, what) => Math.min(TIMES(node, what), MOST_RETRIES),
        1,
      );
      return { ...bodyOf(options, file), maxRetries };
    },
  },

  runScript: {
    keys: ["file", "env", "when"],
    short: true,
    build(options, file) {
      const script = file.script(options.node("file"), options.name("file"));
      return {
        ...conditionOf(options, "when", file),
        scopes: [file.env(options.nodes.env, options.name("env"))],
        async act(run) {
          // It may ask a server about what the last tap did.
          await run.session.perform({ kind: "settleInput" });
          await run.flow.variables.runFile(script, run.result.log);
          run.device.forgetScreen();
          run.flow.restartTimeLimits();
        },
      };
    },
  },

  evalScript: {
    keys: ["script"],
    short: true,
    build(options, file) {
      const script = options.template("script");
      if (script.fixed !== undefined) {
        file.warn(
          options.at,
          "NO_EXPRESSION",
          "evalScript does nothing: it needs a ${...}",
        );
      }
      if (COMPARISON.test(onlyExpression(script.parts) ?? "")) {
        const message = "evalScript drops the result of this comparison. Use assertTrue";
        file.warn(options.at, "UNUSED_RESULT", message);
      }
      return {
        async act(run) {
          await script.fill(run);
          run.flow.restartTimeLimits();
        },
      };
    },
  },
};
