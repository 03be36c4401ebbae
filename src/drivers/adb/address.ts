/** Where an adb server listens. */
import type { Env } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";

export interface Address {
  hostname: string;
  port: number;
}

const LOOPBACK = "127.0.0.1";

/** Reads the variables that the `adb` program reads, in its order. */
export function serverAddress(env: Env): Address {
  const socket = env.ADB_SERVER_SOCKET?.trim();
  if (socket) {
    const address = socket.startsWith("tcp:") ? parseAddress(socket.slice(4)) : undefined;
    return address ?? rejected("ADB_SERVER_SOCKET", socket, "tcp:PORT or tcp:HOST:PORT");
  }
  const port = env.ANDROID_ADB_SERVER_PORT?.trim() || "5037";
  const host = env.ANDROID_ADB_SERVER_ADDRESS?.trim() || LOOPBACK;
  return parseAddress(`${host}:${port}`) ?? rejected("ANDROID_ADB_SERVER_PORT", port, "a port");
}

/** The further servers that `MAUTO_ADB_SERVERS` names. */
export function extraAddresses(env: Env): Address[] {
  const entries = (env.MAUTO_ADB_SERVERS ?? "").split(",").map((entry) => entry.trim());
  return [...new Set(entries)].filter(Boolean).map((entry) =>
    (entry.includes(":") ? parseAddress(entry) : undefined) ??
      rejected("MAUTO_ADB_SERVERS", entry, "HOST:PORT, several joined by commas")
  );
}

export function addressText({ hostname, port }: Address): string {
  return hostname.includes(":") ? `[${hostname}]:${port}` : `${hostname}:${port}`;
}

export function isLocal({ hostname }: Address): boolean {
  return hostname === LOOPBACK || hostname === "::1";
}

function parseAddress(text: string): Address | undefined {
  const match = /^(?:\[([0-9a-f:.]+)\]:|([\w.-]*):)?(\d{1,5})$/i.exec(text);
  const port = Number(match?.[3]);
  if (!match || port < 1 || port > 65535) return undefined;
  const host = match[1] ?? match[2];
  return { hostname: !host || host === "localhost" ? LOOPBACK : host, port };
}

function rejected(name: string, value: string, form: string): never {
  throw new Failure("ACTION_REJECTED", `Cannot reach adb: ${name} holds "${value}", not ${form}`, {
    hint: `Correct or unset ${name}.`,
    unsent: true,
  });
}
