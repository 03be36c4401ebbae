/** Reading the display: its tree, its picture, a video of it, its size. */
import { bytesOf, concat } from "../../core/bytes.ts";
import { sleep } from "../../core/clock.ts";
import { isWritable } from "../system/storage.ts";
import {
  type Call,
  changes,
  type Commands,
  failed,
  operandsOf,
  optionOf,
  reads,
  type Result,
} from "./command.ts";

const LONGEST_VIDEO_S = 180;
const IDLE_MS = 1000;
const PNG_SIGNATURE_LENGTH = 8;

/** A dump waits for a second with no accessibility event. Here it ends once nothing is on its way. */
async function waitForIdle({ phone, signal }: Call): Promise<void> {
  const deadline = phone.clock.now() + IDLE_MS;
  while (!signal.aborted) {
    phone.clock.catchUp();
    const dueMs = Math.max(phone.front.msUntilFieldIsReady, phone.keyboard.msUntilDrawn);
    const ms = Math.min(dueMs, deadline - phone.clock.now());
    if (ms <= 0) return;
    await sleep(ms, signal).catch(() => {});
  }
}

async function dump(call: Call): Promise<Result> {
  const { phone, args } = call;
  const [path = "/sdcard/window_dump.xml"] = operandsOf(args);
  const { display } = phone;
  if (phone.server.running) return failed("Killed ", 137);
  phone.treeReads++;
  const disconnect = phone.connectAutomation();
  await waitForIdle(call);
  const window = display.activeWindow();
  const xml = display.xml("stock", [window]);
  disconnect();
  if (window.rootless) {
    return failed("ERROR: null root node returned by UiTestAutomationBridge.", 0);
  }
  const note = `UI hierchary dumped to: ${path}\n`;
  if (isWritable(path)) phone.files.set(path, bytesOf(xml));
  return path === "/dev/tty" || path === "/dev/stdout" ? xml + note : note;
}

async function screencap({ phone, args, out, signal }: Call): Promise<Result> {
  const [path] = operandsOf(args, "-d");
  if (!args.includes("-p") && !path?.endsWith(".png")) {
    return failed("screencap: only PNG is supported");
  }
  if (path && !isWritable(path)) {
    return failed(`Error opening file: ${path} (Read-only file system)`);
  }
  const png = await phone.display.screenshot();
  const ms = phone.delayFor(phone.delays.compression);
  // The encoder writes as it goes, and the file's signature comes before any of its work.
  const isStreamed = ms > 0 && !path;
  if (isStreamed) out(png.subarray(0, PNG_SIGNATURE_LENGTH));
  if (ms > 0) await sleep(ms, signal).catch(() => {});
  if (!path) return { out: isStreamed ? png.subarray(PNG_SIGNATURE_LENGTH) : png };
  phone.files.set(path, png);
}

/** One box of an MP4 file. */
function box(name: string, content: string): Uint8Array {
  return concat([Uint8Array.of(0, 0, 0, 8 + content.length), name, content]);
}

/** The file has an MP4's outline and no frames. Its index, `moov`, is written only on a clean end. */
async function screenrecord({ phone, args, pid, signal }: Call): Promise<Result> {
  const [path] = operandsOf(args, "--time-limit", "--size", "--bit-rate", "--display-id");
  if (!path) return failed("Must specify output file (see --help).", 2);
  if (!isWritable(path)) return failed(`Unable to open '${path}': Read-only file system`);
  const limit = Number(optionOf(args, "--time-limit") ?? LONGEST_VIDEO_S);
  if (phone.apiLevel < 34 && (limit === 0 || limit > LONGEST_VIDEO_S)) {
    return failed(`Time limit ${limit}s outside acceptable range [1,${LONGEST_VIDEO_S}]`, 2);
  }
  const start = concat([box("ftyp", "mp42\0\0\0\0isommp42"), box("mdat", "")]);
  phone.files.set(path, start);
  const { promise, resolve: kill } = Promise.withResolvers<string>();
  const timer = setTimeout(() => limit > 0 && kill("INT"), limit * 1000);
  Deno.unrefTimer(timer);
  signal.addEventListener("abort", () => kill("HUP"));
  phone.jobs.set(pid, { line: ["screenrecord", ...args].join(" "), kill });
  const ending = await promise;
  clearTimeout(timer);
  phone.jobs.delete(pid);
  if (ending !== "INT" && ending !== "HUP") return { code: 143 };
  phone.files.set(path, concat([start, box("moov", "")]));
}

export const SCREEN_COMMANDS: Commands = {
  "uiautomator dump": reads(dump),
  "screencap": reads(screencap),
  "screenrecord": reads(screenrecord),
  "wm size": reads(({ phone: { size } }) => `Physical size: ${size.width}x${size.height}\n`),
  "wm dismiss-keyguard": changes(({ phone }) => {
    if (phone.screenOn && phone.traits.screenLock !== "pin") phone.locked = false;
  }),
  "wm density": reads(() => "Physical density: 420\n"),
  "cmd display get-displays": reads(
    ({ phone: { display: { size } } }) =>
      `Displays:\nDisplay id 0: DisplayInfo{"Built-in Screen", displayId 0, real ${size.width} x ${size.height}, state ON, type INTERNAL, uniqueId "local:4619827259835644672"}\n`,
    30,
  ),
};
