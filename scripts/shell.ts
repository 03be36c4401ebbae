/** Running other programs from the project's scripts. */
import { join, pathOfUrl } from "../src/core/path.ts";

export const REPO = pathOfUrl(new URL("../", import.meta.url));
export const DIST = join(REPO, "dist");

export interface Ran {
  success: boolean;
  output: string;
}

/** Gives both outputs as one text. A program that is not there has failed. */
export async function capture(
  command: string,
  args: string[],
  options: Deno.CommandOptions = {},
): Promise<Ran> {
  try {
    const { success, stdout, stderr } = await new Deno.Command(command, {
      args,
      cwd: REPO,
      ...options,
    })
      .output();
    return { success, output: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
  } catch (error) {
    return { success: false, output: String(error) };
  }
}

export async function mustRun(
  command: string,
  args: string[],
  options?: Deno.CommandOptions,
): Promise<string> {
  const { success, output } = await capture(command, args, options);
  if (!success) stop(`${command} ${args.join(" ")} failed:\n${output}`);
  return output;
}

export function stop(message: string): never {
  console.error(message);
  Deno.exit(1);
}

export function filesBelow(folder: string): string[] {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesBelow(join(folder, name)) : [join(folder, name)]
  ).sort();
}
