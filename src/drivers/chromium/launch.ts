/** Finds Chromium and starts it with a fresh profile. */
import type { Env } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import type { Size } from "../../core/geometry.ts";
import { join, resolve } from "../../core/path.ts";
import { findProgram, isExecutable } from "../../core/programs.ts";
import { type Debuggee, startDebuggee } from "./process.ts";
import { makeProfile, tempFolder } from "./profile.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

/** Chromium keeps a socket under TMPDIR, and will not start if its path is too long. */
const LONGEST_TEMP_FOLDER = 55;

const UNWANTED_FEATURES = [
  "AutofillServerCommunication",
  "BackForwardCache",
  "HttpsUpgrades",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "OverscrollHistoryNavigation",
  "PaintHolding",
  "PasswordLeakDetection",
  // It makes a new frame for each load within a site. That slows loads, and pages see no difference.
  "RenderDocument",
  // On a busy machine it guesses where a finger will be, and scrolls too far.
  "ResamplingScrollEvents",
  "Translate",
  // The address bar's menus are pages of their own, and cost more CPU than the rest of the start.
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "WebUIOmniboxPopup",
];

/** No traffic of the browser's own, no prompts, and no slowing of a page that is out of sight. */
export const QUIET_FLAGS = [
  "--no-first-run",
  "--no-default-browser-check",
  "--no-pings",
  "--disable-background-networking",
  "--disable-component-update",
  // Some components are fetched in spite of that.
  "--component-updater=url-source=about:blank",
  "--disable-component-extensions-with-background-pages",
  "--disable-default-apps",
  "--disable-domain-reliability",
  "--disable-extensions",
  "--disable-sync",
  "--disable-quic",
  "--disable-breakpad",
  "--disable-search-engine-choice-screen",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-smooth-scrolling",
  `--disable-features=${UNWANTED_FEATURES.join(",")}`,
  "--force-color-profile=srgb",
  "--metrics-recording-only",
  "--mute-audio",
  "--password-store=basic",
  "--use-mock-keychain",
];

/** Chromium refuses to run as root with its sandbox. */
export function sandboxFlags(): string[] {
  return Deno.uid() === 0 ? ["--no-sandbox"] : [];
}

function usualPlaces(env: Env): string[] {
  if (Deno.build.os === "darwin") {
    return ["/Applications", join(env.HOME ?? "/", "Applications")].flatMap((folder) =>
      ["Chromium", "Google Chrome", "Microsoft Edge"].map((name) =>
        join(folder, `${name}.app/Contents/MacOS/${name}`)
      )
    );
  }
  if (Deno.build.os === "windows") {
    const folders = [env.LOCALAPPDATA, env.ProgramFiles, env["ProgramFiles(x86)"]];
    return ["Chromium/Application/chrome", "Google/Chrome/Application/chrome"]
      .concat("Microsoft/Edge/Application/msedge")
      .flatMap((name) => folders.flatMap((folder) => folder ? [join(folder, `${name}.exe`)] : []));
  }
  return ["/opt/google/chrome/chrome", "/snap/bin/chromium"];
}

export function findChromium(env: Env, cwd: string): string {
  const named = env.MAUTO_CHROMIUM;
  const found = named
    ? [resolve(cwd, named)].find(isExecutable) ?? findProgram(named, env)
    : NAMES.map((name) => findProgram(name, env)).find(Boolean) ??
      usualPlaces(env).find(isExecutable);
  if (found) return found;
  const why = named
    ? `MAUTO_CHROMIUM names ${named}, which is not an executable`
    : "no Chromium or Chrome is on the PATH or in its usual place";
  throw new Failure("BROWSER_NOT_FOUND", `Cannot start a browser: ${why}`, { unsent: true });
}

export async function launchChromium(
  options: { env: Env; cwd: string; window: Size; headed?: boolean; url?: string },
  signal: AbortSignal,
): Promise<Debuggee> {
  const { cwd, window, headed, url = "about:blank" } = options;
  const path = findChromium(options.env, cwd);
  const profile = await makeProfile(options.env);
  const args = [
    ...headed ? [] : ["--headless=new", "--disable-gpu"],
    ...QUIET_FLAGS,
    ...sandboxFlags(),
    "--remote-debugging-port=0",
    `--user-data-dir=${profile}`,
    `--window-size=${window.width},${window.height}`,
    url,
  ];
  const tooLong = tempFolder(options.env).length > LONGEST_TEMP_FOLDER;
  // With no locale, as in most containers, it cannot open a file whose name is not ASCII.
  const locale = Deno.build.os === "linux" && !options.env.LANG ? { LANG: "C.UTF-8" } : {};
  const env = { ...options.env, ...locale, ...tooLong && { TMPDIR: "/tmp" } };
  return await startDebuggee({ path, args, env, profile }, signal);
}
