/** Android's side of the app commands, in Appium's UiAutomator2 driver. */
import { shellWord } from "../../core/shell.ts";
import { extraFlag } from "../android/apps.ts";
import { membersOf } from "../android/permissions.ts";
import { reasonIn } from "../host_program.ts";
import { mobile } from "./native.ts";
import { type AppCommands, refusedBy } from "./native_apps.ts";
import { ServerError } from "./server.ts";
import type { Send, Session } from "./session.ts";

const LAUNCHER_INTENT = {
  action: "android.intent.action.MAIN",
  categories: "android.intent.category.LAUNCHER",
};

async function permissionsOf(send: Send, appPackage: string, type: "requested" | "granted") {
  const names = await mobile(send, "getPermissions", { appPackage, type });
  return Array.isArray(names) ? names : [];
}

export function androidApps(session: Session): AppCommands {
  /** Appium cannot name an app's launcher activity, but the session may. */
  function sessionActivity(app: string): string | undefined {
    const isOwn = session.capability("appPackage") === app;
    return isOwn && session.capability("appActivity") || undefined;
  }

  return {
    key: "appId",
    appInFront: async (send) => String(await mobile(send, "getCurrentPackage") ?? ""),

    async launchWith(send, { app, activity = sessionActivity(app), extras = {} }) {
      const name = activity?.includes(".") ? activity : `.${activity}`;
      // Appium hands each word to the device's shell as it is.
      const target = activity
        ? { component: shellWord(activity.includes("/") ? activity : `${app}/${name}`) }
        : { package: app, ...LAUNCHER_INTENT };
      const typed = Object.entries(extras).map(([key, value]) => {
        // Appium has no type for a double, so it goes as a float.
        if (typeof value === "object") return ["f", shellWord(key), shellWord(value.double)];
        return [extraFlag(value).slice("--e".length), shellWord(key), shellWord(String(value))];
      });
      const said = await mobile(send, "startActivity", { wait: true, ...target, extras: typed })
        .catch((error) => {
          if (!(error instanceof ServerError) || error.code !== "DEVICE_REFUSED") throw error;
          return `Error: ${error.said}`;
        });
      const fault = /^Error.*/m.exec(String(said))?.[0];
      if (!fault) return;
      const hint = activity ? undefined : "Set the capabilities appPackage and appActivity.";
      throw refusedBy(`Cannot launch ${app}: ${reasonIn(fault)}`, hint);
    },

    async setPermission(send, { app, name, state }) {
      const action = state === "allow" ? "grant" : "revoke";
      const change = (permissions: string | string[]) =>
        mobile(send, "changePermissions", { appPackage: app, permissions, action });
      if (name.toLowerCase() === "all") return void await change("all");

      // Appium passes over a permission that cannot be changed, so the result is read back.
      const requested = await permissionsOf(send, app, "requested");
      const names = membersOf(name).filter((member) => requested.includes(member));
      if (names.length === 0) {
        throw refusedBy(`Cannot ${action} ${name}: ${app} does not declare that permission`);
      }
      await change(names);
      const granted = await permissionsOf(send, app, "granted");
      if (names.some((member) => granted.includes(member)) === (state === "allow")) return;
      throw refusedBy(`Cannot ${action} ${name}: the device did not change it`);
    },
  };
}
