/** An earlier build of `mauto`, to compare this one with. */
import { resolve } from "../src/core/path.ts";
import type { Program } from "./project.ts";

/** Undefined unless `MAUTO_BASELINE` names its executable. */
export function baselineBuild(): Program | undefined {
  const path = Deno.env.get("MAUTO_BASELINE");
  return path ? { command: resolve(Deno.cwd(), path), args: [] } : undefined;
}
