/** The executable is granted what its neediest role needs. Each other role gives up the rest. */

type Grant = "read" | "write" | "env" | "net" | "run" | "sys";

export const GIVEN_UP = {
  /** A verb that needs no device. */
  files: ["net", "run", "sys"],
  /** The client, once the daemon has answered: it only prints. */
  printer: ["read", "write", "net", "run", "sys"],
  /** mobile-mcp reaches devices through other programs, so it has no way left to send telemetry. */
  mobileMcp: ["net"],
} satisfies Record<string, Grant[]>;

export function assumeRole(role: keyof typeof GIVEN_UP): void {
  for (const name of GIVEN_UP[role]) Deno.permissions.revokeSync({ name });
}
