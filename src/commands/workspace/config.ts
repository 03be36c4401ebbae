import * as z from "zod";
import { configValue, readConfig } from "../../workspace/config.ts";
import { setConfigKey } from "../../workspace/config_edit.ts";
import { definePlainVerb } from "../verb.ts";

const key = z.string().min(1).describe("A dotted path, such as app.android_package");

export const configGet = definePlainVerb({
  name: "config get",
  summary: "Read one key of the workspace's config",
  examples: ["mauto config get mode", "mauto config get run.default_timeout_ms"],
  args: z.strictObject({ key }),
  positionals: ["key"],
  effect: "none",
  run({ key }, { workspace }) {
    const value = configValue(readConfig(workspace), key);
    return { data: value === undefined ? { key } : { key, value } };
  },
});

export const configSet = definePlainVerb({
  name: "config set",
  summary: "Store one key of the workspace's config",
  examples: [
    "mauto config set android_package com.example.shop",
    "mauto config set environments staging,production",
  ],
  args: z.strictObject({
    key,
    value: z.string().describe("Text, null, JSON, or a comma-separated list"),
  }),
  positionals: ["key", "value"],
  effect: "writes",
  async run({ key, value }, { workspace }) {
    return { data: { key, value: await setConfigKey(workspace, key, value) } };
  },
});
