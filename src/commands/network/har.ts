/** `network record` and `network replay`. */
import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { resolve } from "../../core/path.ts";
import { UrlGlob } from "../../network/glob.ts";
import { readHar } from "../../network/har.ts";
import { Recording } from "../../network/recording.ts";
import { Replay } from "../../network/replay.ts";
import { invalidFile } from "../../parsing/position.ts";
import { isDirectory } from "../../workspace/files.ts";
import { defineVerb } from "../verb.ts";
import { GLOB, WITH_GLOB } from "./arguments.ts";

export const networkRecord = defineVerb({
  ...WITH_GLOB,
  name: "network record",
  summary: "Write the servers' answers to a HAR file, without cookies, authorisation or secrets",
  examples: ['mauto network record shop.har --url "**/api/**"'],
  args: z.strictObject({
    // A slip must not overwrite a test or a source file.
    file: z.string().regex(/\.har$/i, "must end in .har").describe("The HAR file to write"),
    url: GLOB.optional().describe("Only requests whose URL matches this glob"),
  }),
  positionals: ["file"],
  effect: "change",
  outlastsCall: true,
  destructive: true,
  prepare({ file }, { cwd }) {
    if (!isDirectory(resolve(cwd, file))) return;
    throw new Failure("ACTION_REJECTED", `Cannot record to ${file}: it is a folder`, {
      hint: "Name a file.",
    });
  },
  async run({ file, url }, context) {
    const { session, cwd } = context;
    const rule = new Recording(resolve(cwd, file), file, new UrlGlob(url), !session.options.inTest);
    const { via } = await session.perform({ kind: "addNetworkRule", rule, caller: context });
    return { data: { file, via }, hint: "`mauto network clear` ends the recording." };
  },
});

export const networkReplay = defineVerb({
  ...WITH_GLOB,
  name: "network replay",
  summary: "Answer requests from a HAR file. One that is not in it fails",
  examples: ['mauto network replay shop.har --url "**/api/**"'],
  args: z.strictObject({
    file: z.string().min(1).describe("The HAR file"),
    url: GLOB.optional().describe("Only requests whose URL matches this glob. The others pass"),
  }),
  positionals: ["file"],
  effect: "change",
  outlastsCall: true,
  async run({ file, url }, context) {
    const entries = readHar(resolve(context.cwd, file), file);
    const rule = new Replay(file, new UrlGlob(url), entries);
    if (rule.entries.length === 0) {
      const reason = `it has no request${entries.length > 0 ? ` that matches ${url}` : ""}`;
      throw invalidFile({ file }, reason, "Correct --url, or record the file again.");
    }
    const { via } = await context.session.perform({
      kind: "addNetworkRule",
      rule,
      caller: context,
    });
    return { data: { file, requests: rule.entries.length, via } };
  },
});
