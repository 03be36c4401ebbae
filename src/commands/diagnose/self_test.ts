/** `doctor --self-test`: a first trial of a device, with a file for a bug report if it fails. */
import { readSoon } from "../../actions/poll.ts";
import { makeReady } from "../../actions/readiness.ts";
import { clock } from "../../core/clock.ts";
import { Failure, toFailure } from "../../core/failure.ts";
import { join } from "../../core/path.ts";
import { BUILD, VERSION } from "../../core/self.ts";
import type { Device } from "../../device/device.ts";
import { type DeviceChoice, withDevice } from "../../device/lease.ts";
import { removeIfPresent, writeJson } from "../../workspace/files.ts";
import { sessionFile } from "../../workspace/locate.ts";
import { terminate } from "../device/apps.ts";
import type { CommandContext, Reply } from "../verb.ts";
import { type SelfTestContext, SETTINGS_APPS, STEPS, WORD } from "./self_test_steps.ts";

const PRIVACY = "It contains text from the device's screen, which may name you or your accounts. " +
  "Read it before you attach it to a bug report.";

interface StepResult {
  name: string;
  status: "passed" | "failed" | "skipped";
  duration_ms: number;
  detail: string;
}

export async function selfTest(context: CommandContext, id: string | undefined): Promise<Reply> {
  const { host, workspace } = context;
  const choice = await host.devices.choose(context, { id });
  const { id: device, platform } = choice.state.info;
  const app = SETTINGS_APPS[platform];
  if (!app) {
    throw new Failure(
      "ACTION_UNSUPPORTED",
      `Cannot run the self-test: ${device} has no Settings app`,
      {
        hint: "Pass --device with an Android or iOS device.",
      },
    );
  }
  const onDevice = <T>(work: (device: Device) => Promise<T>) => holding(context, choice, work);
  const transcript = (on: boolean) =>
    onDevice(async (it) => it.can("transcript") ? await it.ask("transcript", { on }) : []);
  const calls: object[] = [];
  const trial: SelfTestContext = {
    app,
    picturePath: sessionFile(workspace, "self-test.png"),
    read: () => onDevice((it) => readSoon(it)),
    async run(verb, args = {}) {
      const { envelope } = await host.invoke(verb, { ...args, device }, context);
      calls.push({ verb: verb.name, args, reply: envelope });
      if (envelope.error) throw new Failure(envelope.error.code, envelope.error.message);
      return Object(envelope.data);
    },
  };

  await transcript(true);
  let steps: StepResult[], commands;
  try {
    await onDevice((it) => makeReady(it));
    steps = await runSteps(trial, context);
    await trial.run(terminate, { app, allow_critical_system: true }).catch(() => {});
  } finally {
    commands = (await transcript(false).catch(() => [])).filter((it) =>
      !typesOtherText(it.command)
    );
    removeIfPresent(trial.picturePath);
  }
  const properties = await onDevice((it) => it.ask("properties")).catch(() => undefined);
  const { path } = await onDevice((it) => it.ask("health"));
  // Closing the driver puts the rotation back.
  await onDevice(() => host.devices.release(choice.state));

  const failed = steps.filter(({ status }) => status === "failed");
  const data = { status: failed.length > 0 ? "failed" : "passed", device, platform, path, steps };
  const human = steps.map(lineOf).join("\n");
  if (failed.length === 0) return { data, human };
  const report = join(workspace.root, "runs", `self-test-${Date.now()}.json`);
  const build = { version: VERSION, build: BUILD, os: Deno.build.target };
  await writeJson(
    report,
    host.secrets.mask({ note: PRIVACY, ...build, properties, ...data, calls, commands }),
  );
  throw new Failure(
    "TEST_FAILED",
    `The self-test failed at ${failed[0].name}: ${failed[0].detail}`,
    {
      hint: `The commands and their replies are in ${report}. ${PRIVACY}`,
      data: { ...data, report },
      human,
    },
  );
}

/** Another call may type a password between two steps. */
function typesOtherText(command: string): boolean {
  return /^input text |\/keys .*"text":"[^"]/.test(command) && command !== `input text ${WORD}`;
}

async function holding<T>(
  context: CommandContext,
  choice: DeviceChoice,
  work: (device: Device) => Promise<T>,
) {
  const trace = context.host.traces.begin("doctor");
  return await withDevice(context, choice, { access: "change", trace }, work).finally(() =>
    trace.end("ok")
  );
}

async function runSteps(trial: SelfTestContext, context: CommandContext): Promise<StepResult[]> {
  const results: StepResult[] = [];
  for (const [name, step] of Object.entries(STEPS)) {
    const began = clock.now();
    let outcome: Pick<StepResult, "status" | "detail">;
    try {
      // Without the app in front, a touch would go to whatever is there.
      const seen = results[0]?.status === "failed"
        ? { skipped: "the app did not open" }
        : await step(trial);
      outcome = typeof seen === "string"
        ? { status: "passed", detail: seen }
        : { status: "skipped", detail: seen.skipped };
    } catch (error) {
      context.signal.throwIfAborted();
      outcome = { status: "failed", detail: toFailure(error).message };
    }
    results.push({ name, ...outcome, duration_ms: Math.round(clock.now() - began) });
  }
  return results;
}

function lineOf({ name, status, duration_ms, detail }: StepResult): string {
  return `${status.padEnd(8)}${name.padEnd(11)}${String(duration_ms).padStart(6)} ms  ${detail}`;
}
