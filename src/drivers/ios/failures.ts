/** mobilecli, and mobile-mcp in front of it, report every failure as prose. This gives it a code. */
import type { Code } from "../../core/catalog.ts";
import { Failure } from "../../core/failure.ts";
import { reasonIn } from "../host_program.ts";

export interface Attempt {
  /** Follows "Cannot". */
  goal: string;
  /** Text being typed, which no message may repeat. */
  typed?: string;
  /** The code when the words tell no other. */
  otherwise?: Code;
}

interface Meaning {
  code: Code;
  words: RegExp;
  hint?: string;
  unsent?: true;
}

/** The first match wins. */
const MEANINGS: Meaning[] = [
  {
    code: "HELPER_NOT_FOUND",
    words: /^mobilecli is not available|^spawnSync .* ENOENT/,
    hint: "Check that `mobilecli --version` runs, or set MOBILECLI_PATH.",
    unsent: true,
  },
  {
    code: "ACTION_UNSUPPORTED",
    words: /unknown (flag|command)|^method not found|^\S+ not found$/,
    hint: "Update it with `npm install -g mobilecli`.",
    unsent: true,
  },
  { code: "ACTION_UNSUPPORTED", words: /is not supported on [\w ]+ devices$/, unsent: true },
  {
    code: "DEVICE_NOT_FOUND",
    words: /device ("[^"]*"|'[^']*') not found|error finding device/i,
    unsent: true,
  },
  { code: "DEVICE_UNAUTHORIZED", words: /device unauthorized/, unsent: true },
  { code: "DEVICE_OFFLINE", words: /(device|simulator) (is )?offline/, unsent: true },
  {
    code: "DEVICE_REFUSED",
    words: /agent is not installed/i,
    hint: "Run `mobilecli agent install --device ID`; an iPhone needs --provisioning-profile too.",
    unsent: true,
  },
  { code: "DEVICE_REFUSED", words: /failed to start agent|error starting agent/, unsent: true },
  { code: "DEVICE_REFUSED", words: /process of \S+ not found/ },
  { code: "APP_NOT_INSTALLED", words: /not installed/ },
  { code: "TRANSPORT_DEGRADED", words: /RPC call \S+ failed|(read|invalid) RPC response/ },
  {
    code: "TRANSPORT_DEGRADED",
    words:
      /^$|\bEOF\b|timed? ?out|ETIMEDOUT|deadline exceeded|connection|broken pipe|\bclosed\b|protocol fault/i,
  },
];

/** An empty `said` is a program that died without a word, and may have acted first. */
export function failureOf(
  said: string,
  { goal, typed, otherwise = "DEVICE_REFUSED" }: Attempt,
): Failure {
  // The first line of a failed command repeats its arguments, and a usage text explains nothing.
  const complaint = said.replace(/^Error: /, "").replace(/^Command failed: .*/, "")
    .replace(/\nUsage:[^]*|\. Please fix the issue and try again\.$/, "");
  const reason = reasonIn(complaint);
  const echoes = typed ? [typed, JSON.stringify(typed).slice(1, -1)] : [];
  const shown = echoes.some((echo) => complaint.includes(echo))
    ? "mobilecli failed; its error is hidden because it quotes the typed text"
    : reason || "mobilecli exited without an answer";
  const meaning = MEANINGS.find(({ words }) => words.test(reason));
  return new Failure(meaning?.code ?? otherwise, `Cannot ${goal}: ${shown}`, {
    hint: meaning?.hint,
    unsent: meaning?.unsent,
  });
}

export function notInstalled(app: string): Failure {
  return new Failure("APP_NOT_INSTALLED", `${app} is not installed`, { unsent: true });
}

export function unreadable(why: string): Failure {
  return new Failure("SCREEN_UNREADABLE", `Cannot read the screen: ${why}`);
}
