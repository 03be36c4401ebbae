/** The crash reports of one iOS device. */
import * as z from "zod";
import type { Crash, Reads } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { type CrashReport, parseCrashReport } from "../ios/crash_report.ts";
import type { MobileMcp } from "./session.ts";

const Listing = z.array(z.object({ id: z.string(), timestamp: z.string().catch("") })).nullable();

/** Each report costs a call, and a Mac keeps those of all its own programs in the same folder. */
const NEWEST = 20;

/** `simulator` is the device's id, if it is one. */
export function crashReader(mcp: MobileMcp, simulator?: string): Reads["crashes"] {
  let known = new Map<string, CrashReport>();
  return async ({ app }, signal): Promise<Crash[]> => {
    const reports = new Map<string, CrashReport>();
    for (const id of newestIds(await mcp.call("list_crashes", {}, signal))) {
      const report = known.get(id) ??
        parseCrashReport(id, await mcp.call("get_crash", { id }, signal));
      reports.set(id, report);
    }
    known = reports;
    return [...reports.values()]
      .filter((report) => report.simulator === simulator && (!app || report.crash.app === app))
      .map(({ crash }) => crash);
  };
}

function newestIds(json: string): string[] {
  try {
    return (Listing.parse(JSON.parse(json)) ?? [])
      .filter(({ id }) => id.endsWith(".ips") && !id.startsWith("-"))
      .sort((a, b) => a.timestamp.localeCompare(b.timestamp))
      .slice(-NEWEST).map(({ id }) => id);
  } catch {
    throw new Failure("DEVICE_REFUSED", "Cannot list the crashes: the list is malformed");
  }
}
