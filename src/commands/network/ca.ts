/** `network ca`. */
import * as z from "zod";
import { relative } from "../../core/path.ts";
import { authorityFiles } from "../../network/authority.ts";
import { definePlainVerb } from "../verb.ts";

export const networkCa = definePlainVerb({
  name: "network ca",
  summary: "Write the certificate and config that let mauto read an Android debug build's HTTPS",
  examples: ["mauto network ca"],
  args: z.strictObject({}),
  effect: "writes",
  step: false,
  async run(_, { workspace, cwd }) {
    const { ensureAuthority } = await import("../../network/certificates.ts");
    const created = await ensureAuthority(workspace);
    const files = authorityFiles(workspace);
    const [certificate, config] = [files.certificate, files.config].map((it) => relative(cwd, it));
    const steps = [
      `Copy ${certificate} to app/src/debug/res/raw/`,
      `Copy ${config} to app/src/debug/res/xml/, or add its <debug-overrides> to the app's own`,
      "In app/src/debug/AndroidManifest.xml, give <application> " +
      'android:networkSecurityConfig="@xml/network_security_config"',
      "Build and install the debug app",
    ];
    return {
      data: { certificate, config, created, steps },
      human: steps.map((step, at) => `${at + 1}. ${step}`).join("\n"),
    };
  },
});
