/** `doctor`'s checks of what is mauto's own: the daemon, the workspace and the installed skills. */
import { ownFiles } from "../../agent/hosts/hosts.ts";
import { staleSkills } from "../../agent/hosts/install.ts";
import { messageOf } from "../../core/failure.ts";
import { relative } from "../../core/path.ts";
import { BUILD } from "../../core/self.ts";
import type { Context } from "../../runner/context.ts";
import { readConfig } from "../../workspace/config.ts";
import { isDirectory, setAside, writeAtomic } from "../../workspace/files.ts";
import { savedDevice } from "../../workspace/selection.ts";
import type { Finding, Repair } from "./finding.ts";

export async function checkDaemon({ host: { daemon }, workspace }: Context): Promise<Finding> {
  const running = await daemon.status(workspace);
  if (!running) return { status: "ok", detail: "Not running; the first device verb starts it" };
  const detail = `Running as process ${running.pid}, build ${running.build}`;
  if (running.build === BUILD) return { status: "ok", detail };
  const action = "Stop the daemon once its calls have finished";
  return {
    status: "warn",
    detail: `${detail}; this program is build ${BUILD}`,
    repairs: [{ action, apply: async () => void await daemon.end(workspace) }],
  };
}

/**
 * A damaged config or saved device has no repair: without them, `allowed_apps` would stop
 * guarding, and a call could reach another device.
 */
export function checkWorkspace({ workspace }: Context): Finding {
  const { root, project, session } = workspace;
  readConfig(workspace);
  savedDevice(workspace);
  const folder = [session, root].find(isDirectory) ?? project;
  try {
    Deno.removeSync(Deno.makeTempFileSync({ dir: folder, prefix: ".doctor" }));
  } catch (error) {
    const next_step = "Free some space, or correct the folder's permissions.";
    return { status: "fail", detail: `Cannot write in ${folder}: ${messageOf(error)}`, next_step };
  }
  if (folder === project) return { status: "ok", detail: `None yet; it will be ${root}` };
  const isOpen = folder === session && Deno.build.os !== "windows" &&
    ((Deno.statSync(session).mode ?? 0) & 0o077) !== 0;
  if (!isOpen) return { status: "ok", detail: root };
  return {
    status: "warn",
    detail: `Other users can reach ${session}`,
    repairs: [{ action: `Make ${session} private`, apply: () => Deno.chmod(session, 0o700) }],
  };
}

export function checkSkills({ workspace: { project } }: Context): Finding {
  const stale = staleSkills(project);
  if (stale.length === 0) return { status: "ok", detail: "No installed skill is out of date" };
  // An edit cannot be told from an older version, so each is kept.
  const repairs = stale.map(({ agent, path }): Repair => ({
    action: `Back up ${relative(project, path)} and replace it with this version's`,
    async apply() {
      const { content } = ownFiles(agent, project).find((file) => file.path === path)!;
      const kept = setAside(path, "edited");
      await writeAtomic(path, content);
      return `The old one is ${relative(project, kept)}`;
    },
  }));
  const files = stale.map(({ path }) => relative(project, path)).join(", ");
  return { status: "warn", detail: `Edited, or from another version: ${files}`, repairs };
}
