/** `flow-add-step`: an Argent tool runs live, as a replay would run it, and is then recorded. */
import { dirname, join } from "../core/path.ts";
import type { DeviceContext } from "../engine/context.ts";
import type { Directive } from "../formats/argent/flow.ts";
import { pointOn } from "../formats/argent/paths.ts";
import { loadProgram } from "../formats/argent/program.ts";
import { Playback } from "../formats/argent/steps/playback.ts";
import { tool } from "../formats/argent/steps/tool.ts";
import { callsIn, type ToolCall } from "../formats/argent/tools.ts";
import type { StepResult } from "../runner/result.ts";
import type { StepRun } from "../runner/test.ts";
import { sessionFile } from "../workspace/locate.ts";
import type { Recording } from "./acts.ts";
import { refuseSecrets } from "./checks.ts";
import { scrollerAt } from "./elements.ts";
import { flowWriter } from "./flow/writer.ts";
import { addSwipe, addTouch, addTyping, directionOf } from "./gestures.ts";
import { type Receipt, Take } from "./take.ts";

const PLACEHOLDER = /\{\{secret:/;
const AIMED_BY_POINT = /^gesture-(tap|swipe|drag|scroll)$/;

function textsIn(call: ToolCall): string[] {
  return callsIn(call).flatMap((it) => it.tool === "keyboard" && it.args.text || []);
}

async function perform(call: ToolCall, { path }: Recording, context: DeviceContext) {
  const source = { path, shownAs: path, text: "steps: []" };
  const play = new Playback(loadProgram(source, dirname(path)));
  // The last call may still be taking effect, as the last step may in a replay.
  play.pending = { at: -Infinity };
  const result: StepResult = {
    ...{ id: crypto.randomUUID().slice(0, 8), kind: "tool", title: call.tool, depth: 0 },
    ...{ at: { file: path, line: 1, column: 1 }, status: "passed", message: "", started: true },
    ...{ durationMs: 0, attempts: 1, warnings: [], log: [], evidence: {} },
  };
  const { device, workspace } = context;
  const run: StepRun = {
    ...{ context, device, result, options: { variables: {} }, worker: 0, results: [] },
    outputDir: join(sessionFile(workspace), "recording"),
    aim: ({ warnings = [] }) => result.warnings.push(...warnings),
    // A tool saves its own screenshot; only a report would want more.
    photograph: () => {},
  };
  const { needs = [], preflight, act } = tool(call, play);
  device.need(needs, `run ${call.tool}`);
  await preflight?.(run);
  await act(run);
  return result;
}

/** The same call with a placeholder for each text that is a secret. */
function concealed(take: Take, call: ToolCall): ToolCall {
  if (call.tool === "run-sequence") {
    return { ...call, args: { steps: call.args.steps.map((it) => concealed(take, it)) } };
  }
  if (call.tool !== "keyboard") {
    if (call.tool === "open-url") refuseSecrets(take, call.args.url);
    if (call.tool === "await-ui-element") {
      refuseSecrets(take, call.args.expectedText, call.args.selector.text);
    }
    return call;
  }
  const { text: value } = call.args;
  const { isPassword: password } = take;
  if (!value || PLACEHOLDER.test(value) || !(password || take.isSecret(value))) return call;
  const name = take.secrets.nameFor(take.recording, { value, password });
  return { ...call, args: { ...call.args, text: `{{secret:${name}}}` } };
}

function addCall(take: Take, call: ToolCall): void {
  const asCalled: Directive = { kind: "tool", ...call };
  const verbatim = () => take.add({ kind: "directive", step: asCalled });
  if (call.delayMs !== undefined) return verbatim();
  switch (call.tool) {
    case "gesture-tap": {
      const { x, y, clickCount = 1 } = call.args;
      return addTouch(take, { at: { x, y }, times: clickCount > 1 ? clickCount : undefined });
    }
    case "restart-app":
      if (call.args.activity) return verbatim();
      return take.add({ kind: "launch", app: call.args.bundleId, restart: true });
    case "keyboard": {
      const { text, key, delayMs } = call.args;
      const submit = key === "enter" || key === "return";
      if (delayMs !== undefined || (key && !submit)) return verbatim();
      if (!text) return take.add({ kind: "key", key: "ENTER", asCalled });
      return addTyping(take, { text, template: true, submit, asCalled });
    }
    case "gesture-swipe":
    case "gesture-drag": {
      const { fromX, fromY, toX, toY } = call.args;
      const line = { from: { x: fromX, y: fromY }, to: { x: toX, y: toY } };
      return addSwipe(take, { direction: directionOf(line, take.before), line, asCalled });
    }
    case "gesture-scroll": {
      const { deltaX: x = 0, deltaY: y = 0, ...at } = call.args;
      const { before } = take;
      const direction = directionOf({ from: { x: 0, y: 0 }, to: { x, y } }, before);
      const scrolled = take.scrolled(
        direction,
        before && scrollerAt(before, pointOn(before.size, at)),
      );
      return take.add({ kind: "directive", step: asCalled, scrolled });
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
  const take = new Take(recording, flowWriter, context, call.tool);
  if (AIMED_BY_POINT.test(call.tool) && call.delayMs === undefined) await take.lookBefore();
  const device = take.watch({ texts: textsIn(call).filter((text) => !PLACEHOLDER.test(text)) });
  const { warnings, artifacts } = await perform(call, recording, { ...context, device })
    .catch(async (error) => Promise.reject(await take.failed(error)));
  const { steps, notes } = await take.commit(() => addCall(take, concealed(take, call)));
  return { steps, notes: [...warnings, ...notes], artifacts };
}
