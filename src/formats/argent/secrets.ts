/** `{{secret:NAME}}` in typed text, from the places where Argent keeps secrets. */
import { parseEnv } from "node:util";
import type { Env } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { join } from "../../core/path.ts";
import type { TestRun } from "../../runner/test.ts";
import { readSource } from "../../parsing/text.ts";
import { exists, isDirectory } from "../../workspace/files.ts";

const PLACEHOLDER = /\{\{secret:([A-Za-z_]\w*)\}\}/g;
const PREFIX = "ARGENT_SECRET_";

export function namesSecret(template: string): boolean {
  return template.search(PLACEHOLDER) >= 0;
}

/** Each value is masked for the rest of the test. */
export function withSecrets(
  template: string,
  projectRoot: string,
  { context: { env, host }, options }: Pick<TestRun, "context" | "options">,
): { text: string; secret: boolean } {
  const text = template.replace(PLACEHOLDER, (_, name: string) => {
    const given = new Map(Object.entries(options.variables));
    const value = given.get(name) || given.get(PREFIX + name) ||
      secretNamed(name, projectRoot, env);
    host.secrets.add(value);
    return value;
  });
  return { text, secret: text !== template };
}

/** A script may print any of these, though no step types it. */
export function maskSecretVariables({ env, host }: TestRun["context"]): void {
  for (const [name, value = ""] of Object.entries(env)) {
    if (name.startsWith(PREFIX)) host.secrets.add(value);
  }
}

function secretNamed(name: string, projectRoot: string, env: Env): string {
  const home = env.HOME ?? env.USERPROFILE;
  const value = env[PREFIX + name] ||
    valueIn(join(projectRoot, ".argent/secrets.env"), name) ||
    valueIn(join(projectRoot, ".env.local"), PREFIX + name) ||
    valueIn(join(projectRoot, ".env"), PREFIX + name) ||
    (home && valueIn(join(home, ".argent/secrets.env"), name));
  if (value) return value;
  throw new Failure("ACTION_REJECTED", `Cannot type the secret ${name}: it is not set`, {
    hint: `Set ${PREFIX}${name}, or add ${name}=VALUE to .argent/secrets.env.`,
  });
}

/** `.env` is also a common name for a Python environment's folder. */
function valueIn(path: string, key: string): string | undefined {
  if (!exists(path) || isDirectory(path)) return;
  return parseEnv(readSource(path))[key];
}
