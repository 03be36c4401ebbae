/** What `validate` says of a file. */
import { Failure } from "../core/failure.ts";
import type { Context } from "../engine/context.ts";
import type { Source, Warning } from "../runner/test.ts";
import { compile } from "./compile.ts";

export interface Validity {
  valid: true;
  format: string;
  steps: number;
  warnings: Omit<Warning, "strict">[];
}

/** Throws `INVALID_FILE` for a file that is not valid. */
export async function validityOf(
  source: Source,
  context: Context,
  strict = false,
): Promise<Validity> {
  const test = await compile(source, context, { variables: {} });
  const warnings = test.warnings.map(({ code, path, message }) => ({ code, path, message }));
  const errors = test.warnings.filter((it) => strict && it.strict)
    .map(({ path, message }) => `${path} ${message}`);
  if (errors.length === 0) return { valid: true, format: test.format, steps: test.size, warnings };
  throw new Failure("INVALID_FILE", `${source.shownAs}: ${errors.join("; ")}`, {
    details: { file: source.shownAs },
    data: { valid: false, errors, warnings },
  });
}
