/** Starting, stopping and resetting apps, and opening links. */
import type { Locator } from "../../../actions/locate.ts";
import { ifReadable } from "../../../actions/poll.ts";
import { MAESTRO_PROFILE } from "../../../actions/profiles.ts";
import type { Capability, Extra } from "../../../core/driver.ts";
import { Failure, hasCode } from "../../../core/failure.ts";
import type { Screen } from "../../../core/screen.ts";
import type { Device } from "../../../device/device.ts";
import { invalidFile, quoted } from "../../../parsing/position.ts";
import { asMap, asText, type YamlNode } from "../../../parsing/yaml_node.ts";
import { normalize } from "../../../screen/text.ts";
import { visibleNodes } from "../../../screen/tree.ts";
import type { Behaviour, CommandSpec, CommandSpecs, FlowFile } from "../command.ts";
import type { Options } from "../options.ts";
import { ALLOW_ALL, asPermissions, isDefault, setPermissions } from "../permissions.ts";
import type { FlowRun } from "../state.ts";
import { fixedValue, type Value, valueOf } from "../value.ts";

/** A whole number keeps its type only if that loses none of its digits, as it would for `007`. */
function extraOf(node: YamlNode, what: string): Value<Extra> {
  if (node.kind !== "scalar" || node.value === null || typeof node.value === "string") {
    return valueOf(node, what, asText);
  }
  const { value, text } = node;
  if (Number.isFinite(value) && /^[^x]*[.e]/i.test(text)) {
    return fixedValue({ double: String(value).replace(/^-?\d+$/, "$&.0") });
  }
  return fixedValue(String(value) === text.toLowerCase() ? value : text);
}

/** A setting such as `skipPin: on` or `maxPinAttempts: 3` has a secret's name too. */
const SETTING = /^(\d{1,2}|yes|no|on|off)$/i;

/** The names of `arguments` take `${...}` too. */
function argumentsOf(
  options: Options,
  { secrets }: FlowFile,
): (run: FlowRun) => Promise<Record<string, Extra>> {
  const what = options.name("arguments");
  const nodes = options.has("arguments") ? asMap(options.node("arguments"), what) : {};
  const args = Object.entries(nodes).map(([text, node]) => ({
    at: node!.at,
    name: valueOf({ kind: "scalar", text, value: text, quoted: true, at: node!.at }, what, asText),
    value: extraOf(node!, `${what}.${text}`),
  }));
  const noteSecret = (name: string, value: string) =>
    !SETTING.test(value) && secrets.addVariable(name, value);
  // A report shows the flow's lines, also those that never ran.
  for (const [name, node] of Object.entries(nodes)) {
    if (node?.kind === "scalar" && !node.text.includes("${")) noteSecret(name, node.text);
  }
  return async (run) => {
    const extras = new Map<string, Extra>();
    for (const { at, name, value } of args) {
      const key = await name.get(run);
      if (extras.has(key)) throw invalidFile(at, `${what} has ${quoted(key)} twice`, "Rename one.");
      const extra = await value.get(run);
      if (typeof extra === "string") noteSecret(key, extra);
      extras.set(key, extra);
    }
    return Object.fromEntries(extras);
  };
}

/** `url` is another name for `appId`. */
function appOf(options: Options, file: FlowFile): Value<string> {
  return options.text(options.has("url") ? options.either("appId", "url") : "appId", file.app);
}

function needKeychain(device: Device): void {
  if (device.info.platform === "ios") device.need(["clearKeychain"], "clear the keychain");
}

async function clearKeychain({ device, session }: FlowRun): Promise<void> {
  if (device.info.platform !== "ios") return;
  await session.perform({ kind: "change", name: "clearKeychain", input: undefined });
}

function buildLaunch(options: Options, file: FlowFile): Behaviour {
  const appId = appOf(options, file);
  const [keychain, clears] = [options.flag("clearKeychain"), options.flag("clearState")];
  const restart = options.flag("stopApp", true);
  const permissions = options.has("permissions")
    ? asPermissions(options.node("permissions"), options.name("permissions"))
    : ALLOW_ALL;
  const extrasOf = argumentsOf(options, file);
  const needs: Capability[] = ["launch"];
  if (clears) needs.push("clearData");
  if (restart) needs.push("terminate");
  if (!isDefault(permissions)) needs.push("setPermission");

  async function launch(run: FlowRun): Promise<void> {
    const { device, session } = run;
    const app = await appId.get(run);
    const extras = await extrasOf(run);
    const isWeb = device.info.platform === "chromium";
    if (isWeb && Object.keys(extras).length > 0) {
      run.result.warnings.push("arguments are not passed to a page. Put them in its URL");
    }
    if (keychain) await clearKeychain(run);
    if (clears) await session.perform({ kind: "change", name: "clearData", input: { app } });
    const grantsByDefault = device.can("setPermission") && !isWeb;
    if (grantsByDefault || permissions !== ALLOW_ALL) await setPermissions(run, app, permissions);
    // Maestro loads a page anew whatever `stopApp` says.
    await session.perform({ kind: "launch", app, restart: restart || isWeb, extras });
  }

  return {
    needs,
    preflight: keychain ? needKeychain : undefined,
    act: (run) =>
      launch(run).catch((error) => {
        const recoverable = options.optional &&
          hasCode(error, "APP_NOT_INSTALLED", "DEVICE_REFUSED");
        if (!recoverable) throw error;
        throw new Failure("TEST_FAILED", error.message, error.options)
          .with({ details: { launched: false } });
      }),
  };
}

function appSpec(change: "terminate" | "evict" | "clearData"): CommandSpec {
  return {
    keys: ["appId"],
    bare: true,
    short: true,
    build(options, file) {
      const appId = options.text("appId", file.app);
      return {
        needs: [change],
        async act(run) {
          const input = { app: await appId.get(run) };
          await run.session.perform({ kind: "change", name: change, input }).catch((error) => {
            // An app that is not there is as stopped and as empty as the flow wants it.
            if (!hasCode(error, "APP_NOT_INSTALLED")) throw error;
            run.result.warnings.push(error.message);
          });
        },
      };
    },
  };
}

/** Such as `example.com/cart`, which Maestro's browser opens over HTTPS. */
const BARE_HOST = /^[\w.-]+(:\d+)?([/?#]|$)/;

const JUST_ONCE = "android:id/button_once";

/** The chooser lists apps by name, which the device does not tell: it is sought in the app's id. */
async function answerChooser({ session }: FlowRun, app: string): Promise<void> {
  const settled = () => ifReadable(session.perform({ kind: "settle" }));
  const withId = (screen: Screen, id: string) => visibleNodes(screen).filter((it) => it.id === id);
  const screen = await settled();
  if (!screen || withId(screen, JUST_ONCE).length === 0) return;
  const isOurs = (name: string) =>
    normalize(name).split(" ").some((word) =>
      word.length > 2 && app.toLowerCase().split(".").slice(1).includes(word)
    );
  const row = withId(screen, "android:id/text1").find((it) => isOurs(it.text));
  const preselected = withId(screen, "android:id/title").some((it) => isOurs(it.text));
  if (!row && !preselected) {
    throw new Failure(
      "NODE_NOT_FOUND",
      `Cannot answer the app chooser: no name in it is like ${app}`,
      {
        hint: "Leave out autoVerify, and tap the app's name with tapOn.",
      },
    );
  }
  for (const { id, text } of [...row ? [row] : [], withId(screen, JUST_ONCE)[0]]) {
    // Some choosers open the app at the first tap.
    const now = await settled();
    if (now && withId(now, JUST_ONCE).length === 0) return;
    const on: Locator = {
      name: `"${text}" in the app chooser`,
      find(screen) {
        const found = withId(screen, id).find((it) => it.text === text);
        return found ? { found } : { code: "NODE_NOT_FOUND", reason: "it has gone" };
      },
    };
    await session.perform({ kind: "tap", on, findMs: MAESTRO_PROFILE.settleMs });
  }
}

export const APPS: CommandSpecs = {
  launchApp: {
    keys: ["appId", "url", "clearKeychain", "clearState", "permissions", "stopApp", "arguments"],
    bare: true,
    short: true,
    build: buildLaunch,
  },
  stopApp: appSpec("terminate"),
  killApp: appSpec("evict"),
  clearState: appSpec("clearData"),
  clearKeychain: { bare: true, build: () => ({ preflight: needKeychain, act: clearKeychain }) },

  setPermissions: {
    keys: ["permissions", "appId", "url"],
    build(options, file) {
      const appId = appOf(options, file);
      const permissions = asPermissions(options.node("permissions"), options.name("permissions"));
      return {
        needs: ["setPermission"],
        act: async (run) => await setPermissions(run, await appId.get(run), permissions),
      };
    },
  },

  openLink: {
    keys: ["link", "browser", "autoVerify"],
    short: true,
    build(options, file) {
      const link = options.text("link");
      const [inBrowser, answers] = [options.flag("browser"), options.flag("autoVerify")];
      return {
        needs: ["openUrl"],
        async act(run) {
          const text = await link.get(run);
          const lacksScheme = run.device.info.platform === "chromium" && BARE_HOST.test(text);
          const url = lacksScheme ? `https://${text}` : text;
          await run.session.perform({ kind: "openUrl", url, inBrowser });
          if (answers && run.device.info.platform === "android") {
            await answerChooser(run, await file.app.get(run));
          }
        },
      };
    },
  },
};
