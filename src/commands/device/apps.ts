/** Installing, stopping, clearing and listing apps, and their permissions. */
import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { resolve } from "../../core/path.ts";
import { refuseCritical } from "../../device/policy.ts";
import { exists } from "../../workspace/files.ts";
import { defineVerb, type Verb } from "../verb.ts";
import { applyChange } from "./act.ts";

const app = z.string().regex(/^[^\s\0-][^\s\0]*$/, "must be a package name or bundle id")
  .describe("The package name or bundle id");

export const APP = {
  app,
  allow_critical_system: z.boolean().optional().describe("Allow it even for a core system package"),
};

function appVerb(
  name: string,
  summary: string,
  change: "terminate" | "clearData" | "uninstall",
  reports: string[],
): Verb {
  return defineVerb({
    name,
    summary,
    examples: [`mauto ${name} com.example.shop`],
    args: z.strictObject(APP),
    positionals: ["app"],
    effect: "change",
    destructive: change !== "terminate",
    needs: [change],
    check(args) {
      if (!args.allow_critical_system) refuseCritical(name.replace("app ", ""), args.app);
    },
    run({ app, allow_critical_system: allowCriticalSystem }, { session }) {
      const data = Object.fromEntries(reports.map((key) => [key, app]));
      return applyChange(session, { name: change, input: { app }, allowCriticalSystem }, data);
    },
  });
}

export const terminate = appVerb("terminate", "Stop an app", "terminate", ["terminated"]);
export const appStop = appVerb("app stop", "Stop an app", "terminate", ["stopped", "terminated"]);
export const appClear = appVerb("app clear", "Erase an app's data", "clearData", ["cleared"]);
export const uninstall = appVerb("uninstall", "Remove an app", "uninstall", ["uninstalled"]);

export const install = defineVerb({
  name: "install",
  summary: "Install an app, keeping its data if it is there already",
  examples: ["mauto install build/app-debug.apk"],
  args: z.strictObject({ path: z.string().min(1).describe("An .apk, .app, .ipa or .vpkg") }),
  positionals: ["path"],
  effect: "change",
  needs: ["install"],
  prepare({ path }, { cwd }) {
    if (exists(resolve(cwd, path))) return;
    throw new Failure("INVALID_FILE", `Cannot install ${path}: there is no such file`, {
      hint: "Build the app, or correct the path.",
      details: { file: path },
      // mobile-automator learnt of it from the device, and scripts check for that exit code.
      kind: "device",
    });
  },
  run: ({ path }, { session, cwd }) =>
    applyChange(session, { name: "install", input: { path: resolve(cwd, path) } }, {
      installed: path,
    }),
});

export const appList = defineVerb({
  name: "app list",
  summary: "List the installed apps",
  examples: ["mauto app list"],
  args: z.strictObject({ system: z.boolean().optional().describe("Include system apps") }),
  effect: "read",
  needs: ["listApps"],
  run: async ({ system = false }, { device }) => ({
    data: { apps: await device.ask("listApps", { system }) },
  }),
});

export const appCurrent = defineVerb({
  name: "app current",
  summary: "Show which app is in front",
  examples: ["mauto app current"],
  args: z.strictObject({}),
  effect: "read",
  needs: ["foregroundApp"],
  run: async (_, { device }) => ({ data: { app: await device.ask("foregroundApp") || null } }),
});

function permissionVerb(word: string, summary: string, state: "allow" | "deny", reports: string) {
  return defineVerb({
    name: `permission ${word}`,
    summary,
    examples: [`mauto permission ${word} com.example.shop camera`],
    args: z.strictObject({
      app,
      name: z.string().min(1).describe("camera, location, contacts, …, or the platform's own name"),
    }),
    positionals: ["app", "name"],
    effect: "change",
    needs: ["setPermission"],
    run: ({ app, name }, { session }) =>
      applyChange(session, { name: "setPermission", input: { app, name, state } }, {
        [reports]: name,
        app,
      }),
  });
}

export const permissionGrant = permissionVerb(
  "grant",
  "Grant a permission with no prompt",
  "allow",
  "granted",
);
export const permissionRevoke = permissionVerb(
  "revoke",
  "Revoke a permission, which may stop the app",
  "deny",
  "revoked",
);
