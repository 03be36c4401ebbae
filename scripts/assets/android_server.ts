/** Copies the on-device server out of its npm package. */
import { join } from "../../src/core/path.ts";
import { SERVER_APKS, SERVER_ASSETS } from "../../src/drivers/android/server/packages.ts";
import { exists, writeAtomic } from "../../src/workspace/files.ts";
import { packageDir } from "../packages.ts";

export async function buildAndroidServerAssets(assetsDir: string): Promise<void> {
  const folder = join(assetsDir, SERVER_ASSETS);
  // The server's file name holds its version, so a new pin is seen as a missing file.
  const names = ["LICENSE", ...SERVER_APKS.map(({ file }) => file)];
  if (names.every((name) => exists(join(folder, name)))) return;
  const source = await packageDir("appium-uiautomator2-server");
  for (const name of names) {
    const content = await Deno.readFile(join(source, name.endsWith(".apk") ? "apks" : "", name));
    await writeAtomic(join(folder, name), content, { durable: false });
  }
}
