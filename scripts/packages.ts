/** Finds the files of an npm package that deno.json pins, fetching it when it is missing. */

import { pathOfUrl } from "../src/core/path.ts";

const CONFIG = pathOfUrl(new URL("../deno.json", import.meta.url));

interface Info {
  npmPackages: Record<string, { name: string; localPath: string }>;
}

export async function packageDir(name: string): Promise<string> {
  const { imports } = JSON.parse(await Deno.readTextFile(CONFIG));
  const { success, stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["info", "-q", "--json", "--config", CONFIG, imports[name]],
    stderr: "inherit",
  }).output();
  if (!success) throw new Error(`Cannot fetch the npm package ${name}`);
  const info: Info = JSON.parse(new TextDecoder().decode(stdout));
  const found = Object.values(info.npmPackages).find((entry) => entry.name === name);
  if (!found) throw new Error(`deno.json does not pin ${name}`);
  return found.localPath;
}
