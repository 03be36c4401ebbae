/** Reads an APK's identity from the binary manifest in its zip. */

export interface Manifest {
  package: string;
  versionCode: number;
  versionName: string;
  minSdk: number;
}

const ZIP_END = 0x06054b50;
const STRING_POOL = 0x0001;
const START_ELEMENT = 0x0102;
const STRING_VALUE = 3;
const LARGEST_MANIFEST = 4 << 20;

const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Null when the bytes are no APK. */
export async function readManifest(apk: Uint8Array): Promise<Manifest | null> {
  try {
    const facts = attributesOf(await unzip(apk, "AndroidManifest.xml"));
    const name = facts.get("manifest.package");
    return !name ? null : {
      package: name,
      versionCode: Number(facts.get("manifest.versionCode") ?? 0),
      versionName: facts.get("manifest.versionName") ?? "null",
      minSdk: Number(facts.get("uses-sdk.minSdkVersion") ?? 1),
    };
  } catch {
    return null;
  }
}

async function unzip(zip: Uint8Array, wanted: string): Promise<Uint8Array> {
  const view = viewOf(zip);
  const u16 = (at: number) => view.getUint16(at, true);
  const u32 = (at: number) => view.getUint32(at, true);
  let end = zip.length - 22;
  while (u32(end) !== ZIP_END) end--;
  let entry = u32(end + 16);
  while (
    new TextDecoder().decode(zip.subarray(entry + 46, entry + 46 + u16(entry + 28))) !== wanted
  ) {
    entry += 46 + u16(entry + 28) + u16(entry + 30) + u16(entry + 32);
  }
  if (u32(entry + 24) > LARGEST_MANIFEST) throw new RangeError("The manifest is too large");
  const header = u32(entry + 42);
  const start = header + 30 + u16(header + 26) + u16(header + 28);
  const data = zip.slice(start, start + u32(entry + 20));
  if (u16(entry + 10) === 0) return data;
  const inflated = new Blob([data]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}

/** By `element.attribute`. */
function attributesOf(xml: Uint8Array): Map<string, string> {
  const view = viewOf(xml);
  const u16 = (at: number) => view.getUint16(at, true);
  const u32 = (at: number) => view.getUint32(at, true);
  let pool = 0;
  const stringAt = (index: number) => {
    const at = pool + u32(pool + 20) + u32(pool + u16(pool + 2) + index * 4);
    const utf8 = u32(pool + 16) & 0x100;
    const bytes = xml.subarray(at + 2, at + 2 + (utf8 ? xml[at + 1] : u16(at) * 2));
    return new TextDecoder(utf8 ? "utf-8" : "utf-16le").decode(bytes);
  };
  const facts = new Map<string, string>();
  for (let chunk = 8; chunk < xml.length; chunk += Math.max(8, u32(chunk + 4))) {
    if (u16(chunk) === STRING_POOL) pool = chunk;
    if (u16(chunk) !== START_ELEMENT) continue;
    for (let index = 0; index < u16(chunk + 28); index++) {
      const at = chunk + 16 + u16(chunk + 24) + index * u16(chunk + 26);
      const value = xml[at + 15] === STRING_VALUE ? stringAt(u32(at + 16)) : String(u32(at + 16));
      facts.set(`${stringAt(u32(chunk + 20))}.${stringAt(u32(at + 4))}`, value);
    }
  }
  return facts;
}
