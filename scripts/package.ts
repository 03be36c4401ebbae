/** `./dev package` takes the flags of `build`, and makes what `install.sh` installs, in `release/`. */
import { basename, dirname, join } from "../src/core/path.ts";
import { exists, writeAtomic } from "../src/workspace/files.ts";
import { build, buildOptionsOf } from "./build.ts";
import { mustRun } from "./shell.ts";

/** Packs a build that is already there, and gives the release's folder. */
export async function pack(executable: string, release: string, target = Deno.build.target) {
  const system = ["linux", "darwin", "windows"].find((name) => target.includes(name));
  const archive = `mauto-${system}-${target.startsWith("aarch64") ? "arm64" : "x64"}.tar.gz`;
  const out = dirname(executable);
  const content = [basename(executable), ...(exists(join(out, "lib")) ? ["lib"] : [])];
  await Deno.mkdir(release, { recursive: true });
  await mustRun("tar", ["-czf", join(release, archive), "-C", out, ...content]);

  const sums: string[] = [];
  for (const { name } of Deno.readDirSync(release)) {
    if (!name.endsWith(".tar.gz")) continue;
    const digest = await crypto.subtle.digest("SHA-256", await Deno.readFile(join(release, name)));
    sums.push(`${new Uint8Array(digest).toHex()}  ${name}\n`);
  }
  await writeAtomic(join(release, "SHA256SUMS"), sums.join(""));
  return release;
}

if (import.meta.main) {
  const options = buildOptionsOf(Deno.args);
  const executable = await build(options);
  console.log(
    `Packed ${await pack(executable, join(dirname(executable), "release"), options.target)}`,
  );
}
