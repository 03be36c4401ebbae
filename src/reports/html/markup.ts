/** HTML in which every value is text, unless it is markup that was made here. */

export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (content === false || content === undefined) return "";
  return String(content).replace(/[&<>"']|[^\P{Cc}\n\t]/gu, (mark) => ENTITIES[mark] ?? "\ufffd");
}

/** The template's own line breaks and indentation are left out. */
export function markup(template: TemplateStringsArray, ...values: Content[]): Markup {
  const pieces = template.map((piece, at) => piece.replace(/\n */g, "") + sourceOf(values[at]));
  return new Markup(pieces.join(""));
}
