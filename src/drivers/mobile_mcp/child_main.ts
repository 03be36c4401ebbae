/** The child process that is mobile-mcp. */
import { assumeRole } from "../../core/roles.ts";
import { shippedFile } from "../../core/self.ts";

/** Serves MCP on standard input and output, after returning too, until the input ends. */
export async function runMobileMcp(): Promise<void> {
  assumeRole("mobileMcp");
  const { argv } = await import("node:process");
  argv.splice(2);
  // A computed address keeps its 2 MB out of our own bundle, and so out of every start.
  await import(shippedFile("assets/mobile-mcp/index.js").href);
}
