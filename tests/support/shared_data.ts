/** Real captures and third-party flows, which live beside the checkout and may be absent. */
import { join } from "../../src/core/path.ts";
import { exists } from "../../src/workspace/files.ts";
import { REPO } from "./sandbox.ts";

export const SHARED = join(REPO, "../shared/data");

/** The name of a test that needs the folder starts with this, and `./dev test` counts those. */
export const NEEDS_SHARED = "[real inputs]";

export function sharedTest(name, fn) {
  Deno.test({ name: `${NEEDS_SHARED} ${name}`, ignore: !exists(SHARED), fn });
}

/** Every file below a folder of it whose name ends so, sorted. */
export function sharedFiles(folder, ending = "") {
  const walk = (dir) =>
    [...Deno.readDirSync(dir)].flatMap(({ name, isDirectory }) =>
      isDirectory ? walk(join(dir, name)) : [join(dir, name)]
    );
  return walk(join(SHARED, folder)).filter((path) => path.endsWith(ending)).sort();
}
