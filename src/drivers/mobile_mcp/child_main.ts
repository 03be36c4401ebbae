/** The child process that is mobile-mcp. */
import { shippedFile } from "../../core/self.ts";

/** Serves MCP on standard input and output, after returning too, until the input ends. */
export async function runMobileMcp(): Promise<void> {
  // It reaches devices through other programs, so this leaves it no way to send telemetry.
  Deno.permissions.revokeSync({ name: "net" });
  const { argv } = await import("node:process");
  argv.splice(2);
  // A computed address keeps its 2 MB out of our own bundle, and so out of every start.
  await import(shippedFile("assets/mobile-mcp/index.js").href);
}
