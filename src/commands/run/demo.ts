import * as z from "zod";
import { join } from "../../core/path.ts";
import { shippedFile } from "../../core/self.ts";
import { locateWorkspace } from "../../workspace/locate.ts";
import { definePlainVerb } from "../verb.ts";
import { runTests } from "./run.ts";

const EXAMPLE = "login.json";

export const demo = definePlainVerb({
  name: "demo",
  summary: "Run an example test on the built-in virtual phone",
  examples: ["mauto demo"],
  args: z.strictObject({}),
  effect: "none",
  step: false,
  long: true,
  narrates: true,
  async run(_, context) {
    const cwd = await Deno.makeTempDir({ prefix: "mauto-demo-" });
    try {
      await Deno.writeFile(
        join(cwd, EXAMPLE),
        await Deno.readFile(shippedFile(`examples/${EXAMPLE}`)),
      );
      const scratch = { ...context, cwd, workspace: locateWorkspace(cwd) };
      const { data, human } = await runTests({ paths: [EXAMPLE], device: ["virtual"] }, scratch);
      const { status, tests: all } = data as { status: string; tests: Record<string, unknown>[] };
      // The files that the run wrote are about to be removed, so their paths are left out.
      const tests = all.map(({ name, status, duration_ms, steps }) => ({
        name,
        status,
        duration_ms,
        steps,
      }));
      const hint = "Now drive it yourself: mauto launch com.example.shop --device virtual";
      return { data: { status, tests }, human, hint };
    } finally {
      await Deno.remove(cwd, { recursive: true });
    }
  },
});
