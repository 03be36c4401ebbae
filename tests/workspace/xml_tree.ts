import { SaxesParser } from "saxes";

/** Every element of a document, in order. Throws unless the XML is well formed. */
export function elementsOf(xml) {
  const parser = new SaxesParser();
  const [all, open] = [[], []];
  parser.on("opentag", ({ name, attributes }) => {
    all.push({ tag: name, parent: open.at(-1), content: "", ...attributes });
    open.push(all.at(-1));
  });
  parser.on("text", (text) => open.length > 0 && (open.at(-1).content += text));
  parser.on("closetag", () => open.pop());
  parser.write(xml).close();
  return (tag) => all.filter((element) => element.tag === tag);
}
