/** Sees each device verb while a recording is in progress. */
import type { Witness } from "../engine/context.ts";

export const witness: Witness = (_call, run) => run();
