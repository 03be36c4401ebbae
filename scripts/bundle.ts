/** The one folder that is the program: the bundle, and beside it all that it reads. */
import { basename, dirname, join, relative } from "../src/core/path.ts";
import { BUILD } from "../src/core/self.ts";
import { digestOf } from "../src/workspace/journal.ts";
import { buildAndroidServerAssets } from "./assets/android_server.ts";
import { buildMobileMcpAssets } from "./assets/mobile_mcp.ts";
import { licencesOf } from "./licences.ts";
import { filesBelow, mustRun, REPO } from "./shell.ts";

const SHIPPED = ["guides", "schemas", "assets", "examples/login.json", "LICENSE"];

/** The default platform loads `node:module` before anything else, which doubles a daemon call. */
const BUNDLE = [
  "bundle",
  "-q",
  "--frozen",
  "--platform",
  "browser",
  "--minify",
  "--external=node:*",
];

export async function buildAssets(): Promise<void> {
  const assets = join(REPO, "assets");
  await Promise.all([buildAndroidServerAssets(assets), buildMobileMcpAssets(assets)]);
}

export async function buildFolder(folder: string): Promise<void> {
  const deno = (...args: string[]) => mustRun(Deno.execPath(), [...BUNDLE, ...args]);
  await buildAssets();
  await deno("--code-splitting", "--outdir", folder, "main.ts");
  const workers = filesBelow(join(REPO, "src")).filter((it) => it.endsWith("_worker.ts"));
  for (const worker of workers) {
    await deno("-o", join(folder, basename(worker).replace(/ts$/, "js")), worker);
  }
  await stampBuild(filesBelow(folder));
  for (const path of SHIPPED.map((name) => join(REPO, name))) {
    for (const file of Deno.statSync(path).isDirectory ? filesBelow(path) : [path]) {
      const copy = join(folder, relative(REPO, file));
      await Deno.mkdir(dirname(copy), { recursive: true });
      await Deno.copyFile(file, copy);
    }
  }
  const graphs = await Promise.all([join(REPO, "main.ts"), ...workers].map(graphOf));
  await Deno.writeTextFile(join(folder, "THIRD_PARTY_LICENSES"), graphs.map(licencesOf).join("\n"));
}

function graphOf(entry: string): Promise<string> {
  return mustRun(Deno.execPath(), ["info", "-q", "--json", entry]);
}

async function stampBuild(scripts: string[]): Promise<void> {
  const texts = scripts.map((path) => Deno.readTextFileSync(path));
  const stamp = (await digestOf(texts)).slice(0, 12);
  scripts.forEach((path, at) => {
    if (texts[at].includes(BUILD)) Deno.writeTextFileSync(path, texts[at].replaceAll(BUILD, stamp));
  });
}
