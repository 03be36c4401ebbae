/** From a word as written to the arguments that a command gets. */
import type { VirtualPhone } from "../phone.ts";
import { namesIn } from "../system/storage.ts";

/** A word's part once its variable or command has been replaced by text. */
export interface Piece {
  text: string;
  quoted: boolean;
  /** It came from a variable or a command, so blanks in it separate arguments. */
  splits: boolean;
}

interface Field {
  text: string;
  /** Where its unquoted `*` and `?` are. */
  wild: Set<number>;
}

export function fieldsOf(phone: VirtualPhone, pieces: Piece[]): string[] {
  const fields: Field[] = [];
  let open: Field | null = null;
  for (const { text, quoted, splits } of pieces) {
    for (const [index, part] of (splits && !quoted ? text.split(/[ \t\n]+/) : [text]).entries()) {
      if (index > 0) open = null;
      if (!part && !quoted) continue;
      if (!open) fields.push(open = { text: "", wild: new Set() });
      for (const match of quoted ? [] : part.matchAll(/[*?]/g)) {
        open.wild.add(open.text.length + match.index);
      }
      open.text += part;
    }
  }
  return fields.flatMap((field) => glob(phone, field));
}

/** Only the last part of a path may hold wildcards. */
function glob(phone: VirtualPhone, { text, wild }: Field): string[] {
  if (wild.size === 0) return [text];
  const folder = text.slice(0, text.lastIndexOf("/") + 1);
  const found = namesIn(phone, folder || "/").filter((name) => {
    // The lengths of the name's starts that the pattern so far can stand for.
    let ends = [0];
    for (let at = folder.length; at < text.length && ends.length > 0; at++) {
      const [first] = ends;
      ends = wild.has(at) && text[at] === "*"
        ? Array.from({ length: name.length - first + 1 }, (_, more) => first + more)
        : ends.filter((end) => end < name.length && (wild.has(at) || name[end] === text[at])).map((
          end,
        ) => end + 1);
    }
    return ends.includes(name.length);
  });
  return found.length > 0 ? found.map((name) => folder + name) : [text];
}
