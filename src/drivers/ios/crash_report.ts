/** Apple's `.ips` crash report: a line of JSON, then a JSON document. */
import * as z from "zod";
import type { Crash } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";

const text = z.string().catch("");
const Frames = z.array(z.object({ symbol: text, imageIndex: z.number().catch(-1) })).catch([]);
const Header = z.object({ bundleID: text, app_name: text, timestamp: text });
const Body = z.object({
  procPath: text,
  coalitionName: text,
  exception: z.object({ type: text, signal: text }).catch({ type: "", signal: "" }),
  faultingThread: z.number().catch(0),
  lastExceptionBacktrace: Frames,
  threads: z.array(z.object({ frames: Frames })).catch([]),
  usedImages: z.array(z.object({ name: text })).catch([]),
});

export interface CrashReport {
  crash: Crash;
  /** The simulator that it happened on, where it names one. All of a Mac's share one folder. */
  simulator?: string;
}

function objectIn(json: string): unknown {
  try {
    const value = JSON.parse(json);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function parseCrashReport(id: string, content: string): CrashReport {
  const [firstLine] = content.split("\n", 1);
  const header = Header.safeParse(objectIn(firstLine)).data;
  if (!header) throw new Failure("DEVICE_REFUSED", `Cannot read the crash report ${id}`);
  // Before iOS 15 the body was plain text; the header still tells which app crashed.
  const body = Body.parse(objectIn(content.slice(firstLine.length)) ?? {});
  const thrown = body.lastExceptionBacktrace;
  const frames = thrown.length > 0 ? thrown : body.threads[body.faultingThread]?.frames ?? [];
  const { type, signal } = body.exception;
  return {
    crash: {
      id,
      kind: thrown.length > 0 ? "crash" : "native",
      app: header.bundleID || header.app_name,
      time: header.timestamp,
      summary: [type, signal && `(${signal})`].filter(Boolean).join(" ") || id,
      stack: frames.map(({ symbol, imageIndex }) =>
        `${body.usedImages[imageIndex]?.name || "?"} ${symbol || "?"}`
      ),
    },
    simulator: /(?:SimDevice\.|CoreSimulator\/Devices\/)([0-9A-F-]{36})/
      .exec(`${body.coalitionName} ${body.procPath}`)?.[1],
  };
}
