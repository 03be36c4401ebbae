/** Which site one attempt at a test runs on. */
import { faultInBaseUrl, Site } from "../actions/site.ts";
import type { Device } from "../device/device.ts";
import type { DeviceState } from "../device/state.ts";
import { invalidFile } from "../parsing/position.ts";
import { configPath, configValue, readConfig } from "../workspace/config.ts";
import type { Workspace } from "../workspace/locate.ts";
import type { RunOptions, Test } from "./test.ts";

/** Each device of a test has its own, as a phone and a browser do not move the same addresses. */
export type Sites = Map<DeviceState, Site>;

const KEY = "run.base_url";

/** `url` is the `--url` that has just been opened. */
export async function siteFor(
  test: Test,
  device: Device,
  { workspace, options, url }: { workspace: Workspace; options: RunOptions; url?: string },
): Promise<Site> {
  const isBrowser = device.info.platform === "chromium";
  // On a phone an https address is most often a link into the app, so only the flag moves it.
  const base = options.baseUrl ?? (isBrowser ? configuredBaseUrl(workspace) : undefined);
  device.secrets.addCredentialsIn(base);
  const opened = url !== undefined && isBrowser
    ? { url, shown: await device.ask("foregroundApp") }
    : undefined;
  return new Site({ own: test.address, base, opened });
}

function configuredBaseUrl(workspace: Workspace): string | undefined {
  const value = configValue(readConfig(workspace), KEY) ?? "";
  if (value === "") return;
  const fault = faultInBaseUrl(value);
  if (!fault) return String(value);
  const hint = `mauto config set ${KEY} https://example.com`;
  throw invalidFile({ file: configPath(workspace) }, `${KEY} ${fault}`, hint);
}

/** What the result should say of the site, once the steps have run. */
export function siteRemarks(site: Site, platform: string | undefined, { baseUrl }: RunOptions) {
  const { origin, warnings, settings: { base, opened } } = site;
  const isIdle = baseUrl !== undefined && platform === "chromium" && !origin && !opened;
  const idle = "--base-url had no effect: the test names no address, and ran on the open page. " +
    "Give it one, or use --url";
  return {
    warnings: isIdle ? [...warnings, idle] : warnings,
    notices: base && origin ? [`Addresses on ${origin} were redirected to ${base}.`] : [],
  };
}
