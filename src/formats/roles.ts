/** The roles of a test, which must all be known before it is given its devices. */
import { Failure } from "../core/failure.ts";
import type { Context } from "../runner/context.ts";

export const ROLE_NAME = /^\p{L}[\p{L}\p{N}_-]*$/u;

/** A context that adds to `roles` the name in each `as` step that is compiled with it. */
export function notingRoles(context: Context, roles: Set<string>): Context {
  const { host } = context;
  function stepVerb(words: string[]) {
    const [verb, name = ""] = words;
    if (verb === "as" && !ROLE_NAME.test(name)) {
      throw new Failure(
        "ACTION_REJECTED",
        "a role's name must be one word, with no variable in it",
        {
          hint: "For example: as alice",
        },
      );
    }
    if (verb === "as") roles.add(name.toLowerCase());
    return host.stepVerb(words);
  }
  return { ...context, host: { ...host, stepVerb } };
}
