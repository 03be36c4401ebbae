import { limitExceeded, LIMITS } from "./limits.ts";

/** A user's regular expression, which cannot run for longer than the limit. */
export interface Pattern {
  readonly source: string;
  test(text: string): boolean;
}

const REMEMBERED_TEXTS = 5000;
const SHORT_TEXT = 2000;

/** Throws `SyntaxError` for a bad expression. */
export function compilePattern(source: string, flags = ""): Pattern {
  const regex = new RegExp(source, flags);
  const tame = isTame(source);
  // Polling tests the same texts again and again, and a guarded test costs a thread.
  const known = new Map<string, boolean>();
  return {
    source,
    test(text) {
      if (tame && text.length <= SHORT_TEXT) return regex.test(text);
      const answer = known.get(text) ?? testWithDeadline(regex, text);
      if (known.size < REMEMBERED_TEXTS) known.set(text, answer);
      return answer;
    },
  };
}

/** With one repetition, of a single character, and few choices, the time is at most quadratic. */
function isTame(source: string): boolean {
  const bare = source.replace(/\\./g, "x").replace(/\(\?:/g, "(");
  const count = (marks: RegExp) => bare.match(marks)?.length ?? 0;
  return !/\)[*+{]/.test(bare) && count(/[*+{]/g) <= 1 && count(/[?|]/g) <= 4;
}

let guarded: ((regex: RegExp, text: string) => boolean) | undefined;

function testWithDeadline(regex: RegExp, text: string): boolean {
  guarded ??= makeGuard();
  try {
    return guarded(regex, text);
  } catch (error) {
    if (!String(error).includes("timed out")) throw error;
    throw limitExceeded("regexMs", `The pattern /${regex.source}/`);
  }
}

/** Only `node:vm` can interrupt a match. It is loaded late because it slows every start. */
function makeGuard(): (regex: RegExp, text: string) => boolean {
  // deno-lint-ignore no-process-global
  const vm = process.getBuiltinModule("node:vm");
  const context = vm.createContext({});
  const script = new vm.Script("regex.test(text)");
  return (regex, text) =>
    script.runInContext(Object.assign(context, { regex, text }), { timeout: LIMITS.regexMs.max });
}
