/** The licence texts of the npm packages that go into a bundle. */
import { join } from "../src/core/path.ts";

interface Package {
  name: string;
  version: string;
  dependencies: string[];
  localPath: string;
}

interface Info {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, Package>;
}

/** `info` is what `deno info --json` prints for the bundle's entry. */
export function licencesOf(info: string): string {
  const { modules, npmPackages }: Info = JSON.parse(info);
  const used = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of used) npmPackages[id].dependencies.forEach((next) => used.add(next));
  return [...used].map((id) => licenceOf(npmPackages[id])).sort().join("\n\n");
}

function licenceOf({ name, version, localPath }: Package): string {
  const read = (file: string) => Deno.readTextFileSync(join(localPath, file));
  const file = [...Deno.readDirSync(localPath)].find((entry) => /^licen[cs]e/i.test(entry.name));
  const text = file ? read(file.name) : `Licence: ${JSON.parse(read("package.json")).license}`;
  return `===== ${name} ${version} =====\n\n${text.trim()}\n`;
}
