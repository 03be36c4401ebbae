/**
 * `./dev build [--launcher | --target TRIPLE] [--out DIR]` makes `dist/mauto`: one compiled file
 * where Deno's runtime for that can be had, else a launcher beside Deno and the same folder.
 */
import { join, resolve } from "../src/core/path.ts";
import { BUNDLE_FLAGS, PERMISSIONS } from "../src/core/self.ts";
import { removeIfPresent, writeAtomic } from "../src/workspace/files.ts";
import { buildFolder } from "./bundle.ts";
import { capture, DIST, REPO, stop } from "./shell.ts";

/** Uses only shell built-ins, unless it was called through a link. */
const LAUNCHER = `#!/bin/sh
self=$0
case $self in */*) ;; *) self=./$self ;; esac
while [ -L "$self" ]; do
  target=$(command -p readlink "$self")
  case $target in /*) self=$target ;; *) self=\${self%/*}/$target ;; esac
done
export DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1 DENO_DISABLE_NODE_SHIM=1
exec "\${self%/*}/lib/deno" run -q --no-prompt ${[...PERMISSIONS, ...BUNDLE_FLAGS].join(" ")} \\
  "\${self%/*}/lib/app/main.js" "$@"
`;

export interface BuildOptions {
  out?: string;
  /** Do not try to compile. */
  launcher?: boolean;
  /** Compile for this system, or fail. */
  target?: string;
}

export function compileArgs(folder: string, output: string, target?: string): string[] {
  return [
    ...["compile", "-q", "--no-check", "--no-prompt", ...PERMISSIONS, ...BUNDLE_FLAGS],
    ...(target ? ["--target", target] : []),
    ...["--include", folder, "--output", output, join(folder, "main.js")],
  ];
}

/** Gives the executable's path. */
export async function build({ out = DIST, launcher, target }: BuildOptions = {}): Promise<string> {
  const [lib, folder] = [join(out, "lib"), join(out, "lib/app")];
  const executable = join(
    out,
    (target ?? Deno.build.os).includes("windows") ? "mauto.exe" : "mauto",
  );
  for (const path of [executable, lib]) removeIfPresent(path);
  await buildFolder(folder);

  if (!launcher) {
    const { success, output } = await capture(
      Deno.execPath(),
      compileArgs(folder, executable, target),
    );
    if (success) {
      removeIfPresent(lib);
      return executable;
    }
    if (target || !/denort|download/i.test(output)) stop(`Cannot compile:\n${output}`);
    console.error(
      "Deno's runtime for single files cannot be fetched, so this build is a launcher " +
        "that needs the lib folder beside it.",
    );
  }
  const deno = Deno.realPathSync(Deno.execPath());
  await Deno.link(deno, join(lib, "deno")).catch(() => Deno.copyFile(deno, join(lib, "deno")));
  await writeAtomic(executable, LAUNCHER, { mode: 0o755 });
  return executable;
}

export function buildOptionsOf(args: string[]): BuildOptions {
  const valueOf = (flag: string) => args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
  const out = valueOf("--out");
  return {
    out: out && resolve(REPO, out),
    launcher: args.includes("--launcher"),
    target: valueOf("--target"),
  };
}

if (import.meta.main) console.log(`Built ${await build(buildOptionsOf(Deno.args))}`);
