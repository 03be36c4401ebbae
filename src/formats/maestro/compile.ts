/** A Maestro flow as a test for the runner. */
import { MAESTRO_PROFILE } from "../../actions/profiles.ts";
import { webAddress } from "../../actions/site.ts";
import { hasCode } from "../../core/failure.ts";
import { stem } from "../../core/path.ts";
import { watchApp } from "../../device/crashes.ts";
import { addNotice } from "../../runner/result.ts";
import {
  adviceIn,
  type Compiler,
  type PreparedTest,
  type Step,
  type StepRun,
  type TestRun,
  type Warning,
} from "../../runner/test.ts";
import type { Command, EnvMap, Flow } from "./command.ts";
import { stopRecording } from "./commands/captures.ts";
import { sizeOf } from "./commands/table.ts";
import { hasExpression } from "./commands/verb.ts";
import { platformName } from "./condition.ts";
import { Loader } from "./loader.ts";
import { Scripts } from "./script/scripts.ts";
import { FlowState } from "./state.ts";
import { knownText, scanTemplate } from "./template.ts";
import { type Filled, givenVariable, Variables } from "./variables.ts";

/** The size of Maestro's headless browser. */
export const WINDOW = { width: 1024, height: 768 };

export const compileMaestro: Compiler = async (source, context, options) => {
  const loader = new Loader(context);
  const flow = loader.load(source);
  for (const step of loader.verbSteps) await step.compile(context, options, hasExpression);
  const { tags, properties } = flow;
  const shell = Object.entries(context.env)
    .flatMap(([name, value]) => name.startsWith("MAESTRO_") && value ? [[name, value]] : []);
  const given: Record<string, string> = { ...Object.fromEntries(shell), ...options.variables };
  const app = knownApp(flow, given);
  const isWeb = flow.hasUrl || /^(https?|file|data|about):/i.test(app);
  return {
    path: source.path,
    name: flow.name ?? stem(source.path),
    format: "maestro",
    profile: MAESTRO_PROFILE,
    tags,
    properties,
    warnings: loader.warnings,
    size: sizeOf(flow.commands),
    ...isWeb
      ? {
        platforms: ["chromium"],
        viewport: flow.viewport ?? WINDOW,
        address: webAddress(app)?.href,
        ownDevice: () => Promise.resolve({ id: "chromium" }),
      }
      : { app: flow.app.fixed },
    prepare: (run) =>
      prepareFlow(
        flow,
        { fileName: stem(source.path), given, isWeb, warnings: loader.warnings },
        run,
      ),
  };
};

/** Its `appId` or `url`. The device is chosen by this, before any script can run. */
function knownApp({ appText, env }: Flow, given: Record<string, string>): string {
  const outer = new Map(Object.entries(given));
  const own = env.map(([name, { parts }]) => [name, knownText(parts, outer)] as const);
  return knownText(scanTemplate(appText), new Map([...outer, ...own]));
}

interface Setting {
  fileName: string;
  /** The variables of the shell and of `-e`. */
  given: Record<string, string>;
  isWeb: boolean;
  warnings: Warning[];
}

function prepareFlow(
  { commands, onFailure, env, app, usesDevTools }: Flow,
  { fileName, given, isWeb, warnings }: Setting,
  run: TestRun,
): PreparedTest {
  const { context, worker } = run;
  const scripts = new Scripts(context, platformName(run.device.info.platform));
  const flow = new FlowState(new Variables(scripts, context.host.secrets));
  const useDevTools = async (on: boolean) => {
    if (usesDevTools && run.device.can("useDevTools")) await run.device.ask("useDevTools", { on });
  };
  return {
    steps: stepsOf(commands, flow, ""),
    async begin() {
      await useDevTools(true);
      const variables = Object.entries({
        ...given,
        MAESTRO_FILENAME: fileName,
        MAESTRO_DEVICE_UDID: run.device.info.id,
        MAESTRO_SHARD_INDEX: String(worker),
        MAESTRO_SHARD_ID: String(worker + 1),
      });
      flow.variables.define(variables.map(([name, text]) => [name, givenVariable(name, text)]));
      await define(env, { flow });
      if (!isWeb && app.fixed === undefined) {
        watchApp(run.device, await appAtStart(app, flow), { launched: true });
      }
      flow.restartTimeLimits();
    },
    onFailure: onFailure && {
      name: "onFlowFailure",
      prepare: (variables) => ({
        steps: stepsOf(onFailure.commands, flow, ""),
        begin() {
          flow.variables.define(Object.entries(variables).map(([name, text]) => [name, { text }]));
          flow.restartTimeLimits();
          return Promise.resolve();
        },
      }),
    },
    async end(result) {
      addNotice(result, ...adviceIn(warnings));
      scripts.close();
      if (
        usesDevTools && run.device.info.platform === "android" && !run.device.can("useDevTools")
      ) {
        addNotice(result, "androidWebViewHierarchy has no effect over WebDriver or mobile-mcp");
      }
      await useDevTools(false);
      await stopRecording(flow, run.session);
    },
  };
}

/** An id that needs a script's output is not known until a launch names it. */
function appAtStart(app: Flow["app"], flow: FlowState): Promise<string> {
  return app.get({ flow }).catch((error) => {
    if (!hasCode(error, "SCRIPT_FAILED")) throw error;
    return "";
  });
}

/** One map cannot see its own entries. */
async function define(env: EnvMap, run: { flow: FlowState }): Promise<void> {
  const entries: [string, Filled][] = [];
  for (const [name, value] of env) entries.push([name, await value.fill(run)]);
  run.flow.variables.define(entries);
}

/** Steps are numbered from 1, and those of a block below it: `3.1`. Hooks go by their names. */
function stepsOf(commands: Command[], flow: FlowState, prefix: string): Step[] {
  let number = 0;
  return commands.map((command) => {
    const isHook = command.always !== undefined;
    const step = stepOf(command, flow, prefix + (isHook ? command.kind : ++number));
    return isHook ? asSetUp(step) : step;
  });
}

function asSetUp(step: Step): Step {
  return { ...step, setUp: true, children: step.children?.map(asSetUp) };
}

function stepOf(command: Command, flow: FlowState, id: string): Step {
  const { kind, title, at, needs, platforms, always, children, scopes, maxRetries } = command;
  const { preflight, when, act, repeat } = command;
  const inFlow = (run: StepRun) => {
    flow.variables.scripts.setPlatform(platformName(run.device.info.platform));
    return Object.assign(run, { flow });
  };
  const retry = maxRetries && { attempts: 1, backoffMs: 0, resend: true };
  return {
    id,
    kind,
    title,
    at,
    needs,
    platforms,
    always,
    retry,
    onFailure: command.optional ? "warn" : "stop",
    children: children && stepsOf(children, flow, `${id}.`),
    preflight: preflight && ((run) => preflight(run.device)),
    when: when && ((run) => when(inFlow(run))),
    act: act && (async (run) => {
      const sent = run.device.sent;
      try {
        await act(inFlow(run));
      } finally {
        if (run.device.sent > sent) flow.restartTimeLimits();
      }
    }),
    repeat: repeat && ((run, round) => repeat(inFlow(run), round)),
    around: scopes && ((run, body) =>
      flow.variables.scoped(async () => {
        if (retry) retry.attempts = 1 + await maxRetries.get(inFlow(run));
        for (const env of scopes) await define(env, inFlow(run));
        await body();
      })),
  };
}
