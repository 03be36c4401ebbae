/** The programs that `mauto` is compared with: from npm, outside the source tree, telemetry off. */
import { capture } from "../scripts/shell.ts";
import { join } from "../src/core/path.ts";
import { exists, removeIfPresent, writeAtomic, writeJson } from "../src/workspace/files.ts";
import type { Program } from "./project.ts";

export const PEERS = {
  "maestro-runner": "1.1.27",
  "mobile-automator": "0.25.0",
  "@swmansion/argent": "0.25.2",
  "playwright-core": "1.66.1",
} as const;

const ENGINE = "@mobilenext/mobile-mcp";
/** What mobile-automator pins, and what takes its place where the registry lacks that. */
const ENGINE_VERSIONS = { pinned: "0.0.55", substitute: "0.0.58" };

/** mobile-mcp refuses to work without a `mobilecli`, though it drives Android through adb. */
const MOBILECLI = `#!/bin/sh
case $1 in
  --version) echo "mobilecli version 0.0.0" ;;
  devices) echo '{"status":"ok","data":{"devices":[]}}' ;;
  *) echo "This stand-in has no devices" >&2; exit 1 ;;
esac
`;

function cacheFolder(): string {
  const caches = Deno.env.get("XDG_CACHE_HOME") ?? join(Deno.env.get("HOME") ?? "/tmp", ".cache");
  return Deno.env.get("MAUTO_PEERS_DIR") ?? join(caches, "mauto-peers");
}

async function npmInstall(folder: string, manifest: object) {
  removeIfPresent(folder);
  await writeJson(join(folder, "package.json"), { private: true, ...manifest });
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"];
  return await capture("npm", ["install", ...flags], { cwd: folder });
}

/** Gives the folder that holds the peer's `node_modules`. */
async function install(name: keyof typeof PEERS): Promise<string> {
  const folder = join(cacheFolder(), `${name.replace(/.*\//, "")}-${PEERS[name]}`);
  const done = join(folder, "installed");
  await Deno.mkdir(cacheFolder(), { recursive: true });
  using lock = await Deno.open(`${folder}.lock`, { create: true, write: true });
  await lock.lock(true);
  if (exists(done)) return folder;

  console.error(`Installing ${name} ${PEERS[name]} into ${folder}`);
  const dependencies = { [name]: PEERS[name] };
  let npm = await npmInstall(folder, { dependencies });
  if (!npm.success && npm.output.includes(`${ENGINE}@${ENGINE_VERSIONS.pinned}`)) {
    const overrides = { [ENGINE]: ENGINE_VERSIONS.substitute };
    npm = await npmInstall(folder, { dependencies, overrides });
  }
  if (!npm.success) throw new Error(`Cannot install ${name} with npm:\n${npm.output}`);
  await writeAtomic(done, "");
  return folder;
}

export interface Upstream extends Program {
  /** Says so when it does not run on the mobile-mcp that it pins. */
  caveat?: string;
}

export async function mobileAutomator(): Promise<Upstream> {
  const folder = await install("mobile-automator");
  const modules = join(folder, "node_modules");
  const mobilecli = join(folder, "mobilecli");
  await writeAtomic(mobilecli, MOBILECLI, { mode: 0o755 });
  const { version } = JSON.parse(await Deno.readTextFile(join(modules, ENGINE, "package.json")));
  return {
    command: "node",
    args: [join(modules, "mobile-automator/bin/mauto.js")],
    env: {
      MOBILEMCP_DISABLE_TELEMETRY: "1",
      MOBILECLI_PATH: mobilecli,
      // Keeps it from the iPhones of whoever runs this.
      GO_IOS_PATH: join(folder, "no-go-ios"),
    },
    caveat: version === ENGINE_VERSIONS.pinned ? undefined : (
      `mobile-automator ran on mobile-mcp ${version}, in place of its ${ENGINE_VERSIONS.pinned}.`
    ),
  };
}

/** Its server looks for updates whatever its settings: run it only where there is no network. */
export async function argent(): Promise<Program> {
  const folder = await install("@swmansion/argent");
  const cli = join(folder, "node_modules/@swmansion/argent/dist/cli.js");
  return { command: "node", args: [cli], env: { DO_NOT_TRACK: "1" } };
}

/** The path of the library's entry. */
export async function playwrightCore(): Promise<string> {
  return join(await install("playwright-core"), "node_modules/playwright-core/index.mjs");
}

/**
 * Its own executable, without the Node script that npm puts before it. It phones home: run it only
 * where there is no network.
 */
export async function maestroRunner(): Promise<Program> {
  const arch = Deno.build.arch === "aarch64" ? "arm64" : "x64";
  const program = `@devicelab/maestro-runner-${Deno.build.os}-${arch}/bin/maestro-runner`;
  const command = join(await install("maestro-runner"), "node_modules", program);
  return { command, args: [], env: { DO_NOT_TRACK: "1" } };
}
