/** Throw-away browser profiles. Each name holds its owner's process id. */
import type { Env } from "../../core/driver.ts";
import { join } from "../../core/path.ts";

const PREFIX = "mauto-chromium-";

export function tempFolder(env: Env): string {
  return env.TMPDIR || env.TEMP || env.TMP || "/tmp";
}

export async function makeProfile(env: Env): Promise<string> {
  const dir = tempFolder(env);
  await sweep(dir);
  const profile = await Deno.makeTempDir({ dir, prefix: `${PREFIX}${Deno.pid}-` });
  await writePreferences(profile).catch(async (error) => {
    await removeProfile(profile);
    throw error;
  });
  return profile;
}

/** Downloads go with the profile and are reported to nobody, and no password is offered a home. */
async function writePreferences(profile: string): Promise<void> {
  const preferences = {
    download: { default_directory: join(profile, "Downloads") },
    safebrowsing: { enabled: false },
    credentials_enable_service: false,
  };
  await Deno.mkdir(join(profile, "Default"));
  await Deno.writeTextFile(join(profile, "Default/Preferences"), JSON.stringify(preferences));
}

/** What cannot be removed now is swept at a later launch. */
export async function removeProfile(profile: string | undefined): Promise<void> {
  if (profile) await Deno.remove(profile, { recursive: true }).catch(() => {});
}

function isAlive(pid: number): boolean {
  try {
    Deno.kill(pid, 0);
    return true;
  } catch (error) {
    return !(error instanceof Deno.errors.NotFound);
  }
}

async function sweep(dir: string): Promise<void> {
  for (const { name, isDirectory } of Deno.readDirSync(dir)) {
    const owner = isDirectory && name.startsWith(PREFIX) && parseInt(name.slice(PREFIX.length));
    if (owner && !isAlive(owner)) await removeProfile(join(dir, name));
  }
}
