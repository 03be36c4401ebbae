/** File paths. `node:path` would do, but loading any `node:` module slows every start. */

const WINDOWS = Deno.build.os === "windows";
const SEPARATOR = WINDOWS ? "\\" : "/";
const SEPARATORS = WINDOWS ? /[\\/]+/ : /\/+/;
const ROOT = WINDOWS ? /^(?:[A-Za-z]:[\\/]|[\\/]{2}[^\\/]+[\\/][^\\/]+[\\/]?|[\\/])/ : /^\//;

function split(path: string): { root: string; names: string[] } {
  const root = ROOT.exec(path)?.[0] ?? "";
  const names: string[] = [];
  for (const name of path.slice(root.length).split(SEPARATORS)) {
    if (name === "" || name === ".") continue;
    if (name !== "..") names.push(name);
    else if (names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (!root) names.push(name);
  }
  return { root: root.replaceAll("/", SEPARATOR), names };
}

export function isAbsolute(path: string): boolean {
  return ROOT.test(path);
}

export function join(...parts: string[]): string {
  const { root, names } = split(parts.filter((part) => part !== "").join(SEPARATOR));
  return root + names.join(SEPARATOR) || ".";
}

/** There is no default `base`: the daemon's directory is not its caller's. */
export function resolve(base: string, path: string): string {
  return isAbsolute(path) ? join(path) : join(base, path);
}

export function dirname(path: string): string {
  return join(path, "..");
}

export function basename(path: string): string {
  return split(path).names.at(-1) ?? "";
}

/** In lower case and with its dot, or `""`. */
export function extname(path: string): string {
  return /(?<=.)\.[^.]+$/.exec(basename(path))?.[0].toLowerCase() ?? "";
}

export function stem(path: string): string {
  const name = basename(path);
  return name.slice(0, name.length - extname(path).length);
}

/** Between two absolute paths, with `/` on every system so that reports are portable. */
export function relative(from: string, to: string): string {
  const [a, b] = [split(from), split(to)];
  if (a.root.toLowerCase() !== b.root.toLowerCase()) return to;
  let shared = 0;
  while (shared < a.names.length && a.names[shared] === b.names[shared]) shared++;
  return [...a.names.slice(shared).map(() => ".."), ...b.names.slice(shared)].join("/") || ".";
}

/** By name alone: resolve links first where they matter. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith("../") && !isAbsolute(way);
}

/** One harmless path segment made from any text. */
export function fileNameFor(text: string): string {
  const plain = text.replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, "_").replace(/^\.+|\.+$/g, "_");
  return [...plain].slice(0, 60).join("") || "_";
}

export function pathOfUrl(url: URL): string {
  const path = decodeURIComponent(url.pathname);
  return join(WINDOWS ? path.replace(/^\/(?=[A-Za-z]:)/, "") : path);
}
