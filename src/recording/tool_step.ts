/** `flow-add-step`: an Argent tool runs live, as a replay would run it, and is then recorded. */
import { ARGENT_PROFILE } from "../actions/profiles.ts";
import { dirname, join } from "../core/path.ts";
import type { Directive } from "../formats/argent/flow.ts";
import { pointOn } from "../formats/argent/paths.ts";
import { loadProgram } from "../formats/argent/program.ts";
import { namesSecret } from "../formats/argent/secrets.ts";
import { Playback } from "../formats/argent/steps/playback.ts";
import { tool } from "../formats/argent/steps/tool.ts";
import type { ToolCall } from "../formats/argent/tools.ts";
import type { DeviceContext } from "../runner/context.ts";
import { blankStep, type StepResult } from "../runner/result.ts";
import type { StepRun } from "../runner/test.ts";
import { sessionFile } from "../workspace/locate.ts";
import { refuseSecrets } from "./checks.ts";
import { scrollerAt } from "./elements.ts";
import { flowWriter } from "./flow/writer.ts";
import { addSwipe, addTouch, addTyping, directionOf } from "./gestures.ts";
import type { Recording } from "./model.ts";
import { type Receipt, RecordedCall } from "./recorded_call.ts";

async function perform(call: ToolCall, { path }: Recording, context: DeviceContext) {
  const source = { path, shownAs: path, text: "steps: []" };
  const play = new Playback(loadProgram(source, dirname(path)));

  const at = { file: path, line: 1, column: 1 };
  const result = blankStep({
    id: crypto.randomUUID().slice(0, 8),
    kind: "tool",
    title: call.tool,
    at,
  });
  const { workspace } = context;
  const session = context.session.with({ profile: ARGENT_PROFILE, report: result, inTest: true });
  const { device } = session;
  const run: StepRun = {
    context,
    device,
    session,
    result,
    options: { variables: {} },
    worker: 0,
    earlier: [],
    results: [],
    warningsOf: ({ warnings }) => warnings,
    outputDir: join(sessionFile(workspace), "recording"),
    // Only a report would want these. A tool saves its own screenshot.
    showTarget: () => {},
    capture: () => {},
    include: () => Promise.reject(new Error("No tool of Argent's runs a test")),
  };
  const { needs = [], preflight, act } = tool(call, play);
  device.need(needs, `run ${call.tool}`);
  await preflight?.(run);
  await act(run);
  return result;
}

/** The same call with a placeholder for each text that is a secret. */
function concealed(recorded: RecordedCall, call: ToolCall): ToolCall {
  if (call.tool === "run-sequence") {
    return { ...call, args: { steps: call.args.steps.map((it) => concealed(recorded, it)) } };
  }
  if (call.tool !== "keyboard") {
    if (call.tool === "open-url") refuseSecrets(recorded, call.args.url);
    if (call.tool === "await-ui-element") {
      refuseSecrets(recorded, call.args.expectedText, call.args.selector.text);
    }
    return call;
  }
  const { text: value } = call.args;
  const { isPassword: password } = recorded;
  if (!value || namesSecret(value) || !(password || recorded.isSecret(value))) return call;
  const name = recorded.secrets.nameFor(recorded.recording, { value, password });
  return { ...call, args: { ...call.args, text: `{{secret:${name}}}` } };
}

function addCall(recorded: RecordedCall, call: ToolCall): void {
  const asCalled: Directive = { kind: "tool", ...call };
  const verbatim = () => recorded.add({ kind: "directive", step: asCalled });
  if (call.delayMs !== undefined) return verbatim();
  switch (call.tool) {
    case "gesture-tap": {
      const { x, y, clickCount = 1 } = call.args;
      return addTouch(recorded, { at: { x, y }, times: clickCount > 1 ? clickCount : undefined });
    }
    case "restart-app":
      if (call.args.activity) return verbatim();
      return recorded.add({ kind: "launch", app: call.args.bundleId, restart: true });
    case "keyboard": {
      const { text, key, delayMs } = call.args;
      const submit = key === "enter" || key === "return";
      if (delayMs !== undefined || (key && !submit)) return verbatim();
      if (!text) return recorded.add({ kind: "key", key: "ENTER", asCalled });
      return addTyping(recorded, { text, template: true, submit, asCalled });
    }
    case "gesture-swipe":
    case "gesture-drag": {
      const { fromX, fromY, toX, toY } = call.args;
      const line = { from: { x: fromX, y: fromY }, to: { x: toX, y: toY } };
      return addSwipe(recorded, { direction: directionOf(line, recorded.before), line, asCalled });
    }
    case "gesture-scroll": {
      const { deltaX: x = 0, deltaY: y = 0, ...at } = call.args;
      const { before } = recorded;
      const direction = directionOf({ from: { x: 0, y: 0 }, to: { x, y } }, before);
      const scrolled = recorded.scrolled(
        direction,
        before && scrollerAt(before, pointOn(before.size, at)),
      );
      return recorded.add({ kind: "directive", step: asCalled, scrolled });
    }
    default:
      return verbatim();
  }
}

export async function addToolStep(
  call: ToolCall,
  recording: Recording,
  context: DeviceContext,
): Promise<Receipt & Pick<StepResult, "artifacts">> {
  const recorded = new RecordedCall(recording, flowWriter, context, {
    name: call.tool,
    args: {},
    positionals: [],
    changes: true,
    takes: () => false,
  });
  recorded.isVerb = false;
  const { warnings, artifacts } = await perform(call, recording, {
    ...context,
    session: recorded.watch(),
  })
    .catch(async (error) => Promise.reject(await recorded.failed(error)));
  const { steps, notes } = await recorded.commit(() =>
    addCall(recorded, concealed(recorded, call))
  );
  return { steps, notes: [...warnings, ...notes], artifacts };
}
