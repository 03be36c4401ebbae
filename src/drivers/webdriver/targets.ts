/** The WebDriver devices that the environment and the config name. Nothing is contacted. */
import type { DeviceInfo, DriverSettings, Env } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { resolve } from "../../core/path.ts";
import type { Platform } from "../../core/screen.ts";
import { isJsonObject, parseJson } from "../../parsing/json.ts";
import { readSource } from "../../parsing/text.ts";

export type Capabilities = Record<string, unknown>;

/** As written: the URL may hold credentials, and the capabilities `${VAR}`. */
export interface Target {
  id: string;
  url: string;
  capabilities: Capabilities;
}

export interface Access {
  /** Without credentials or a final slash. */
  base: string;
  authorization?: string;
  capabilities: Capabilities;
  /** What must appear in no message. */
  secrets: string[];
}

const SECRET_NAME = /key$|token|secret|password|user(name)?$/i;
const EXAMPLE = `{"platformName": "Android", "appium:automationName": "UiAutomator2"}`;

function rejected(id: string, why: string, hint: string): Failure {
  return new Failure("ACTION_REJECTED", `Cannot use the device ${id}: ${why}`, { hint });
}

function capabilitiesFrom(id: string, given: unknown, cwd: string): Capabilities {
  let value = given;
  if (typeof given === "string" && given.trim() !== "") {
    const inline = /^\s*[{[]/.test(given);
    const text = inline ? given : readSource(resolve(cwd, given), given);
    try {
      value = parseJson(text, inline ? "MAUTO_WEBDRIVER_CAPABILITIES" : given);
    } catch (error) {
      // The parser's message quotes the text around the fault, which may be an access key.
      const { line, column } = error instanceof Failure ? error.details : { line: 1, column: 1 };
      const where = `${inline ? "" : ` in ${given}`} at line ${line}, column ${column}`;
      throw new Failure("INVALID_JSON", `The capabilities of ${id} are not valid JSON${where}`, {
        hint: `Write them as ${EXAMPLE}.`,
      });
    }
  }
  if (!isJsonObject(value)) {
    throw rejected(id, "it has no capabilities", `For example: ${EXAMPLE}.`);
  }
  const { alwaysMatch, firstMatch } = value;
  if (alwaysMatch === undefined && firstMatch === undefined) return value;
  if (Array.isArray(firstMatch) && firstMatch.length > 1) {
    throw rejected(id, "firstMatch offers several devices", "Name each in webdriver.devices.");
  }
  return Object.assign({}, alwaysMatch, Array.isArray(firstMatch) ? firstMatch[0] : {});
}

export function targetsOf({ env, config, cwd }: DriverSettings): Target[] {
  const section = isJsonObject(config.webdriver) ? config.webdriver : {};
  const url = env.MAUTO_WEBDRIVER_URL || section.url;
  const capabilities = env.MAUTO_WEBDRIVER_CAPABILITIES || section.capabilities;
  const named = Object.entries(isJsonObject(section.devices) ? section.devices : {});
  const written = named.map(([name, device]) => {
    const own = isJsonObject(device) ? device : {};
    return { id: `webdriver-${name}`, url: own.url ?? url, capabilities: own.capabilities };
  });
  if (capabilities || (url && named.length === 0)) {
    written.unshift({ id: "webdriver", url, capabilities });
  }
  return written.map(({ id, url, capabilities }) => {
    if (typeof url !== "string") {
      throw rejected(id, "it has no server", "Set MAUTO_WEBDRIVER_URL, or webdriver.url.");
    }
    return { id, url, capabilities: capabilitiesFrom(id, capabilities, cwd) };
  });
}

export function platformOf({ id, capabilities }: Target): Platform {
  if (capabilities.browserName) return "chromium";
  const name = String(capabilities.platformName).toLowerCase();
  if (name === "android" || name === "ios") return name;
  const hint = "Set platformName to Android or iOS, or set browserName.";
  throw rejected(id, "its capabilities name no platform", hint);
}

export function deviceOf(target: Target): DeviceInfo {
  const { browserName, platformName, "appium:deviceName": deviceName } = target.capabilities;
  const name = `${deviceName ?? (browserName || platformName)} (WebDriver)`;
  return { id: target.id, name, platform: platformOf(target), state: "online" };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function accessTo(target: Target, env: Env): Access {
  const secrets: string[] = [];
  const expandText = (text: string) =>
    text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const value = env[name];
      if (!value) {
        throw rejected(target.id, `${name} is not set`, `Set ${name} in the environment.`);
      }
      secrets.push(value);
      return value;
    });
  const expand = (value: unknown, key = ""): unknown => {
    if (Array.isArray(value)) return value.map((item) => expand(item));
    if (isJsonObject(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([name, it]) => [name, expand(it, name)]),
      );
    }
    if (typeof value !== "string") return value;
    if (SECRET_NAME.test(key)) secrets.push(value);
    return expandText(value);
  };

  const url = URL.parse(expandText(target.url));
  if (!url || !/^https?:$/.test(url.protocol)) {
    const hint = "Give the server's base URL, such as http://127.0.0.1:4723.";
    throw rejected(target.id, "its server's address is not an http or https URL", hint);
  }
  const user = env.MAUTO_WEBDRIVER_USERNAME || decoded(url.username);
  const key = env.MAUTO_WEBDRIVER_ACCESS_KEY || decoded(url.password);
  const basic = user || key ? new TextEncoder().encode(`${user}:${key}`).toBase64() : "";
  const capabilities = expand(target.capabilities) as Capabilities;
  return {
    base: url.origin + url.pathname.replace(/\/+$/, ""),
    authorization: basic ? `Basic ${basic}` : undefined,
    capabilities,
    secrets: [...secrets, user, key, basic, url.username, url.password].filter(Boolean),
  };
}
