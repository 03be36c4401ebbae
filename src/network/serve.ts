/** `network serve`: an address on loopback that stands in for the app's server. */
import { errnoOf, Failure } from "../core/failure.ts";
import type { TrafficSink } from "../core/traffic.ts";
import { Relay } from "./relay.ts";

/** The rules and the log see each request under its upstream URL, as on the other ways in. */
export async function serveUpstream(
  sink: TrafficSink,
  upstream: URL,
  wanted?: number,
): Promise<{ port: number; close(): void }> {
  const base = upstream.origin + upstream.pathname.replace(/\/$/, "");
  const relay = new Relay({
    sink,
    replacesHost: true,
    urlOf: ({ url = "" }) => url.startsWith("/") ? URL.parse(base + url) ?? undefined : undefined,
  });
  const port = await relay.listen(wanted).catch((error) => {
    const why = { EADDRINUSE: "it is in use", EACCES: "permission denied" }[errnoOf(error) ?? ""];
    if (!why) throw error;
    throw new Failure("ACTION_REJECTED", `Cannot listen on port ${wanted}: ${why}`, {
      hint: "Choose another --port. Tests that run at the same time each need their own.",
      details: { field: "port" },
    });
  });
  return { port, close: () => relay.close() };
}
