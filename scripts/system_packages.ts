/** The programs that the tests and benchmarks drive, installed from Debian where they are missing. */
import { findProgram } from "../src/core/programs.ts";
import { capture, stop } from "./shell.ts";

const PACKAGES = { adb: "adb", chromium: "chromium", chromedriver: "chromium-driver" };

function missing(): string[] {
  const env = Deno.env.toObject();
  const has = (program: string) =>
    findProgram(program, env) !== undefined || (program === "chromium" && !!env.MAUTO_CHROMIUM);
  return Object.entries(PACKAGES).filter(([program]) => !has(program)).map(([, name]) => name);
}

export async function installSystemPackages(): Promise<void> {
  const wanted = missing();
  if (wanted.length === 0) return;
  console.error(`Installing ${wanted.join(", ")}`);
  const apt = (...args: string[]) => {
    const line = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
    const [command, ...rest] = Deno.uid() === 0 ? line : ["sudo", ...line];
    return capture(command, rest, { stdin: "inherit" });
  };
  await apt("update");
  const { output } = await apt("install", "-y", "--no-install-recommends", ...wanted);
  if (missing().length === 0) return;
  stop(
    `${output}\nCannot install ${missing().join(", ")}. Install them (Debian: apt install ` +
      `${missing().join(" ")}), put them on the PATH, and run this again.`,
  );
}
