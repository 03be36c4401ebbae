/** Making the workspace's folders and first config. */
import { join } from "../core/path.ts";
import { configPath, type Mode, modeOf, readConfig } from "./config.ts";
import { updateConfig } from "./config_edit.ts";
import { exists } from "./files.ts";
import type { Workspace } from "./locate.ts";

const FOLDERS = ["scenarios", "screenshots", "results", "memory"];

const FIRST_KEYS = { project_name: null, environments: [], default_environment: null };

/** Without `wanted`, a project keeps the mode that it has. `created` lists what is new. */
export async function setUpWorkspace(
  workspace: Workspace,
  wanted?: Mode,
): Promise<{ created: string[]; mode: Mode }> {
  const current = modeOf(readConfig(workspace));
  const mode = wanted ?? current;
  const file = configPath(workspace);
  const folders = [workspace.root, ...FOLDERS.map((name) => join(workspace.root, name))];
  const created = [...folders, file].filter((path) => !exists(path));
  for (const folder of folders) Deno.mkdirSync(folder, { recursive: true });
  await updateConfig(workspace, (config) => {
    if (!exists(file)) return { mode, ...FIRST_KEYS };
    return config.mode === mode ? undefined : { ...config, mode };
  });
  return { created, mode };
}
