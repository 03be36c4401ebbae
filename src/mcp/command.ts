import * as z from "zod";
import { definePlainVerb } from "../engine/verb.ts";

export const mcp = definePlainVerb({
  name: "mcp",
  summary: "Serve the tools and prompts over MCP, on standard input and output",
  examples: ["mauto mcp"],
  args: z.strictObject({}),
  effect: "writes",
  async run(_, context) {
    await (await import("./server.ts")).serveMcp(context);
    return { raw: "" };
  },
});
