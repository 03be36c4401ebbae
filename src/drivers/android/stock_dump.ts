/** The tree by `uiautomator dump`, which needs nothing installed. */
import { Failure } from "../../core/failure.ts";
import { sh } from "../../core/shell.ts";
import { pull } from "../adb/sync.ts";
import { decode } from "../adb/wire.ts";
import { type Call, excerpt, unlessRefused } from "./call.ts";
import { heldByAnother, stopOrphan } from "./server/ownership.ts";
import { TURN_ON } from "./config.ts";

const DUMP_FILE = "/data/local/tmp/mauto-dump.xml";
const TAKEN = /^Killed|already registered/m;

/** It ends a UiAutomation connection: call `noteRotation` first. */
export async function stockDump(call: Call): Promise<string> {
  let output = await dump(call);
  const died = !output.includes("<hierarchy") && (output.trim() === "" || TAKEN.test(output));
  if (died && await stopOrphan(call)) output = await dump(call);
  if (output.includes("<hierarchy")) return output;
  if (TAKEN.test(output)) throw heldByAnother();
  const fromFile = output.includes("dumped to") && await unlessRefused(dumpToFile(call));
  if (fromFile) return fromFile;
  const why = output.trim() ? `uiautomator says "${excerpt(output)}"` : "the dump is empty";
  const hint = output.includes("idle state")
    ? `Stock Android cannot read a screen that never rests; the on-device server can. ${TURN_ON}`
    : undefined;
  throw new Failure("SCREEN_UNREADABLE", `Cannot read the screen: ${why}`, { hint });
}

async function dump(call: Call): Promise<string> {
  return decode(await call.adb.exec("uiautomator dump /dev/tty", call.signal));
}

/** Some phones give the shell no terminal to write to. */
async function dumpToFile(call: Call): Promise<string | undefined> {
  const said = await call.read(sh`uiautomator dump ${DUMP_FILE}`);
  if (!said.includes("dumped to")) return undefined;
  const xml = decode(await pull(call.adb, DUMP_FILE, call.signal));
  await unlessRefused(call.read(sh`rm -f ${DUMP_FILE}`));
  return xml;
}
